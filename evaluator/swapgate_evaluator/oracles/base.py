"""What an oracle is."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from swapgate_evaluator.case import Answer, Case


class Outcome(NamedTuple):
    passed: bool | None  # None if the oracle cannot tell
    reason: str


class Oracle(Protocol):
    name: str

    async def decide(self, case: Case, answer: Answer) -> Outcome: ...
