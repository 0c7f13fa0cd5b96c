"""Stopping a run quickly, without throwing away answers that are about to arrive."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator

_GRACE_S = 3.0
_LONG = 0.1  # of the time limit


class HaltedError(Exception):
    """Unwinds one call of a run that has stopped."""


class Halt:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._stopped = asyncio.Event()
        self._deadlines: dict[asyncio.Timeout, float] = {}  # with when each joined the queue

    def stop(self, reason: str) -> HaltedError:
        """Start no more calls, and give those in flight a short grace. The first reason stands."""
        if self.reason is None:
            self.reason = reason
            self._stopped.set()
            end = asyncio.get_running_loop().time() + _GRACE_S
            for deadline in self._deadlines:
                if not deadline.expired():
                    deadline.reschedule(min(end, deadline.when() or end))
        return HaltedError()

    def check(self) -> None:
        if self.reason is not None:
            raise HaltedError

    async def sleep(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)
        self.check()

    def extend(self, deadline: asyncio.Timeout, seconds: float) -> None:
        """Leave a call at least `seconds` more. The slack saves moving a timer for each token."""
        due = asyncio.get_running_loop().time() + seconds
        if self.reason is None and not deadline.expired() and (deadline.when() or due) < due:
            deadline.reschedule(due + seconds * _LONG)

    @contextlib.asynccontextmanager
    async def within(
        self, seconds: float | None, *, may_queue: bool = False
    ) -> AsyncIterator[asyncio.Timeout]:
        """Raises TimeoutError after `seconds`, or HaltedError once a stop's grace is over.

        A server may answer one call at a time, and waiting in its queue is no timeout. So with
        `may_queue`, a slow call that ends restarts the clock of the calls sent with or after it.
        It never does so for much older calls, which keeps every wait bounded.
        """
        clock = asyncio.get_running_loop().time
        began = clock()
        try:
            async with asyncio.timeout(seconds) as deadline:
                self._deadlines[deadline] = began if may_queue else -math.inf
                try:
                    yield deadline
                finally:
                    del self._deadlines[deadline]
        except TimeoutError:
            self.check()
            raise
        if may_queue and seconds and self.reason is None and clock() - began > seconds * _LONG:
            for waiting, since in self._deadlines.items():
                if since >= began - seconds * _LONG and not waiting.expired():
                    waiting.reschedule(clock() + seconds)
