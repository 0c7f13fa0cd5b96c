"""The rule, in exact arithmetic: a candidate exactly at a threshold passes."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from swapgate_evaluator.gate.tasks import regressed_tasks
from swapgate_evaluator.receipt.model import CaseResult, Kind, Result, Thresholds, Verdict


class Decision(NamedTuple):
    verdict: Verdict
    reasons: list[str]


def pass_rate(results: Sequence[Result]) -> Fraction:
    return Fraction(sum(result.verdict == "pass" for result in results), len(results) or 1)


def decide(cases: Sequence[CaseResult], thresholds: Thresholds, kind: Kind = "compare") -> Decision:
    """Pass or fail only if that holds however the undecided calls would have turned out."""
    if not cases:
        return Decision("inconclusive", ["There are no cases."])
    if kind == "eval":
        if regressed := regressed_tasks(cases):
            return Decision("fail", [f"{len(regressed)} tasks regressed."])
        if any(case.candidate.verdict not in ("pass", "fail") for case in cases):
            return Decision("inconclusive", ["Some tasks were not run or not scored."])
        return Decision("pass", ["No task regressed."])
    baseline_low, baseline_high = _bounds([case.baseline for case in cases if case.baseline])
    candidate_low, candidate_high = _bounds([case.candidate for case in cases])
    if certain := _breaches(baseline_low, candidate_high, thresholds):
        return Decision("fail", certain)
    if _breaches(baseline_high, candidate_low, thresholds) or candidate_low == 0 < candidate_high:
        return Decision("inconclusive", ["Calls that were not made or scored could decide it."])
    return Decision("pass", ["The candidate is within both thresholds."])


def _bounds(results: Sequence[Result]) -> tuple[Fraction, Fraction]:
    failed = sum(result.verdict == "fail" for result in results)
    return pass_rate(results), 1 - Fraction(failed, len(results))


def _breaches(baseline: Fraction, candidate: Fraction, thresholds: Thresholds) -> list[str]:
    reasons = []
    if candidate < Fraction(str(thresholds.fail_under)):
        reasons.append(f"The candidate's pass rate is below {thresholds.fail_under:.1%}.")
    if baseline - candidate > Fraction(str(thresholds.max_regression)):
        reasons.append(f"It is more than {thresholds.max_regression:.1%} below the baseline's.")
    return reasons
