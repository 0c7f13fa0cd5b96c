"""Keywords, length, hard checks and an optional judge model, in exact arithmetic."""

from __future__ import annotations

from fractions import Fraction
from typing import Self

from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.catalog.task import Keyword
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.judge.grader import Grader, named_model
from swapgate_evaluator.judge.verdicts import ZERO_TO_ONE
from swapgate_evaluator.replay import Session

KEYWORD_WEIGHT = Fraction(55, 100)
JUDGE_WEIGHT = Fraction(45, 100)
PASS_MARK = Fraction(1, 2)

_NOTHING_TO_SCORE_BY = "has nothing to score it by: give it keywords or checks, or a --judge-model"


class CombinedJudge(Judge):
    name = "combined"
    decides_tasks_alone = True

    def __init__(self, grader: Grader | None = None) -> None:
        self.grader, self.model = grader, grader.model if grader else None

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        model = named_model(config)
        return cls(Grader(config, model, ZERO_TO_ONE) if model else None)

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        keywords = [check for check in case.checks if isinstance(check, Keyword)]
        hard = (check for check in case.checks if not isinstance(check, Keyword))
        vetoes = [fault.reason for check in hard if (fault := check.fault(answer, case))]
        reasons = list(vetoes)
        parts: list[tuple[Fraction, Fraction]] = []  # weight and score

        if keywords:
            missing = [keyword.word for keyword in keywords if keyword.fault(answer, case)]
            parts.append((KEYWORD_WEIGHT, 1 - Fraction(len(missing), len(keywords))))
            if missing:
                reasons.append(f"lacks the keywords {', '.join(missing)}")
        if self.grader:
            mark, reason = await self.grader.grade(case, answer, session)
            if mark is None:
                return Ruling("fail" if vetoes else "unscored", reasons=[*vetoes, reason])
            reasons.append(reason)
            parts.append((JUDGE_WEIGHT, mark))
        if not parts:
            return _by_vetoes_alone(case, vetoes)

        # A part that is absent gives its weight to the other: it is never a free full mark.
        combined = sum(w * score for w, score in parts) / sum(w for w, _ in parts)
        passed = combined >= PASS_MARK and not vetoes
        return Ruling("pass" if passed else "fail", float(combined), reasons)


def _by_vetoes_alone(case: Case, vetoes: list[str]) -> Ruling:
    if vetoes:
        return Ruling("fail", 0, vetoes)
    if case.checks:
        return Ruling("pass", 1, ["scored by its length and hard checks alone"])
    return Ruling("unscored", reasons=[_NOTHING_TO_SCORE_BY])
