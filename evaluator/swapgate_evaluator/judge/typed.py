"""Pass, fail or needs-review, with the probability that the answer is acceptable."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

from swapgate_core.config import Config
from swapgate_core.config.judge import JudgeConfig
from swapgate_evaluator.case import Answer, Case, Suite
from swapgate_evaluator.checks import find_faults
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.judge.grader import named_model
from swapgate_evaluator.judge.llm import LlmJudge
from swapgate_evaluator.replay import Session


class Backend(ABC):
    """Estimates how likely a well-formed answer is to be acceptable."""

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        return cls()

    @abstractmethod
    async def probability(self, case: Case, answer: Answer, session: Session) -> float:
        """From 0 to 1."""


class ChecksBackend(Backend):
    """Orders answers by the checks that hold. The figures are a convention, not calibrated."""

    async def probability(self, case: Case, answer: Answer, session: Session) -> float:
        if not case.checks:
            return 0.5
        failed = len(find_faults(case, answer)) / len(case.checks)
        # The recording may be the one that is wrong, so no difference of value is near certain.
        return 0.75 - failed / 2 if failed else 0.95


class TypedJudge(Judge):
    name = "typed"
    decides_tasks_alone = True

    def __init__(self, settings: JudgeConfig, backend: Backend, second: LlmJudge | None) -> None:
        self._settings, self._backend, self._second = settings, backend, second
        if second:
            self.model, self.grader = second.model, second.grader

    @classmethod
    def create(cls, config: Config, suite: Suite) -> Self:
        backend = _backend_named(config.judge.backend).create(config, suite)
        second = LlmJudge.create(config, suite) if named_model(config) else None
        return cls(config.judge, backend, second)

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        faults = find_faults(case, answer)
        reasons = [fault.reason for fault in faults]
        if any(fault.broken for fault in faults):
            return Ruling("fail", 0, reasons, probability=0)
        try:
            chance = await self._backend.probability(case, answer, session)
            ruling = Ruling("needs-review", chance, reasons, probability=chance)
        except Exception as error:
            return Ruling.crashed(self._settings.backend, error)
        if chance >= self._settings.pass_at:
            return replace(ruling, verdict="pass")
        if chance <= self._settings.fail_at:
            return replace(ruling, verdict="fail")
        if self._second is None:
            return ruling
        second = await self._second.rule(case, answer, session)
        return replace(second, reasons=[*reasons, *second.reasons], probability=chance)


def _backend_named(name: str) -> type[Backend]:
    if name == "checks":
        return ChecksBackend
    from swapgate_evaluator.judge.plugins import load_plugin

    return load_plugin("swapgate.typed_backends", name, Backend, ["checks"])  # type: ignore[type-abstract]
