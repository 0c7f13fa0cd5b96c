"""What a judge is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, get_args

from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.catalog.task import TURN_LIMIT, Task
from swapgate_evaluator.replay import Model, Reply, Session
from swapgate_evaluator.results import Result

if TYPE_CHECKING:
    from swapgate_evaluator.judge.grader import Grader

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
    grader: Grader | None = None
    decides_tasks_alone = False  # if not, a task that fails a check never reaches it

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        """Called once, before anything is spent. Raise UsageError for a bad setting."""
        return cls()

    @abstractmethod
    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        """Judge an answer without knowing who gave it. Model calls go through `session`."""


def without_answer(case: Case, reply: Reply) -> Ruling | None:
    """The ruling on a reply that has nothing to put before a judge, and None on any other."""
    if isinstance(case, Task) and (overrun := case.overran(_status(reply))):
        return Ruling("fail", 0, [overrun, *filter(None, [reply.error])])
    if (answer := reply.answer) is None:
        return Ruling("unscored", reasons=[reply.error or "no answer"])
    # An agent's tool calls are its working, while a recorded case's can be the answer itself.
    if answer.output.strip() or (answer.tool_calls and not _is_agent(case)):
        return None
    return Ruling("fail", 0, ["is empty"])


def result_of(reply: Reply, ruling: Ruling) -> Result:
    """The receipt's entry for one reply."""
    answer = reply.answer
    failed_call = answer is None and reply.made and ruling.verdict == "unscored"
    return Result(
        verdict="error" if failed_call else ruling.verdict,
        status=_status(reply),
        score=ruling.score,
        probability=ruling.probability,
        reasons=list(ruling.reasons),
        output=answer.output if answer else None,
        tool_calls=answer.tool_calls if answer else [],
        latency_ms=None if answer is None and ruling.verdict == "unscored" else reply.latency_ms,
        first_token_ms=reply.first_token_ms,
        cost_usd=reply.cost_usd,
    )


def _status(reply: Reply) -> str:
    return TURN_LIMIT if reply.answer and reply.answer.finish_reason == TURN_LIMIT else reply.status


def _is_agent(case: Case) -> bool:
    return isinstance(case, Task) and not case.request.tools
