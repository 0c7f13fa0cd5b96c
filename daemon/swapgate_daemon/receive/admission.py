"""Bounding the memory that requests hold. Used from one event loop."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NamedTuple

from swapgate_core.errors import SwapgateError

MAX_BODY_BYTES = 64 * 2**20

_ADMIT_BELOW = 32 * 2**20
_REFUSE_ABOVE = 160 * 2**20
_READERS = 4  # a body's size is known only once it is read, so few are read at a time
_WAIT_SECONDS = 4.0  # below the 5 s that an OpenTelemetry Collector gives one attempt
_READ_SECONDS = 60.0

Charge = Callable[[int], None]
"""Called with the size of each part of a body as it arrives."""


class Body(NamedTuple):
    read: Callable[[Charge], Awaitable[bytes]]
    turn_seconds: float  # after this a slow sender is read on, but no longer holds up the others


def _overloaded() -> SwapgateError:
    return SwapgateError("The collector is overloaded", "Retry shortly.")


class Admission:
    def __init__(self) -> None:
        self.held = 0
        self._readers = asyncio.Semaphore(_READERS)
        self._freed = asyncio.Event()

    @contextlib.asynccontextmanager
    async def admit(self, body: Body) -> AsyncIterator[bytes]:
        """Wait for room, then read a body, which counts as held until the block ends."""
        charged = 0

        def charge(size: int) -> None:
            nonlocal charged
            if self.held + size > _REFUSE_ABOVE:
                raise _overloaded()
            charged += size
            self.held += size

        try:
            async with self._turn(body.turn_seconds):
                data = await body.read(charge)
            yield data
        finally:
            self.held -= charged
            self._freed.set()

    @contextlib.asynccontextmanager
    async def _turn(self, seconds: float) -> AsyncIterator[None]:
        turn = contextlib.ExitStack()
        try:
            with turn:
                async with asyncio.timeout(_WAIT_SECONDS) as deadline:
                    await self._readers.acquire()
                    turn.callback(self._readers.release)
                    while self.held >= _ADMIT_BELOW:
                        self._freed.clear()
                        await self._freed.wait()
                    loop = asyncio.get_running_loop()
                    deadline.reschedule(loop.time() + _READ_SECONDS)
                    turn.callback(loop.call_later(seconds, turn.close).cancel)
                    yield
        except TimeoutError:
            raise _overloaded() from None
