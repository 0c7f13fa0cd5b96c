"""Calling a running collector's control service."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import grpc
from google.protobuf.message import Message

from swapgate_core.errors import StoreError, UsageError
from swapgate_daemon.control import control_pb2 as messages
from swapgate_daemon.control.endpoint import SERVICE, VERSION, Endpoint
from swapgate_daemon.control.tables import pack
from swapgate_daemon.redact import Outcome, Redacted

_STATUS_SECONDS = 10


class Client:
    def __init__(self, channel: grpc.Channel, token: str, calls: ThreadPoolExecutor) -> None:
        self._channel, self._token, self._calls = channel, token, calls
        reply = self._call("Status", messages.StatusRequest(), _STATUS_SECONDS)
        self.status = messages.StatusReply.FromString(reply)
        self.profile = self.status.profile

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        return self._calls.submit(self._append, batch)

    def forget(self, terms: Sequence[str], spared: Sequence[str]) -> int:
        reply = self._call("Forget", messages.ForgetRequest(terms=terms, spared=spared))
        return messages.ForgetReply.FromString(reply).left

    def _append(self, batch: Redacted) -> Outcome:
        request = messages.AppendRequest(
            source=batch.source, tables=pack(batch.tables), skipped=batch.skipped
        )
        reply = messages.AppendReply.FromString(self._call("Append", request))
        counts = {field.name: n for field, n in reply.ListFields() if field.name != "skipped"}
        return Outcome(**counts, skipped=Counter(dict(reply.skipped)))

    def _call(self, method: str, request: Message, timeout: float | None = None) -> bytes:
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        call = self._channel.unary_unary(f"/{SERVICE}/{method}")
        metadata = (("authorization", f"Bearer {self._token}"),)
        try:
            return call(request.SerializeToString(), timeout, metadata)
        except grpc.RpcError as error:
            raise StoreError(
                f"The running collector did not finish the request: {error.details()}",
                "Run the command again: nothing is stored twice.",
            ) from error


@contextlib.contextmanager
def connect(endpoint: Endpoint) -> Iterator[Client | None]:
    """Yield None if no collector answers."""
    address, options = f"ipv4:127.0.0.1:{endpoint.port}", [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(address, options) as channel, ThreadPoolExecutor(1) as calls:
        try:
            client = Client(channel, endpoint.token, calls)
        except StoreError:
            client = None
        if client and endpoint.version != VERSION:
            raise UsageError(
                "The running collector is of another version of swapgate",
                "Restart it with this one, or run this command with that one.",
            )
        yield client
