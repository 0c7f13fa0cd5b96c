import contextlib
import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from opentelemetry.exporter.otlp.proto.grpc.log_exporter import OTLPLogExporter as GrpcLogs
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcSpans
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter as HttpLogs
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpSpans
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from swapgate_core import web
from swapgate_daemon.receive import admission
from swapgate_daemon.receive import metrics as metered
from tests.support.collecting import JSON, PROTOBUF, collecting, fail_commits, json_lines, stored
from tests.support.traffic import export_request, logged_call

HEALTH = "/grpc.health.v1.Health/Check"
GZIP = {"content-encoding": "gzip"}


def spans(*numbers):
    return export_request(numbers).SerializeToString()


def exporters(transport, at):
    if transport == "grpc":
        options = {"insecure": True, "compression": grpc.Compression.Gzip}
        return GrpcSpans(at.grpc, **options), GrpcLogs(at.grpc, **options)
    return (
        HttpSpans(f"http://{at.http}/v1/traces", compression=Compression.Gzip),
        HttpLogs(f"http://{at.http}/v1/logs"),
    )


@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_sdk_exporters_deliver_spans_and_logs_through_a_failure(project, monkeypatch, transport):
    failures = [True]
    fail_commits(monkeypatch, lambda: failures and failures.pop())
    with collecting() as at:
        span_exporter, log_exporter = exporters(transport, at)
        tracing, logging = TracerProvider(), LoggerProvider()
        tracing.add_span_processor(SimpleSpanProcessor(span_exporter))
        logging.add_log_record_processor(SimpleLogRecordProcessor(log_exporter))
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
        with tracing.get_tracer("t").start_as_current_span("chat m", attributes=attributes):
            body = {"content": "I am ada@example.com"}
            logging.get_logger("t").emit(event_name="gen_ai.user.message", body=body)
        tracing.shutdown()
        logging.shutdown()
    [messages] = stored(project, "messages")
    assert json.loads(messages)[0]["content"].startswith("I am <EMAIL_")


def test_json_gzip_and_empty_requests(project):
    span = {
        "traceId": "AB" * 16,
        "spanId": "CD" * 8,
        "attributes": [
            {"key": "gen_ai.operation.name", "value": {"stringValue": "chat"}},
            {"key": "gen_ai.request.model", "value": {"stringValue": "m"}},
        ],
    }
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span, 7]}]}]}).encode()
    with collecting() as at:
        two_members = gzip.compress(body[:9]) + gzip.compress(body[9:])
        reply = at.post(two_members, headers=JSON | GZIP)
        assert reply.json()["partialSuccess"]["rejectedSpans"] == "1"
        assert at.post(b"{}", "/v1/logs", JSON).json() == {}
        assert at.post(b"").content == at.call(b"") == b""
    assert stored(project, "span_id") == ["cd" * 8]


def test_what_can_never_be_accepted_is_refused_for_good():
    bomb = gzip.compress(bytes(admission.MAX_BODY_BYTES + 1), 1)
    with collecting() as at:
        for body, headers, status in [
            (b"\xff\xff", PROTOBUF, 400),
            (b"not gzip", PROTOBUF | GZIP, 400),
            (gzip.compress(spans(1))[:-9], PROTOBUF | GZIP, 400),
            (bomb, PROTOBUF | GZIP, 413),
            (spans(1), PROTOBUF | {"content-encoding": "br"}, 415),
        ]:
            reply = at.post(body, headers=headers)
            assert (reply.status_code, reply.headers.get("retry-after")) == (status, None)
            assert Status.FromString(reply.content).message
        assert at.post(b"{", headers=JSON).json()["code"] == 3
        assert at.client.get("/v1/traces").status_code == 405
        assert at.post(b"", "/v1/other").status_code == 404
        with pytest.raises(grpc.RpcError, match="INVALID_ARGUMENT"):
            at.call(b"\xff\xff")
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            at.call(bytes(admission.MAX_BODY_BYTES + 1), compression=grpc.Compression.Gzip)


def test_a_request_above_grpcs_usual_limit_is_taken(project):
    with collecting() as at:
        at.call(export_request([1], "word " * 2**20).SerializeToString())
    assert len(stored(project, "id")) == 1


def test_a_request_that_fails_between_slices_is_whole_after_its_resend(project, monkeypatch):
    failures = [True, False]
    fail_commits(monkeypatch, lambda: failures and failures.pop())
    with collecting() as at:
        assert [at.post(spans(*range(3000))).status_code for _ in range(2)] == [503, 200]
    assert len(stored(project, "id")) == 3000


def assert_told_to_retry(at):
    reply = at.post(spans(1))
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE") as refusal:
        at.call(spans(1))
    trailers = dict(refusal.value.trailing_metadata())
    [detail] = Status.FromString(trailers["grpc-status-details-bin"]).details
    for hint in (detail.value, trailers["google.rpc.retryinfo-bin"]):
        assert RetryInfo.FromString(hint).retry_delay.seconds == 1


@pytest.mark.parametrize("error", [None, ZeroDivisionError()])
def test_a_failing_store_is_retryable_and_unready_until_it_recovers(monkeypatch, error):
    monkeypatch.setattr(metered, "UNREADY_SECONDS", 600)
    failing = [True]
    fail_commits(monkeypatch, lambda: failing, error)
    with collecting() as at:
        assert_told_to_retry(at)
        assert [at.client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert HealthCheckResponse.FromString(at.call(b"", HEALTH)).status == 2
        failing.clear()
        at.call(spans(1))
        assert at.client.get("/readyz").status_code == 200
        assert HealthCheckResponse.FromString(at.call(b"", HEALTH)).status == 1
        metrics = at.client.get("/metrics").text
    assert 'swapgate_records_total{outcome="stored",source="otel"} 1.0' in metrics
    assert 'swapgate_requests_total{status="UNAVAILABLE",transport="grpc"} 1.0' in metrics
    assert "swapgate_held_bytes 0.0" in metrics


def test_a_health_watch_follows_the_store_and_ends_with_the_collector(monkeypatch):
    monkeypatch.setattr(metered, "UNREADY_SECONDS", 600)
    failing = [True]
    fail_commits(monkeypatch, lambda: failing and failing.pop())
    with contextlib.ExitStack() as stack:
        with collecting() as at:
            watch = HealthStub(stack.enter_context(grpc.insecure_channel(at.grpc))).Watch
            assert next(watch(HealthCheckRequest(service="other"), timeout=60)).status == 3
            changes = watch(HealthCheckRequest(), timeout=60)
            assert next(changes).status == 1
            for reply, status in ((503, 2), (200, 1)):
                assert (at.post(spans(1)).status_code, next(changes).status) == (reply, status)
        with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
            next(changes)


def test_overload_is_retryable(monkeypatch):
    monkeypatch.setattr(admission, "ADMIT_BELOW_BYTES", 0)
    monkeypatch.setattr(admission, "WAIT_SECONDS", 0.01)
    with collecting() as at:
        assert_told_to_retry(at)


def test_stalled_senders_neither_block_others_nor_lose_their_data_at_shutdown(monkeypatch):
    monkeypatch.setattr(web, "GRACE_SECONDS", 0)
    head = (
        b"POST /v1/traces HTTP/1.1\r\nHost: localhost\r\n"
        b"Content-Type: application/json\r\nContent-Length: 9\r\n\r\n{"
    )
    with contextlib.ExitStack() as stack:
        with collecting() as at:
            address = tuple(at.http.split(":"))
            stalled = [stack.enter_context(socket.create_connection(address)) for _ in range(20)]
            for sender in stalled:
                sender.sendall(head)
            assert at.post(spans(1)).status_code == 200
        assert {sender.recv(12) for sender in stalled} == {b"HTTP/1.1 503"}


def test_requests_that_are_grouped_get_their_own_replies(project):
    with collecting() as at, ThreadPoolExecutor(30) as senders:
        bodies = [spans(n) if n % 3 else b"\xff\xff" for n in range(90)]
        statuses = [reply.status_code for reply in senders.map(at.post, bodies)]
    assert statuses == [200 if n % 3 else 400 for n in range(90)]
    assert len(stored(project, "id")) == 60


def test_the_webhook_takes_all_three_body_formats(project):
    calls = [logged_call(n, "Hello") for n in range(5)]
    bodies = [json.dumps(calls[:2]), json_lines(calls[2:4]).rstrip(), json.dumps(calls[4])]
    with collecting() as at:
        assert [at.post(b, "/v1/litellm", JSON).json()["accepted"] for b in bodies] == [2, 2, 1]
        mixed = at.post(b'{"id": "cut\n' + json_lines(calls[:1]), "/v1/litellm", JSON).json()
        assert (mixed["accepted"], mixed["rejected"]) == (1, 1)
        assert at.post(b"hello", "/v1/litellm", JSON).status_code == 400
    assert stored(project) == [f"call-{n}" for n in range(5)]
