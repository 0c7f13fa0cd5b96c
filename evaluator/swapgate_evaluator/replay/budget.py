"""The hard cap. No call starts until its worst case is set aside."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from swapgate_evaluator.replay.checkpoint import Checkpoint, Money
from swapgate_evaluator.replay.halt import Halt, HaltedError

_ROUNDING = 1e-12


@dataclass
class Hold:
    usd: float
    cost_usd: float | None = None  # left unset if no bill came: all of it then counts as spent


class Budget:
    def __init__(self, cap_usd: float | None, checkpoint: Checkpoint, halt: Halt) -> None:
        self.cap_usd = cap_usd
        self.spent_usd = checkpoint.spent_usd
        self._checkpoint = checkpoint
        self._halt = halt
        self._held = 0.0
        self._holders = 0
        self._untried = 0  # of the holders
        self._margin_usd = 0.0
        self._turn = asyncio.Lock()  # first come, first served, so dear calls are not starved
        self._settled = asyncio.Event()

    @property
    def free_usd(self) -> float:
        if self.cap_usd is None:
            return float("inf")
        return max(self.cap_usd - self.spent_usd - self._checkpoint.unsettled_usd - self._held, 0)

    @property
    def _kept_usd(self) -> float:
        return self._margin_usd if self._untried else 0

    @contextlib.asynccontextmanager
    async def hold(
        self, worst_usd: float, least_usd: float | None = None, *, untried: bool = False
    ) -> AsyncIterator[Hold]:
        """Set `worst_usd` aside, or what is left if that is at least `least_usd`.

        Calls in flight usually cost far less than they hold, so they are waited for first.
        An `untried` server may bill more than the worst case. Until it has, half of the money
        that was free is kept from other calls.
        """
        async with self._turn:
            while self._holders and worst_usd + self._kept_usd > self.free_usd + _ROUNDING:
                self._settled.clear()
                await self._settled.wait()
            self._halt.check()
            least_usd = worst_usd if least_usd is None else least_usd
            if least_usd > self.free_usd + _ROUNDING:
                raise self.exhausted(least_usd)
            hold = Hold(min(worst_usd, self.free_usd))
            self._move(hold.usd, 0)
            if untried and not self._untried and self.cap_usd:
                self._margin_usd = self.free_usd / 2
            self._holders += 1
            self._untried += untried
        try:
            yield hold
        finally:
            self._holders -= 1
            self._untried -= untried
            self._settled.set()
            self._move(-hold.usd, hold.usd if hold.cost_usd is None else hold.cost_usd)

    def exhausted(self, needed_usd: float) -> HaltedError:
        return self._halt.stop(
            f"The budget of ${self.cap_usd:g} has ${self.free_usd:.4f} left, and the next call "
            f"could cost ${needed_usd:.4f}. Raise --budget and add --resume."
        )

    def _move(self, held: float, spent: float) -> None:
        if held or spent:
            self._held += held
            self.spent_usd += spent
            self._checkpoint.record(Money(held, spent))
