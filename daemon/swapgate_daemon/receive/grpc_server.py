"""Serving gRPC methods on bytes, with the caller checked before its message is read."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any, NamedTuple

import grpc
from google.protobuf.message import Message

from swapgate_core.errors import InputError, SwapgateError, UsageError
from swapgate_core.web import GRACE_SECONDS, Tls
from swapgate_daemon.receive.replies import RETRY_INFO, classify, retryable, status_of

Context = grpc.aio.ServicerContext[bytes, bytes]

_WATCH_SECONDS = 1.0


class GrpcCall:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.metadata = {key: str(value) for key, value in context.invocation_metadata() or ()}

    async def read(self) -> bytes:
        message = await self._context.read()
        if not isinstance(message, bytes):
            raise InputError("The call carried no message")
        return message


class Watch(NamedTuple):
    """A method that streams its answer to one request: at once, and whenever it changes."""

    answer: Callable[[bytes], Message]


Method = Callable[[GrpcCall], Awaitable[Message]] | Watch


@contextlib.asynccontextmanager
async def grpc_server(
    methods: Mapping[str, Method], address: str, max_bytes: int, tls: Tls | None = None
) -> AsyncIterator[int]:
    """Serve `service/Method` names until the block ends, then finish the calls in flight."""
    options = [
        ("grpc.max_receive_message_length", max_bytes),
        ("grpc.so_reuseport", 0),
        ("grpc.http2.bdp_probe", 0),  # it widens windows until waiting calls are buffered whole
    ]
    server = grpc.aio.server(options=options)
    stopping = asyncio.Event()
    for path, method in methods.items():
        service, name = path.split("/")
        handler = _watcher(method, stopping) if isinstance(method, Watch) else _handler(method)
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service, {name: handler})]
        )
    try:
        if tls:
            pair = (tls.key.read_bytes(), tls.cert.read_bytes())
            port = server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(address)
    except RuntimeError as error:
        raise UsageError(f"Cannot listen on {address}", "Choose another with --grpc.") from error
    await server.start()
    try:
        yield port
    finally:
        stopping.set()
        await server.stop(GRACE_SECONDS)


def _handler(
    method: Callable[[GrpcCall], Awaitable[Message]],
) -> grpc.RpcMethodHandler[bytes, bytes]:
    async def handle(_: Any, context: Context) -> bytes:
        try:
            return (await method(GrpcCall(context))).SerializeToString()
        except Exception as error:
            refusal = classify(error)
        return await _refuse(context, refusal)

    # The wire is the same as for a unary call, but the message is not read until it is asked for.
    return grpc.stream_unary_rpc_method_handler(handle)


def _watcher(watch: Watch, stopping: asyncio.Event) -> grpc.RpcMethodHandler[bytes, bytes]:
    async def handle(request: bytes, context: Context) -> None:
        sent = None
        while not stopping.is_set():
            if (answer := watch.answer(request)) != sent:
                await context.write((sent := answer).SerializeToString())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _WATCH_SECONDS)
        await _refuse(context, SwapgateError("The collector is stopping", "Retry shortly."))

    return grpc.unary_stream_rpc_method_handler(handle)


async def _refuse(context: Context, error: SwapgateError) -> bytes:
    trailers = [("grpc-status-details-bin", status_of(error).SerializeToString())]
    if retryable(error):  # Python's exporter reads only this one, and Go's only the other
        trailers.append(("google.rpc.retryinfo-bin", RETRY_INFO.SerializeToString()))
    await context.abort(grpc.StatusCode[error.grpc_status], str(error), tuple(trailers))
