"""Sending ready-made requests, so that encoding them is no part of the time."""

from __future__ import annotations

import contextlib
import http.client
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import grpc

from benchmarks.process import PATIENCE_SECONDS, BenchmarkError, expect
from benchmarks.wire import Request

Sender = Callable[[str, Iterable[Request]], None]

_METHODS = {
    "traces": "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    "logs": "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
}
_RETRIED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)


def send(sender: Sender, address: str, requests: Sequence[Request], connections: int = 4) -> None:
    """Return once all are acknowledged. Each connection has one request in flight."""
    shared = iter(requests)
    with ThreadPoolExecutor(connections) as pool:
        list(pool.map(lambda _: sender(address, shared), range(connections)))


def by_grpc(address: str, requests: Iterable[Request]) -> None:
    own_connection = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(address, own_connection) as channel:

        def accepted(request: Request) -> bool:
            export: Callable[..., bytes] = channel.unary_unary(_METHODS[request.signal])
            try:
                export(request.body, timeout=PATIENCE_SECONDS)
            except grpc.RpcError as error:
                if error.code() in _RETRIED:
                    return False
                raise BenchmarkError(str(error)) from error
            return True

        _deliver(accepted, requests)


def by_http(address: str, requests: Iterable[Request]) -> None:
    with _connect(address) as connection:

        def accepted(request: Request) -> bool:
            headers = {"content-type": request.content_type}
            connection.request("POST", f"/v1/{request.signal}", request.body, headers)
            reply = connection.getresponse()
            body = reply.read()
            if reply.status != 503:
                expect(f"the status of {body[:200]!r}", reply.status, 200)
            return reply.status == 200

        _deliver(accepted, requests)


def get(address: str, path: str) -> str:
    with _connect(address) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()


def _connect(address: str) -> contextlib.closing[http.client.HTTPConnection]:
    return contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS))


def _deliver(accepted: Callable[[Request], bool], requests: Iterable[Request]) -> None:
    for request in requests:
        deadline = time.monotonic() + 60
        while not accepted(request):
            if time.monotonic() > deadline:
                raise BenchmarkError("a request was refused for a minute")
            time.sleep(0.1)
