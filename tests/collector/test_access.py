import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import grpc
import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import PlainTextResponse

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.web import local_only, serve_http
from swapgate_daemon.control.endpoint import SERVICE, find_endpoint
from swapgate_daemon.receive.access import Access
from tests.support.collecting import PROTOBUF, TRACES, collecting

RECEIPTS = "/v1/receipts?suite=s"
WEB_PAGES = [
    {"origin": "https://pages.example"},
    {"origin": "null"},
    {"origin": "http://127.0.0.1:1"},
    {"host": "rebound.example:4318"},
    {"host": "127.0.0.1.rebound.example"},
    {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.mark.parametrize("port", ["grpc", "http"])
@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "localhost.example"])
def test_other_addresses_need_a_token(port, host):
    with pytest.raises(UsageError, match="SWAPGATE_COLLECTOR_TOKEN"):
        Access(load_config(collector={port: f"{host}:0"}).collector)
    assert Access(load_config(collector={port: f"{host}:0", "token": "t"}).collector).has_token


def test_each_token_opens_only_its_own_routes():
    with collecting(token="send", read_token="read") as at:
        for token, sends, reads in [("send", 200, 401), ("read", 401, 200), ("sen", 401, 401)]:
            for path in ("/v1/traces", "/v1/logs"):
                assert at.post(b"", path, PROTOBUF | bearer(token)).status_code == sends
            assert at.client.get("/metrics", headers=bearer(token)).status_code == sends
            assert at.client.get(RECEIPTS, headers=bearer(token)).status_code == reads
        assert at.post(b"", "/v1/litellm").headers["www-authenticate"] == "Bearer"
        assert [at.client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
        assert at.call(b"", "/grpc.health.v1.Health/Check")
        assert at.call(b"", metadata=[*bearer("send").items()]) == b""
        for metadata in ({}, bearer("read")):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                at.call(b"", metadata=[*metadata.items()])


def test_receipts_stay_closed_without_a_read_token():
    with collecting(token="send") as at:
        assert at.client.get(RECEIPTS, headers=bearer("send")).status_code == 403
    with pytest.raises(UsageError, match="must differ"):
        load_config(collector={"token": "same", "read_token": "same"})


def test_web_pages_can_neither_post_nor_read():
    with collecting() as at:
        for headers in WEB_PAGES:
            assert at.post(b"", headers=PROTOBUF | headers).status_code == 403
            assert at.client.get(RECEIPTS, headers=headers).status_code == 403
        for simple in ("text/plain", "application/x-www-form-urlencoded", "multipart/form-data"):
            for path in ("/v1/traces", "/v1/litellm"):
                assert at.post(b"{}", path, {"content-type": simple}).status_code == 415
        for host in ("localhost:4318", "[::1]:4318", "127.0.0.1"):
            assert at.client.get(RECEIPTS, headers={"host": host}).status_code == 200


def test_a_guarded_application_answers_only_its_own_page():
    with serve_http(local_only(PlainTextResponse("hi")), "127.0.0.1:0") as port:
        url = f"http://127.0.0.1:{port}"
        with httpx2.Client() as client:
            assert client.post(url, headers={"origin": url}).text == "hi"
            assert {client.get(url, headers=page).status_code for page in WEB_PAGES} == {403}


def test_the_control_service_is_private_to_the_folders_owner(project):
    with collecting():
        assert (project.data / "control.json").stat().st_mode & 0o077 == 0
        port = find_endpoint(load_config().data).port
        with (
            grpc.insecure_channel(f"127.0.0.1:{port}") as channel,
            pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"),
        ):
            channel.unary_unary(f"/{SERVICE}/Forget")(b"", timeout=60)
    assert not (project.data / "control.json").exists()


def self_signed(project):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    cert = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (
        project.write("cert.pem", cert.public_bytes(pem).decode()),
        project.write("key.pem", secret.decode()),
    )


def test_both_ports_speak_tls(project):
    cert, key = self_signed(project)
    with collecting(tls_cert=cert, tls_key=key) as at:
        trust = ssl.create_default_context(cafile=cert)
        assert httpx2.get(f"https://{at.http}/readyz", verify=trust).status_code == 200
        with grpc.secure_channel(at.grpc, grpc.ssl_channel_credentials(cert.read_bytes())) as tls:
            assert tls.unary_unary(TRACES)(b"", timeout=60) == b""
    for settings in ({"tls_cert": cert}, {"tls_cert": key, "tls_key": cert}):
        with pytest.raises(UsageError, match="TLS"):
            Access(load_config(collector=settings).collector)
