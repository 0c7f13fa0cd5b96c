"""Counting outcomes, with the undecided calls taken both ways."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from swapgate_evaluator.gate.paired import Pairs
from swapgate_evaluator.receipt.model import CaseResult, Result, Role


class Reading(NamedTuple):
    """The cases as they would be if every undecided call had gone one way."""

    pairs: Pairs
    passed: int  # by the candidate
    must_pass_broke: int


def read(cases: Sequence[CaseResult], *, favour: Role) -> Reading:
    """Count as if the undecided calls of the favoured model passed, and the other's failed."""
    broke = fixed = passed = must_pass_broke = 0
    for case in cases:
        before = _passes(case.baseline, favour == "baseline")
        after = _passes(case.candidate, favour == "candidate")
        passed += after
        fixed += after and not before
        if before and not after:
            broke += 1
            must_pass_broke += case.must_pass
    return Reading(Pairs(len(cases), broke, fixed), passed, must_pass_broke)


def _passes(result: Result | None, undecided: bool) -> bool:
    return result.verdict == "pass" if result and result.decided else undecided


def is_decided(case: CaseResult) -> bool:
    return case.candidate.decided and (case.baseline is None or case.baseline.decided)


def has_broken(case: CaseResult) -> bool:
    return _passes(case.baseline, False) and case.candidate.verdict == "fail"


def results_of(cases: Sequence[CaseResult], side: Role) -> list[Result]:
    results = (case.baseline if side == "baseline" else case.candidate for case in cases)
    return [result for result in results if result]


def pass_rate(results: Sequence[Result]) -> Fraction:
    return Fraction(sum(result.verdict == "pass" for result in results), len(results) or 1)


def by_template(cases: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.template].append(case)
    return dict(groups)


def exact(number: float) -> Fraction:
    """The decimal that was written, not the double nearest to it."""
    return Fraction(str(number))
