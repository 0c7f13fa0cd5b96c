"""The rule, in exact arithmetic: a candidate exactly at a threshold passes.

Every condition only gets easier as the candidate passes more and the baseline less. So the two
extreme readings of the undecided calls show exactly whether those calls could change the verdict.
`sdk/src/gate.ts` holds the same rule, and docs/gate.md states it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from swapgate_core.escape import one_line
from swapgate_evaluator.gate.paired import dropped_less, dropped_more
from swapgate_evaluator.gate.tally import (
    by_template,
    exact,
    is_decided,
    pass_rate,
    read,
    results_of,
)
from swapgate_evaluator.gate.tasks import regressed_tasks
from swapgate_evaluator.gate.words import counted, listed, percent, points
from swapgate_evaluator.receipt.model import CaseResult, Kind, Role, Thresholds, Verdict

DEFAULT_LEVEL = 0.95
TEMPLATE_RISK = Fraction(5, 100)  # of blaming any template wrongly, however many there are


class Decision(NamedTuple):
    verdict: Verdict
    reasons: list[str]


def decide(
    cases: Sequence[CaseResult],
    thresholds: Thresholds,
    kind: Kind = "compare",
    names: Mapping[str, str] | None = None,
) -> Decision:
    """The verdict and why. `names` gives templates the names by which the reasons call them."""
    if not cases:
        return Decision("inconclusive", ["There are no cases."])
    if kind == "eval":
        return _against_saved(cases)
    if breaches := _breaches(cases, thresholds, "candidate", names or {}):
        return Decision("fail", breaches)
    if doubt := _doubt(cases, thresholds):
        return Decision("inconclusive", [doubt])
    reasons = ["The candidate is within both thresholds."]
    if pass_rate(results_of(cases, "baseline")) < exact(thresholds.fail_under):
        reasons.append(
            f"The baseline passes under {percent(thresholds.fail_under)} of the cases, so it is "
            "easy to match. Check that it is the model in production."
        )
    return Decision("pass", reasons)


def risk_per_side(level: float) -> Fraction:
    return (1 - exact(level)) / 2


def regressed_templates(
    cases: Sequence[CaseResult], thresholds: Thresholds, favour: Role = "candidate"
) -> list[str]:
    """The templates shown to have dropped by more than the margin (Bonferroni's correction)."""
    groups, margin = by_template(cases), exact(thresholds.max_regression)
    tallies = {name: read(group, favour=favour).pairs for name, group in groups.items()}
    shown = {
        pairs
        for pairs in set(tallies.values())
        if pairs.drop > margin and dropped_more(pairs, margin, TEMPLATE_RISK / len(groups))
    }
    return [name for name, pairs in tallies.items() if pairs in shown]


def _breaches(
    cases: Sequence[CaseResult], thresholds: Thresholds, favour: Role, names: Mapping[str, str]
) -> list[str]:
    pairs, passed, must_pass_broke = read(cases, favour=favour)
    reasons = []
    if Fraction(passed, len(cases)) < exact(thresholds.fail_under):
        reasons.append(f"The candidate's pass rate is below {percent(thresholds.fail_under)}.")
    margin = points(thresholds.max_regression)
    if pairs.drop > exact(thresholds.max_regression):
        reasons.append(f"The candidate's pass rate is more than {margin} below the baseline's.")
    if must_pass_broke:
        reasons.append(f"{counted(must_pass_broke, 'must-pass case')} regressed.")
    if shown := regressed_templates(cases, thresholds, favour):
        which = listed([f'"{one_line(names.get(key, key), 48)}"' for key in shown])
        reasons.append(f"{counted(len(shown), 'template')} dropped by more than {margin}: {which}.")
    return reasons


def _doubt(cases: Sequence[CaseResult], thresholds: Thresholds) -> str | None:
    """Why a run that has not failed cannot pass either."""
    for side in ("candidate", "baseline"):
        if not any(result.decided for result in results_of(cases, side)):
            return f"No answer of the {side} was scored as pass or fail."
    if _breaches(cases, thresholds, "baseline", {}):
        undecided = counted(sum(not is_decided(case) for case in cases), "undecided case")
        return f"{undecided} could change the verdict."
    if level := thresholds.confidence:
        margin, risk = exact(thresholds.max_regression), risk_per_side(level)
        if not dropped_less(read(cases, favour="baseline").pairs, margin, risk):
            return (
                f"At {percent(level)} confidence, a drop of more than "
                f"{points(thresholds.max_regression)} cannot be ruled out."
            )
    return None


def _against_saved(cases: Sequence[CaseResult]) -> Decision:
    if regressed := regressed_tasks(cases):
        which = listed([case.id for case in regressed])
        return Decision("fail", [f"{counted(len(regressed), 'task')} regressed: {which}."])
    if undecided := [case.id for case in cases if not case.candidate.decided]:
        reason = f"No pass or fail for {counted(len(undecided), 'task')}: {listed(undecided)}."
        return Decision("inconclusive", [reason])
    if any(case.baseline for case in cases):
        return Decision("pass", ["No task regressed."])
    return Decision("pass", ["Every task was scored. None was compared with a baseline."])
