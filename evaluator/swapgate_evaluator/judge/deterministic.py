"""The judge that calls nothing."""

from __future__ import annotations

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import find_faults
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.replay import Session


class DeterministicJudge(Judge):
    """On a task, every check must pass, and the score is the fraction that did.

    Recorded cases are decided in pairs instead, as `auto` decides them with no model.
    """

    name = "deterministic"
    decides_tasks_alone = True

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        if not case.checks:
            return Ruling("unscored", reasons=["the case has no checks"])
        faults = find_faults(case, answer)
        passed = 1 - len(faults) / len(case.checks)
        return Ruling("fail" if faults else "pass", passed, [fault.reason for fault in faults])
