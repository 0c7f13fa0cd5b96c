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

# A job waits behind less than this many times its size for each process, or else goes to the
# collector's own thread. That shares its core with the writer, so it gets only the rest.
_LONGEST_QUEUE = 2.5
_MOST_JOBS_EACH = 3
_WORTH_SENDING = range(2**16, 2**23)  # bytes: less is quick here, and more is stored in slices
_SMALL_REQUEST_BYTES = 2**13  # receiving a smaller one costs more than decoding it
_IDLE_SECONDS = 10.0


class Workers:
    """Used from one event loop."""

    def __init__(self, redactor: Redactor) -> None:
        self._work = functools.partial(prepare, redactor)
        self._processes = min(cores() - 1, _MOST_PROCESSES)
        self.capacity = self._processes * _MOST_JOBS_EACH
        self._pool: ProcessPool | None = None
        self._jobs: list[int] = []  # their sizes
        self._idle: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return self._pool is not None

    async def prepare(self, source: str, bodies: Bodies) -> tuple[Replies, Redacted] | None:
        """None if the caller is to do the work itself."""
        size = sum(len(body) for _, body in bodies)
        is_worthwhile = size in _WORTH_SENDING and size >= _SMALL_REQUEST_BYTES * len(bodies)
        is_backed_up = sum(self._jobs) >= _LONGEST_QUEUE * self._processes * size
        if len(self._jobs) == self.capacity or is_backed_up or not is_worthwhile:
            return None
        self._pool = self._pool or ProcessPool(self._processes)
        self._jobs.append(size)
        try:
            return await asyncio.wrap_future(self._pool.submit(self._work, (source, bodies)))
        except (WorkerKilledError, OSError):  # the latter if it could not even start
            return None
        finally:
            self._jobs.remove(size)
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.close)

    def close(self) -> None:
        """Stop the processes, unless they have work."""
        if self._pool and not self._jobs:
            self._pool.close()
            self._pool = None
