"""Processes that decode and redact beside the collector's own thread, which one core limits.

They start when requests back up and end when they have been idle. They hold no state and write
nothing, so a request whose worker dies is simply decoded again.
"""

from __future__ import annotations

import asyncio
import gc
import math
import signal
import time
from concurrent.futures import BrokenExecutor, Future

import loky

from swapgate_core.parallel import process_pool
from swapgate_core.redaction import Redactor
from swapgate_daemon.receivers.decoding import Bodies, Replies, decode_together
from swapgate_daemon.redacted import Redacted, redact

_MOST_PROCESSES = 3  # the one writer keeps up with no more
_JOBS_EACH = 3  # the thread in the collector shares its core with the writer, so gets only the rest
_WORTH_SENDING = range(2**18, 2**23)  # bytes: less is quick here, and more is stored in slices
_IDLE_SECONDS = 10

_redactor: Redactor


class Workers:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._count = min(loky.cpu_count() - 1, _MOST_PROCESSES)
        self._free = self.capacity = self._count * _JOBS_EACH
        self._pool: loky.ProcessPoolExecutor | None = None
        self._used_at = -math.inf

    @property
    def running(self) -> bool:
        return time.monotonic() - self._used_at < _IDLE_SECONDS / 2

    async def prepare(self, source: str, bodies: Bodies) -> tuple[Replies, Redacted] | None:
        """None if the caller is to do the work itself."""
        if not self._free or sum(len(body) for _, body in bodies) not in _WORTH_SENDING:
            return None
        if self._pool is None:
            self._pool = process_pool(self._count, _IDLE_SECONDS, _start, self._redactor)
        pool = self._pool
        self._free -= 1
        self._used_at = time.monotonic()
        try:
            job: Future[tuple[Replies, Redacted]] = pool.submit(_prepare, source, bodies)
            return await asyncio.wrap_future(job)
        except (BrokenExecutor, OSError):
            if self._pool is pool:
                self.close()
            return None
        finally:
            self._free += 1

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)


def _start(redactor: Redactor) -> None:
    global _redactor
    _redactor = redactor
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the collector, which drains
    gc.freeze()
    gc.set_threshold(20_000)


def _prepare(source: str, bodies: Bodies) -> tuple[Replies, Redacted]:
    replies, batch = decode_together(source, bodies)
    return replies, redact(batch, _redactor)
