"""Keywords, length, hard checks and an optional judge model, in exact arithmetic."""

from __future__ import annotations

from fractions import Fraction
from typing import Self

from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.checks import find_faults
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.judge.grader import Grader
from swapgate_evaluator.judge.verdicts import ZERO_TO_ONE
from swapgate_evaluator.replay import Session

KEYWORD_WEIGHT = Fraction(55, 100)
JUDGE_WEIGHT = Fraction(45, 100)
PASS_MARK = Fraction(1, 2)

_NOTHING_TO_SCORE_BY = "has nothing to score it by: give it keywords or checks, or a --judge-model"


class CombinedJudge(Judge):
    name = "combined"

    def __init__(self, grader: Grader | None = None) -> None:
        self._grader, self.model = grader, grader.model if grader else None

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        return cls(Grader(config, config.judge.model, ZERO_TO_ONE) if config.judge.model else None)

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        task = case if isinstance(case, Task) else Task(**vars(case))
        vetoes = [fault.reason for fault in find_faults(case, answer)]
        if shortfall := task.shortfall(answer):
            vetoes.append(shortfall)
        reasons = list(vetoes)
        parts: list[tuple[Fraction, Fraction]] = []  # weight and score

        if task.keywords:
            missing = task.missing_keywords(answer)
            parts.append((KEYWORD_WEIGHT, 1 - Fraction(len(missing), len(task.keywords))))
            if missing:
                reasons.append(f"lacks the keywords {', '.join(missing)}")
        if self._grader:
            mark, reason = await self._grader.grade(case, answer, session)
            reasons.append(reason)
            if mark is None:
                return Ruling("fail" if vetoes else "unscored", reasons=reasons)
            parts.append((JUDGE_WEIGHT, mark))
        if not parts:
            return _by_vetoes_alone(task, vetoes)

        # A part that is absent gives its weight to the other: it is never a free full mark.
        combined = sum(w * score for w, score in parts) / sum(w for w, _ in parts)
        passed = combined >= PASS_MARK and not vetoes
        return Ruling("pass" if passed else "fail", float(combined), reasons)


def _by_vetoes_alone(task: Task, vetoes: list[str]) -> Ruling:
    if vetoes:
        return Ruling("fail", 0, vetoes)
    if task.checks or task.min_output_length:
        return Ruling("pass", 1, ["scored by its length and hard checks alone"])
    return Ruling("unscored", reasons=[_NOTHING_TO_SCORE_BY])
