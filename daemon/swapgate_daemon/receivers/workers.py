"""Processes that decode and redact beside the collector's own thread, which one core limits.

They start when requests back up and end when they have been idle. They hold no state and write
nothing, so a request whose worker dies is simply decoded again. Each has a socket of its own,
because a process pool waits for ever on a worker that is killed halfway through a reply.
"""

from __future__ import annotations

import asyncio
import pickle
import socket
import subprocess
import sys

from loky import cpu_count

from swapgate_core.redaction import Redactor
from swapgate_daemon.receivers import worker
from swapgate_daemon.receivers.decoding import Bodies, Replies
from swapgate_daemon.redacted import Redacted

_MOST_PROCESSES = 3  # the one writer keeps up with no more
_JOBS_EACH = 3  # the thread in the collector shares its core with the writer, so gets only the rest
_WORTH_SENDING = range(2**18, 2**23)  # bytes: less is quick here, and more is stored in slices
_IDLE_SECONDS = 10.0


class _Process:
    def __init__(self, redactor: Redactor) -> None:
        self.jobs = 0
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):  # as far as the system allows
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
        with theirs:
            command = [sys.executable, "-P", "-m", worker.__name__]
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL
            )
        self._streams = asyncio.create_task(self._open(ours, redactor))
        self._turn = asyncio.Lock()  # first come, first served, as the replies are

    async def _open(
        self, ours: socket.socket, redactor: Redactor
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_unix_connection(sock=ours, limit=_WORTH_SENDING.stop)
        _send(writer, redactor)
        return reader, writer

    async def ask(self, source: str, bodies: Bodies) -> tuple[Replies, Redacted]:
        reader, writer = await self._streams
        _send(writer, (source, bodies))
        async with self._turn:
            (size,) = worker.SIZE.unpack(await reader.readexactly(worker.SIZE.size))
            answer: tuple[Replies, Redacted] = pickle.loads(await reader.readexactly(size))
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._streams.add_done_callback(lambda opened: opened.result()[1].close())


def _send(writer: asyncio.StreamWriter, value: object) -> None:
    message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    writer.write(worker.SIZE.pack(len(message)))
    writer.write(message)


class Workers:
    """Used from one event loop."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._most = min(cpu_count() - 1, _MOST_PROCESSES)
        self.capacity = self._most * _JOBS_EACH
        self._processes: list[_Process] = []
        self._idle: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return bool(self._processes)

    async def prepare(self, source: str, bodies: Bodies) -> tuple[Replies, Redacted] | None:
        """None if the caller is to do the work itself."""
        if sum(len(body) for _, body in bodies) not in _WORTH_SENDING:
            return None
        if not (process := self._least_busy()):
            return None
        process.jobs += 1
        try:
            return await process.ask(source, bodies)
        except (OSError, EOFError):
            self._retire(process)
            return None
        finally:
            process.jobs -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.close)

    def close(self) -> None:
        """Stop the processes that have no work."""
        for process in [process for process in self._processes if not process.jobs]:
            self._retire(process)

    def _least_busy(self) -> _Process | None:
        if len(self._processes) < self._most and all(p.jobs for p in self._processes):
            try:
                self._processes.append(_Process(self._redactor))
            except OSError:  # out of processes or memory
                return None
        free = (process for process in self._processes if process.jobs < _JOBS_EACH)
        return min(free, key=lambda process: process.jobs, default=None)

    def _retire(self, process: _Process) -> None:
        if process in self._processes:
            self._processes.remove(process)
            process.stop()
