"""The hard cap. No call starts until its worst case is set aside."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from swapgate_evaluator.replay.checkpoint import Checkpoint, Money
from swapgate_evaluator.replay.halt import Halt

_ROUNDING = 1e-12


class TooExpensiveError(Exception):
    """One call does not fit the budget, though others still may."""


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
        self._risks: list[float] = []  # of the holders that have one
        self._turn = asyncio.Lock()  # first come, first served, so expensive calls are not starved
        self._settled = asyncio.Event()

    @property
    def free_usd(self) -> float:
        if self.cap_usd is None:
            return float("inf")
        return max(self.cap_usd - self.spent_usd - self._checkpoint.unsettled_usd - self._held, 0)

    @contextlib.asynccontextmanager
    async def hold(
        self,
        worst_usd: float,
        least_usd: float | None = None,
        *,
        risk_usd: Callable[[], float] = lambda: 0,
        skippable: bool = False,
    ) -> AsyncIterator[Hold]:
        """Set `worst_usd` aside, or what is left if that is at least `least_usd`.

        Calls in flight usually cost far less than they hold, so they are waited for first.
        `risk_usd` is what the call could cost on top if its server ignores the output cap. It
        limits how many such calls are in flight, but one of them can always go.
        A call that does not fit raises the result of `exhausted`.
        """
        if not worst_usd:
            self._halt.check()
            hold = Hold(0)
            try:
                yield hold
            finally:
                self._move(0, hold.cost_usd or 0)
            return
        async with self._turn:
            while self._holders and (
                worst_usd + (sum(self._risks, risk_usd()) if self._risks else 0)
                > self.free_usd + _ROUNDING
            ):
                self._settled.clear()
                await self._settled.wait()
            self._halt.check()
            least_usd = worst_usd if least_usd is None else least_usd
            if least_usd > self.free_usd + _ROUNDING:
                raise self.exhausted(least_usd, skippable=skippable)
            hold, risk = Hold(min(worst_usd, self.free_usd)), risk_usd()
            self._move(hold.usd, 0)
            self._holders += 1
            if risk:
                self._risks.append(risk)
        try:
            yield hold
        finally:
            self._holders -= 1
            if risk:
                self._risks.remove(risk)
            self._settled.set()
            self._move(-hold.usd, hold.usd if hold.cost_usd is None else hold.cost_usd)

    def exhausted(self, needed_usd: float, *, skippable: bool = False) -> Exception:
        """Stop the run, or with `skippable` only give up this call."""
        reason = (
            f"The budget of ${self.cap_usd:g} has ${self.free_usd:.4f} left, and "
            f"{'this' if skippable else 'the next'} call could cost ${needed_usd:.4f}. "
            "Raise --budget and add --resume."
        )
        return TooExpensiveError(reason) if skippable else self._halt.stop(reason)

    def _move(self, held: float, spent: float) -> None:
        if held or spent:
            self._held += held
            self.spent_usd += spent
            self._checkpoint.record(Money(held, spent))
