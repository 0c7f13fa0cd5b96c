"""The collector's side of the control service."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Callable

from google.protobuf.message import Message

from swapgate_core.datadir import DataDir
from swapgate_core.web import check_bearer
from swapgate_daemon.control import control_pb2 as messages
from swapgate_daemon.control.endpoint import SERVICE, announce, withdraw
from swapgate_daemon.control.tables import unpack
from swapgate_daemon.receive.grpc_server import GrpcCall, Method, grpc_server
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.redact import Redacted

_MAX_MESSAGE_BYTES = 2**30  # above what the largest record can grow to


@contextlib.asynccontextmanager
async def control_server(
    data: DataDir, pipeline: MeteredPipeline, status: Callable[[], messages.StatusReply]
) -> AsyncIterator[None]:
    token = secrets.token_urlsafe(32)

    async def handle(work: Callable[[bytes], Message], call: GrpcCall) -> Message:
        check_bearer(call.metadata.get("authorization"), token)
        return await asyncio.to_thread(work, await call.read())

    works: dict[str, Callable[[bytes], Message]] = {
        "Append": functools.partial(_append, pipeline),
        "Forget": functools.partial(_forget, pipeline),
        "Status": lambda _: status(),
    }
    methods: dict[str, Method] = {
        f"{SERVICE}/{name}": functools.partial(handle, work) for name, work in works.items()
    }
    async with grpc_server(methods, "127.0.0.1:0", _MAX_MESSAGE_BYTES) as port:
        announce(data, port, token)
        try:
            yield
        finally:
            withdraw(data)


def _append(pipeline: MeteredPipeline, body: bytes) -> Message:
    request = messages.AppendRequest.FromString(body)
    batch = Redacted(request.source, unpack(request.tables), Counter(dict(request.skipped)), {})
    outcome = pipeline.submit_redacted(batch).result()
    fields = messages.AppendReply.DESCRIPTOR.fields_by_name
    return messages.AppendReply(**{name: getattr(outcome, name) for name in fields})


def _forget(pipeline: MeteredPipeline, body: bytes) -> Message:
    request = messages.ForgetRequest.FromString(body)
    return messages.ForgetReply(left=pipeline.forget(list(request.terms), list(request.spared)))
