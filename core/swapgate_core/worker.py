"""A process that applies a function to the items it is sent, over a socket of its own.

Python's own process pools share one pipe for replies, and wait for ever on a worker that
is killed halfway through one. Here the death of either end is an end of file to the other.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import socket
import struct
import subprocess
import sys
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO

SIZE = struct.Struct("!Q")
"""Precedes each message."""

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Worker:
    """Replies come on `connection`, in the order of the requests."""

    def __init__(self) -> None:
        self.connection, theirs = socket.socketpair()
        for end in (self.connection, theirs):  # as far as the system allows
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent, which may want the work finished
            )
        self._work: object = None

    def request(self, work: Callable[[Any], object], item: object) -> tuple[bytes, bytes]:
        """What to send. The worker keeps `work`, so that it travels only when it changes."""
        parts = _framed((None if work is self._work else work, item))
        self._work = work
        return parts

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def receive(incoming: BinaryIO) -> bytes:
    header = incoming.read(SIZE.size)
    if len(header) == SIZE.size:
        (size,) = SIZE.unpack(header)
        if len(message := incoming.read(size)) == size:
            return message
    raise EOFError


def result_in(reply: bytes) -> Any:
    """What the function returned. What it raised is raised."""
    result, error = pickle.loads(reply)
    if error:
        raise error
    return result


def _framed(value: object) -> tuple[bytes, bytes]:
    message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return SIZE.pack(len(message)), message


def _outcome(work: Callable[[Any], object], item: object) -> tuple[object, Exception | None]:
    try:
        return work(item), None
    except Exception as error:
        error.add_note(traceback.format_exc())
        return None, error


def _serve(connection: socket.socket) -> None:
    incoming = connection.makefile("rb")
    gc.set_threshold(20_000)
    with contextlib.suppress(ConnectionError, EOFError):
        while True:
            new_work, item = pickle.loads(receive(incoming))
            if new_work:
                work = new_work
                gc.freeze()
            for part in _framed(_outcome(work, item)):
                connection.sendall(part)


if __name__ == "__main__":
    _serve(socket.socket(fileno=sys.stdin.fileno()))
