"""The judge that calls nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.checks import Fault, find_faults
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.replay import Session

NO_CHECKS = Ruling("unscored", reasons=["the case has nothing to check"])


class Findings(NamedTuple):
    """What a case's claims say of an answer. A task's keywords and length are claims too."""

    faults: Sequence[Fault]
    claims: int

    @classmethod
    def of(cls, case: Case, answer: Answer) -> Findings:
        faults, claims = find_faults(case, answer), len(case.checks)
        if isinstance(case, Task):
            claims += len(case.keywords) + bool(case.min_output_length)
            missing = case.missing_keywords(answer)
            faults += [Fault(f"lacks the keyword {word}", broken=False) for word in missing]
            if shortfall := case.shortfall(answer):
                faults.append(Fault(shortfall, broken=True))
        return cls(faults, claims)

    @property
    def share_held(self) -> float:
        return max(self.claims - len(self.faults), 0) / self.claims

    @property
    def reasons(self) -> list[str]:
        return [fault.reason for fault in self.faults]


class DeterministicJudge(Judge):
    """Every check must pass. The score is the fraction that did."""

    name = "deterministic"

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        found = Findings.of(case, answer)
        if not found.claims:
            return NO_CHECKS
        return Ruling("fail" if found.faults else "pass", found.share_held, found.reasons)
