"""Stopping a run quickly, without throwing away answers that are about to arrive."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator

_GRACE_S = 3.0


class HaltedError(Exception):
    """Unwinds one call of a run that has stopped."""


class Halt:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._stopped = asyncio.Event()
        self._deadlines: set[asyncio.Timeout] = set()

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

    @contextlib.asynccontextmanager
    async def within(self, seconds: float | None) -> AsyncIterator[None]:
        """Raises TimeoutError after `seconds`, or HaltedError once a stop's grace is over."""
        try:
            async with asyncio.timeout(seconds) as deadline:
                self._deadlines.add(deadline)
                try:
                    yield
                finally:
                    self._deadlines.discard(deadline)
        except TimeoutError:
            self.check()
            raise
