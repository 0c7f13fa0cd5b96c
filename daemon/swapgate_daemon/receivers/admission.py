"""Bounding the memory that requests hold. Used from one event loop."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from swapgate_core.errors import SwapgateError

MAX_BODY_BYTES = 64 * 2**20

_ADMIT_BELOW = 32 * 2**20
_REFUSE_ABOVE = 160 * 2**20
_READERS = 4  # a body's size is known only once it is read, so few are read at a time
_TURN_SECONDS = 0.25  # after this a slow sender reads on, but no longer holds up the others
_WAIT_SECONDS = 4.0  # below the 5 s that an OpenTelemetry Collector gives one attempt
_READ_SECONDS = 60.0

Charge = Callable[[int], None]
"""Called with the size of each part of a body as it arrives."""


def _overloaded() -> SwapgateError:
    return SwapgateError("The collector is overloaded", "Retry shortly.")


class Admission:
    def __init__(self) -> None:
        self.held = 0
        self._readers = asyncio.Semaphore(_READERS)
        self._freed = asyncio.Event()

    @contextlib.asynccontextmanager
    async def admit(self, read: Callable[[Charge], Awaitable[bytes]]) -> AsyncIterator[bytes]:
        """Wait for room, then read a body, which counts as held until the block ends."""
        charged = 0

        def charge(size: int) -> None:
            nonlocal charged
            if self.held + size > _REFUSE_ABOVE:
                raise _overloaded()
            charged += size
            self.held += size

        try:
            async with self._turn():
                body = await read(charge)
            yield body
        finally:
            self.held -= charged
            self._freed.set()

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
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
                    turn.callback(loop.call_later(_TURN_SECONDS, turn.close).cancel)
                    yield
        except TimeoutError:
            raise _overloaded() from None
