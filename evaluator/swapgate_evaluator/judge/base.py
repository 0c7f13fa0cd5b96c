"""What a judge is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.catalog.task import TURN_LIMIT, Task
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
    """The receipt's entry for one reply. Only an answer with something in it reaches the judge."""
    answer = reply.answer
    status = TURN_LIMIT if answer and answer.finish_reason == TURN_LIMIT else reply.status
    if isinstance(case, Task) and (overrun := case.overran(status)):
        ruling = Ruling("fail", 0, [overrun, *filter(None, [reply.error])])
    elif answer is None:
        return Result(
            verdict="error" if reply.made else "unscored",
            status=status,
            reasons=[reply.error or "no answer"],
            cost_usd=reply.cost_usd,
        )
    # An agent's tool calls are its working, while a recorded case's can be the answer itself.
    elif answer.output.strip() or (answer.tool_calls and not isinstance(case, Task)):
        ruling = await judge.rule(case, answer, session)
    else:
        ruling = Ruling("fail", 0, ["is empty"])
    return Result(
        verdict=ruling.verdict,
        status=status,
        score=ruling.score,
        probability=ruling.probability,
        reasons=list(ruling.reasons),
        output=answer.output if answer else None,
        tool_calls=answer.tool_calls if answer else [],
        latency_ms=reply.latency_ms,
        cost_usd=reply.cost_usd,
    )
