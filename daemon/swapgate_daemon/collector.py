"""The daemon: the pipeline and its receivers, started and drained in order."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from swapgate_core.config import Config
from swapgate_core.web import serve_http
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.receivers.grpc_server import serve_grpc
from swapgate_daemon.receivers.http_app import build_app


class Listening(NamedTuple):
    grpc: str
    http: str


@contextlib.contextmanager
def run_collector(config: Config) -> Iterator[Listening]:
    """Collect until the block ends. Intake stops first, then the pipeline commits and closes."""
    settings = config.collector
    with (
        Pipeline(config) as pipeline,
        serve_grpc(settings.grpc, pipeline) as grpc_port,
        serve_http(build_app(), settings.http) as http_port,
    ):
        yield Listening(_bound(settings.grpc, grpc_port), _bound(settings.http, http_port))


def _bound(address: str, port: int) -> str:
    return f"{address.rpartition(':')[0]}:{port}"
