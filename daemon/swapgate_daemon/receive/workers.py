"""Processes that decode and redact beside the collector's own thread, which one core limits.

They start when requests back up and end when they have been idle. They hold no state and write
nothing, so a request whose worker dies is simply decoded again.
"""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Callable
from typing import Any

from swapgate_core.parallel import cores
from swapgate_core.redaction import Redactor
from swapgate_core.worker import SIZE, Worker, result_in
from swapgate_daemon.receive.decoding import Bodies, Replies, prepare
from swapgate_daemon.redact import Redacted

_MOST_PROCESSES = 3  # the one writer keeps up with no more
_JOBS_EACH = 3  # the thread in the collector shares its core with the writer, so gets only the rest
_WORTH_SENDING = range(2**18, 2**23)  # bytes: less is quick here, and more is stored in slices
_IDLE_SECONDS = 10.0


class _Process:
    def __init__(self) -> None:
        self.jobs = 0
        self._worker = Worker()
        self._streams = asyncio.create_task(
            asyncio.open_unix_connection(sock=self._worker.connection, limit=_WORTH_SENDING.stop)
        )
        self._turn = asyncio.Lock()  # first come, first served, as the replies are

    async def ask(self, work: Callable[[Any], object], item: object) -> Any:
        reader, writer = await self._streams
        for part in self._worker.request(work, item):
            writer.write(part)
        async with self._turn:
            (size,) = SIZE.unpack(await reader.readexactly(SIZE.size))
            return result_in(await reader.readexactly(size))

    def stop(self) -> None:
        self._worker.kill()
        self._streams.add_done_callback(lambda opened: opened.result()[1].close())


class Workers:
    """Used from one event loop."""

    def __init__(self, redactor: Redactor) -> None:
        self._work = functools.partial(prepare, redactor)
        self._most = min(cores() - 1, _MOST_PROCESSES)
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
            prepared: tuple[Replies, Redacted] = await process.ask(self._work, (source, bodies))
            return prepared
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
                self._processes.append(_Process())
            except OSError:  # out of processes or memory
                return None
        free = (process for process in self._processes if process.jobs < _JOBS_EACH)
        return min(free, key=lambda process: process.jobs, default=None)

    def _retire(self, process: _Process) -> None:
        if process in self._processes:
            self._processes.remove(process)
            process.stop()
