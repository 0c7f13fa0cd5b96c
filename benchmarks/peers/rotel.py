"""Rotel, an OpenTelemetry collector in Rust, with a redaction processor."""

from __future__ import annotations

import contextlib
import gzip
import socket
from collections.abc import Sequence
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from benchmarks import wire
from benchmarks.process import BenchmarkError, Process, Usage, expect
from benchmarks.senders import by_grpc, send
from benchmarks.traffic import Call
from swapgate_core.web import serve_http

_PROCESSOR = Path(__file__).with_name("guests") / "rotel_processor.py"


class _Sink:
    """Counts what Rotel forwards, and writes nothing."""

    def __init__(self) -> None:
        self.spans = self.addresses = 0

    async def take(self, request: Request) -> Response:
        body = gzip.decompress(await request.body())
        self.addresses += body.count(b"@example.")
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.spans += sum(len(scope.spans) for scope in resource.scope_spans)
        return Response(media_type="application/x-protobuf")


def version(peers: Path) -> str:
    return "Rotel " + _installed(peers, "rotel-*.dist-info").stem.removeprefix("rotel-")


def forward(peers: Path, folder: Path, calls: Sequence[Call]) -> Usage:
    requests, sink = list(wire.batches(calls, wire.blob)), _Sink()
    app = Starlette(routes=[Route("/v1/traces", sink.take, methods=["POST"])])
    grpc_port, http_port = _free_ports()
    with serve_http(app, "127.0.0.1:0") as sink_port:
        options = {
            "otlp-grpc-endpoint": f"127.0.0.1:{grpc_port}",
            "otlp-http-endpoint": f"127.0.0.1:{http_port}",
            "otlp-with-trace-processor": _PROCESSOR,
            "exporter": "otlp",
            "otlp-exporter-protocol": "http",
            "otlp-exporter-endpoint": f"http://127.0.0.1:{sink_port}",
        }
        flags = (f"--{name}={value}" for name, value in options.items())
        with Process(
            [_installed(peers, "rotel/rotel-agent"), "start", *flags], folder, {}
        ) as agent:

            def deliver(batches: list[wire.Request], spans: int) -> None:
                sink.spans = 0
                send(by_grpc, f"127.0.0.1:{grpc_port}", batches)
                agent.until(lambda: sink.spans >= spans)

            agent.until(lambda: _listening(grpc_port))
            deliver(wire.blob(calls[:1]), 1)  # loads the processor
            usage = agent.during(lambda: deliver(requests, len(calls)))
    expect("addresses that Rotel left", sink.addresses, 0)
    return usage


def _installed(peers: Path, pattern: str) -> Path:
    for path in peers.glob(f"rotel/lib/*/site-packages/{pattern}"):
        return path
    raise BenchmarkError(f"Rotel is not in {peers}. Run benchmarks/peers/install.sh.")


def _free_ports() -> tuple[int, int]:
    anywhere = ("127.0.0.1", 0)
    with socket.create_server(anywhere) as one, socket.create_server(anywhere) as other:
        return one.getsockname()[1], other.getsockname()[1]


def _listening(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
