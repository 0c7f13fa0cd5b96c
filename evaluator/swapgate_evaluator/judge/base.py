"""What a judge is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.receipt.model import Result
from swapgate_evaluator.replay import Model, Reply, Session


@dataclass(frozen=True)
class Ruling:
    verdict: Literal["pass", "fail", "needs-review", "unscored"]
    score: float | None = None
    reasons: Sequence[str] = ()
    probability: float | None = None  # that the answer is acceptable


class Judge(ABC):
    name: ClassVar[str]
    model: Model | None = None  # the model that it calls, if any

    @abstractmethod
    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        """Judge an answer without knowing who gave it. Model calls go through `session`."""


async def score(judge: Judge, case: Case, reply: Reply, session: Session) -> Result:
    """The receipt's entry for one reply. Without an answer there is nothing to rule on."""
    if reply.answer is None:
        return Result(
            verdict="error" if reply.made else "unscored",
            reasons=[reply.error or "no answer"],
            cost_usd=reply.cost_usd,
        )
    ruling = await judge.rule(case, reply.answer, session)
    return Result(
        verdict=ruling.verdict,
        score=ruling.score,
        probability=ruling.probability,
        reasons=list(ruling.reasons),
        output=reply.answer.output,
        tool_calls=reply.answer.tool_calls,
        latency_ms=reply.latency_ms,
        cost_usd=reply.cost_usd,
    )
