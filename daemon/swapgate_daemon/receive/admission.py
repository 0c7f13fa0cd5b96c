"""Bounding the memory that requests hold. Used from one event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from swapgate_core.errors import SwapgateError

MAX_BODY_BYTES = 64 * 2**20
ADMIT_BELOW_BYTES = 32 * 2**20
REFUSE_ABOVE_BYTES = 160 * 2**20
_READERS = 4  # a body's size is known only once it is read, so few are read at a time
WAIT_SECONDS = 4.0  # below the 5 s that an OpenTelemetry Collector gives one attempt
READ_SECONDS = 60.0

Charge = Callable[[int], None]
"""Called with the size of each part of a body as it arrives."""


class Body(NamedTuple):
    read: Callable[[Charge], Awaitable[bytes]]
    turn_seconds: float  # after this a slow sender is read on, but no longer holds up the others


def _overloaded() -> SwapgateError:
    return SwapgateError("The collector is overloaded", "Retry shortly.")


class Claim:
    """The memory that one request holds, from its first byte until `release`."""

    def __init__(self, admission: Admission) -> None:
        self._admission = admission
        self._bytes = 0
        self._has_turn = False

    async def read(self, body: Body) -> bytes:
        """Wait for room, then read."""
        admission, loop = self._admission, asyncio.get_running_loop()
        try:
            await admission.take_turn()
            self._has_turn = True
            async with asyncio.timeout(None) as deadline:
                slow = loop.call_later(body.turn_seconds, self._read_on, deadline)
                try:
                    return await body.read(self._charge)
                finally:
                    slow.cancel()
                    self._end_turn()
        except TimeoutError:
            raise _overloaded() from None

    def release(self) -> None:
        self._admission.held -= self._bytes
        self._admission.freed.set()

    def _charge(self, size: int) -> None:
        if self._admission.held + size > REFUSE_ABOVE_BYTES:
            raise _overloaded()
        self._bytes += size
        self._admission.held += size

    def _read_on(self, deadline: asyncio.Timeout) -> None:
        self._end_turn()
        deadline.reschedule(asyncio.get_running_loop().time() + READ_SECONDS)

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._admission.readers.release()


class Admission:
    def __init__(self) -> None:
        self.held = 0
        self.readers = asyncio.Semaphore(_READERS)
        self.freed = asyncio.Event()

    async def take_turn(self) -> None:
        """Become one of the few readers, once there is room. Raises TimeoutError."""
        if self.held < ADMIT_BELOW_BYTES and not self.readers.locked():
            await self.readers.acquire()  # returns at once, so it needs no timer
            return
        async with asyncio.timeout(WAIT_SECONDS):
            await self.readers.acquire()
            try:
                while self.held >= ADMIT_BELOW_BYTES:
                    self.freed.clear()
                    await self.freed.wait()
            except asyncio.CancelledError:
                self.readers.release()
                raise
