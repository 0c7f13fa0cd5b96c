"""Signing in to the clouds with their makers' libraries, against loopback servers only."""

import json
import os
import sys
import time
from pathlib import Path

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.web import serve_http
from swapgate_evaluator.replay import resolve_model
from tests.replay.samples import REPLIES
from tests.support.faults import error, faulty_server
from tests.support.replay import ask, case_of, in_session, settings_for

AWS = {"provider": "bedrock", "model": "us.amazon.nova-lite-v1:0", "region": "eu-west-1"}


@pytest.fixture(autouse=True)
def no_ambient_credentials(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "CLOUD", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")


def twice(config):
    async def work(session, model):
        return [await session.ask(key, model, case_of().request) for key in "ab"]

    return in_session(config, work)


def test_bedrock_requests_are_signed_as_they_arrive(monkeypatch):
    keys = Credentials("AKIDEXAMPLE", "secret", "session-token")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys.access_key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys.secret_key)
    monkeypatch.setenv("AWS_SESSION_TOKEN", keys.token)

    async def check(request):
        fields = dict(f.split("=") for f in request.headers["authorization"][17:].split(", "))
        signed = {name: request.headers[name] for name in fields["SignedHeaders"].split(";")}
        url = f"http://{request.url.netloc}{request.scope['raw_path'].decode()}"
        seen = AWSRequest("POST", url, signed, await request.body())
        seen.context["timestamp"] = signed["x-amz-date"]
        signer = SigV4Auth(keys, "bedrock", "eu-west-1")
        due = signer.signature(signer.string_to_sign(seen, signer.canonical_request(seen)), seen)
        right = fields["Signature"] == due and signed["x-amz-security-token"] == keys.token
        return JSONResponse(REPLIES["converse"]) if right else error(403)

    app = Starlette(routes=[Route("/model/{model}/converse-stream", check, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        reply, info = ask(settings_for(f"http://127.0.0.1:{port}", AWS))
    assert (reply.error, info.provider) == (None, "bedrock")
    assert reply.cost_usd > 0


def test_a_bedrock_api_key_is_a_bearer_token(monkeypatch):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "key")
    with faulty_server(lambda call: REPLIES["converse"]) as server:
        ask(settings_for(server.url, AWS))
    assert server.calls[0].headers["authorization"] == "Bearer key"


def test_missing_credentials_stop_the_run_with_the_remedy():
    with faulty_server() as server:
        reply, _ = ask(settings_for(server.url, AWS))
    assert (reply.status, server.calls) == ("not-made", [])
    assert "No AWS credentials" in reply.error and "Sign in to AWS" in reply.error


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore.session", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[bedrock\]'"):
        ask(settings_for("http://127.0.0.1:1", AWS))


@pytest.mark.parametrize(("model", "api"), [("gemini-3", "gemini"), ("claude-5", "anthropic")])
@pytest.mark.parametrize(("lasts_s", "grants"), [(3600, 1), (1, 2)])
def test_vertex_gets_a_service_accounts_token_and_renews_it(
    monkeypatch, model, api, lasts_s, grants
):
    granted = []

    def grant(request):
        granted.append(f"token-{len(granted)}")
        return JSONResponse({"access_token": granted[-1], "expires_in": lasts_s})

    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    app = Starlette(routes=[Route("/token", grant, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port, faulty_server(lambda _: REPLIES[api]) as server:
        account = {
            "type": "service_account",
            "project_id": "acme",
            "client_email": "replay@acme.example",
            "private_key": key.decode(),
            "token_uri": f"http://127.0.0.1:{port}/token",
        }
        Path("account.json").write_text(json.dumps(account))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "account.json")
        replies = twice(settings_for(server.url, {"provider": "vertex", "model": model}))
    assert [reply.error for reply in replies] == [None, None]
    assert len(granted) == grants
    assert server.calls[1].headers["authorization"] == f"Bearer {granted[-1]}"


def test_azure_gets_one_entra_token_which_no_error_repeats(monkeypatch, tmp_path):
    token = json.dumps({"accessToken": "entra0token", "expires_on": int(time.time()) + 3600})
    program = tmp_path / "az"
    program.write_text(f"#!/bin/sh\necho \"$@\" >> {tmp_path}/asked\necho '{token}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with faulty_server(lambda call: error(400, call.headers["authorization"])) as server:
        replies = twice(settings_for(server.url, {"provider": "azure"}))
    assert [call.headers["authorization"] for call in server.calls] == ["Bearer entra0token"] * 2
    assert Path("asked").read_text().count("https://cognitiveservices.azure.com") == 1
    assert "entra0token" not in replies[0].error


@pytest.mark.parametrize(
    ("variable", "header", "value"),
    [
        ("AZURE_OPENAI_API_KEY", "api-key", "k"),
        ("AZURE_OPENAI_AD_TOKEN", "authorization", "Bearer k"),
    ],
)
def test_azure_takes_its_usual_variables(monkeypatch, variable, header, value):
    monkeypatch.setenv(variable, "k")
    with faulty_server() as server:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("v1"))
        ask(load_config(budget_usd="none"), spec="azure:deployment")
    assert server.calls[0].path == "/openai/v1/chat/completions"
    assert server.calls[0].headers[header] == value


@pytest.mark.parametrize(
    ("spec", "remedy"),
    [
        ("bedrock:m", "AWS_REGION"),
        ("vertex:m", "GOOGLE_CLOUD_PROJECT"),
        ("azure:m", "AZURE_OPENAI_ENDPOINT"),
    ],
)
def test_a_cloud_with_no_place_says_what_to_set(spec, remedy):
    with pytest.raises(UsageError, match=remedy):
        resolve_model(spec, load_config())


def test_a_url_on_the_command_line_gets_no_cloud_credentials():
    model = resolve_model("m@https://mine.openai.azure.com/openai/v1", load_config())
    assert (model.cloud, model.key) == (None, None)


def test_extra_headers_are_sent_and_their_secrets_stay_out_of_errors(monkeypatch):
    monkeypatch.setenv("GATEWAY", "hunter2-hunter2")
    headers = {"Anthropic-Beta": "a,b", "x-gateway": "Key ${GATEWAY}"}
    with faulty_server(lambda call: error(400, "a,b is odd, hunter2-hunter2")) as server:
        reply, _ = ask(settings_for(server.url, {"headers": headers}))
    assert server.calls[0].headers["anthropic-beta"] == "a,b"
    assert server.calls[0].headers["x-gateway"] == "Key hunter2-hunter2"
    assert reply.error == "HTTP 400: a,b is odd, [key]"


@pytest.mark.parametrize("headers", [{"x": "a\r\nhost: b"}, {"x y": "a"}, {"x": "${UNSET_NAME}"}])
def test_a_header_that_cannot_be_sent_is_refused(headers):
    with pytest.raises(UsageError, match="header"):
        resolve_model("new", settings_for("http://127.0.0.1:1", {"headers": headers}))
