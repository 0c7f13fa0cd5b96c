"""Processes that decode and redact beside the collector's own thread, which one core limits.

They start when requests back up and end when they have been idle. They hold no state and write
nothing, so a request whose worker dies is simply decoded again.
"""

from __future__ import annotations

import asyncio
import functools

from swapgate_core.parallel import ProcessPool, WorkerKilledError, cores
from swapgate_core.redaction import Redactor
from swapgate_daemon.receive.decoding import Bodies, Replies, prepare
from swapgate_daemon.redact import Redacted

_MOST_PROCESSES = 3  # the one writer keeps up with no more
_JOBS_EACH = 3  # the thread in the collector shares its core with the writer, so gets only the rest
_WORTH_SENDING = range(2**16, 2**23)  # bytes: less is quick here, and more is stored in slices
_SMALL_REQUEST_BYTES = 2**13  # receiving a smaller one costs more than decoding it
_IDLE_SECONDS = 10.0


class Workers:
    """Used from one event loop."""

    def __init__(self, redactor: Redactor) -> None:
        self._work = functools.partial(prepare, redactor)
        self._processes = min(cores() - 1, _MOST_PROCESSES)
        self.capacity = self._processes * _JOBS_EACH
        self._pool: ProcessPool | None = None
        self.jobs = 0
        self._idle: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return self._pool is not None

    async def prepare(self, source: str, bodies: Bodies) -> tuple[Replies, Redacted] | None:
        """None if the caller is to do the work itself."""
        size = sum(len(body) for _, body in bodies)
        is_worthwhile = size in _WORTH_SENDING and size >= _SMALL_REQUEST_BYTES * len(bodies)
        if self.jobs == self.capacity or not is_worthwhile:
            return None
        self._pool = self._pool or ProcessPool(self._processes)
        self.jobs += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(self._work, (source, bodies)))
        except (WorkerKilledError, OSError):  # the latter if it could not even start
            return None
        finally:
            self.jobs -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.close)

    def close(self) -> None:
        """Stop the processes, unless they have work."""
        if self._pool and not self.jobs:
            self._pool.close()
            self._pool = None
