"""The daemon: the pipeline and its receivers, started and drained in order."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import NamedTuple

from swapgate_core.allocator import use_one_heap
from swapgate_core.config import Config
from swapgate_core.web import http_server, in_background
from swapgate_daemon.control.control_pb2 import StatusReply
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.receive.access import Access
from swapgate_daemon.receive.admission import MAX_BODY_BYTES
from swapgate_daemon.receive.control_server import control_server
from swapgate_daemon.receive.grpc_methods import grpc_methods
from swapgate_daemon.receive.grpc_server import grpc_server
from swapgate_daemon.receive.http_app import HttpApp
from swapgate_daemon.receive.intake import open_intake
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail import Pattern, tailing


class Listening(NamedTuple):
    grpc: str
    http: str


@contextlib.contextmanager
def run_collector(config: Config) -> Iterator[Listening]:
    """Collect until the block ends. Intake stops first, then the pipeline commits and closes."""
    use_one_heap()
    access = Access(config.collector)
    patterns = [Pattern.parse(text) for text in config.collector.tail]
    with (
        Pipeline(config) as pipeline,
        in_background(_receive(config, MeteredPipeline(pipeline), access, patterns)) as listening,
    ):
        yield listening


@contextlib.asynccontextmanager
async def _receive(
    config: Config, pipeline: MeteredPipeline, access: Access, patterns: Sequence[Pattern]
) -> AsyncIterator[Listening]:
    grpc, http = config.collector.grpc, config.collector.http

    def status() -> StatusReply:
        return StatusReply(
            **listening._asdict(),
            profile=config.redaction.profile,
            key_id=pipeline.redactor.key_id,
            ready=pipeline.ready,
        )

    async with (
        open_intake(pipeline) as intake,
        grpc_server(grpc_methods(intake, access), grpc, MAX_BODY_BYTES, access.tls) as grpc_port,
        http_server(HttpApp(intake, access, config.data), http, access.tls) as http_port,
    ):
        listening = Listening(_bound(grpc, grpc_port), _bound(http, http_port))
        async with (
            control_server(config.data, pipeline, status),
            tailing(patterns, pipeline, config.data),
        ):
            yield listening


def _bound(address: str, port: int) -> str:
    return f"{address.rpartition(':')[0]}:{port}"
