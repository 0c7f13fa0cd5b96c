"""The judge that asks a model for PASS or FAIL."""

from __future__ import annotations

from typing import Self

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.judge.grader import Grader, named_model
from swapgate_evaluator.judge.verdicts import PASS_OR_FAIL
from swapgate_evaluator.replay import Session


class LlmJudge(Judge):
    name = "llm"
    grader: Grader

    def __init__(self, grader: Grader) -> None:
        self.grader, self.model = grader, grader.model

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        if (model := named_model(config)) is None:
            raise UsageError("The llm judge needs a model", "Name one with --judge-model.")
        return cls(Grader(config, model, PASS_OR_FAIL))

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        return await self.grader.rule(case, answer, session)
