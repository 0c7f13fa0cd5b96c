"""A decoding process. It answers pickled requests on the socket that is its standard input."""

from __future__ import annotations

import contextlib
import gc
import pickle
import signal
import socket
import struct
import sys

from swapgate_daemon.receivers.decoding import decode_together
from swapgate_daemon.redacted import redact

SIZE = struct.Struct("!Q")
"""Precedes each message."""


def serve(connection: socket.socket) -> None:
    """The first message is the redactor. Ends when the collector closes its end, or dies."""
    incoming = connection.makefile("rb")

    def receive() -> bytes:
        return incoming.read(*SIZE.unpack(incoming.read(SIZE.size)))

    with contextlib.suppress(ConnectionError, struct.error, EOFError, pickle.UnpicklingError):
        redactor = pickle.loads(receive())
        gc.freeze()
        gc.set_threshold(20_000)
        while True:
            replies, batch = decode_together(*pickle.loads(receive()))
            answer = pickle.dumps((replies, redact(batch, redactor)), pickle.HIGHEST_PROTOCOL)
            del batch
            connection.sendall(SIZE.pack(len(answer)))
            connection.sendall(answer)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the collector, which drains
    serve(socket.socket(fileno=sys.stdin.fileno()))
