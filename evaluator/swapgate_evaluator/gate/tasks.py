"""Regressions of single tasks against a saved baseline, which decide an `eval`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import isfinite

from swapgate_evaluator.gate.tally import exact
from swapgate_evaluator.receipt.model import CaseResult, Result

SCORE_DROP = Fraction(15, 100)
_STORAGE_ERROR = Fraction(1, 10**12)  # a score such as 2/3 is stored to 16 digits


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
