"""What a judge is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.receipt.model import Result
from swapgate_evaluator.replay import Model, Reply, Session

Verdict = Literal["pass", "fail", "needs-review", "unscored"]
_VERDICTS = get_args(Verdict)


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    score: float | None = None
    reasons: Sequence[str] = ()
    probability: float | None = None  # that the answer is acceptable

    def __post_init__(self) -> None:
        if self.verdict not in _VERDICTS:
            raise ValueError(f"a verdict is one of {', '.join(_VERDICTS)}")
        if not all(share is None or 0 <= share <= 1 for share in (self.score, self.probability)):
            raise ValueError("a score or probability is between 0 and 1")
        if isinstance(self.reasons, str) or not all(isinstance(r, str) for r in self.reasons):
            raise ValueError("reasons are a list of strings")

    @classmethod
    def crashed(cls, plugin: str, error: Exception) -> Ruling:
        return cls("unscored", reasons=[f"{plugin} failed: {one_line(repr(error), 200)}"])


class Judge(ABC):
    name: str
    model: Model | None = None  # the model that it calls, if any

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        """Called once, before anything is spent. Raise UsageError for a bad setting."""
        return cls()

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
    if reply.answer.output.strip() or reply.answer.tool_calls:
        ruling = await judge.rule(case, reply.answer, session)
    else:
        ruling = Ruling("fail", 0, ["is empty"])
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
