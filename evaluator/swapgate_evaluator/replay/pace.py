"""How many calls one endpoint is sent at a time: halved by a rate limit, regrown by success."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from swapgate_evaluator.replay.halt import Halt


class Pace:
    def __init__(self, most: int, halt: Halt) -> None:
        self._most = most
        self._limit = float(most)
        self._halt = halt
        self._in_flight = 0
        self._cut_at = 0.0
        self._paused_until = 0.0
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()

    @contextlib.asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._turn:
            while self._in_flight >= int(self._limit) or time.monotonic() < self._paused_until:
                if (pause := self._paused_until - time.monotonic()) > 0:
                    await self._halt.sleep(pause)
                else:
                    self._freed.clear()
                    await self._freed.wait()
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._freed.set()

    def succeeded(self) -> None:
        self._limit = min(self._limit + 1 / self._limit, self._most)

    def limited(self, sent_at: float, pause_s: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause_s)
        if sent_at > self._cut_at:  # calls sent before the last cut say nothing about the new limit
            self._limit = max(min(self._limit, self._in_flight + 1) / 2, 1)
            self._cut_at = now
