"""Regressions of single tasks against a saved baseline, which decide an `eval`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import isfinite

from swapgate_evaluator.gate.model import Decision, Thresholds
from swapgate_evaluator.gate.tally import exact
from swapgate_evaluator.gate.words import counted, listed, percent
from swapgate_evaluator.results import CaseResult, Result

SCORE_DROP = Fraction(15, 100)
_STORAGE_ERROR = Fraction(1, 10**12)  # a score such as 2/3 is stored to 16 digits


def decide_tasks(cases: Sequence[CaseResult], thresholds: Thresholds, version: int) -> Decision:
    if not cases:
        return Decision("inconclusive", ["There are no cases."])
    reasons = []
    if regressed := regressed_tasks(cases):
        which = listed([case.id for case in regressed])
        reasons.append(f"{counted(len(regressed), 'task')} regressed: {which}.")
    unfailed = sum(case.candidate.verdict != "fail" for case in cases)
    if version > 1 and unfailed < exact(thresholds.fail_under) * len(cases):
        reasons.append(f"The pass rate is below {percent(thresholds.fail_under)}.")
    if reasons:
        return Decision("fail", reasons)
    if undecided := [case.id for case in cases if not case.candidate.decided]:
        reason = f"No pass or fail for {counted(len(undecided), 'task')}: {listed(undecided)}."
        return Decision("inconclusive", [reason])
    if any(case.baseline for case in cases):
        return Decision("pass", ["No task regressed."])
    return Decision("pass", ["Every task was scored. None was compared with a baseline."])


def regressed_tasks(cases: Sequence[CaseResult]) -> list[CaseResult]:
    """The tasks that stopped passing, or whose score fell by 0.15 or more."""
    return [case for case in cases if case.baseline and _regressed(case.baseline, case.candidate)]


def _regressed(before: Result, after: Result) -> bool:
    if (before.verdict, after.verdict) == ("pass", "fail"):
        return True
    if {before.verdict, after.verdict} & {"error", "unscored"}:
        return False
    old, new = before.score, after.score
    if old is None or new is None or not (isfinite(old) and isfinite(new)):
        return False
    return exact(old) - exact(new) >= SCORE_DROP - _STORAGE_ERROR


def is_flaky(case: CaseResult) -> bool:
    """Whether the same task has both passed and failed in this run."""
    return {"pass", "fail"} <= {result.verdict for result in (case.candidate, *case.repeats)}
