"""The rule, in exact arithmetic: a candidate exactly at a threshold passes.

Each condition is read with the undecided calls taken both ways. Where the readings differ, a
random sample of those calls may settle it. `sdk/src/gate.ts` holds the same rule, and
docs/gate.md states it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor

from swapgate_core.escape import one_line
from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.model import Decision, Thresholds
from swapgate_evaluator.gate.paired import Pairs, dropped_less, dropped_more
from swapgate_evaluator.gate.sampling import Measure, exceeds
from swapgate_evaluator.gate.tally import (
    Passes,
    Span,
    Tally,
    Unit,
    case_drop,
    exact,
    has_broken,
    is_decided,
    misses,
    read,
    read_decided,
    results_of,
    unit_drop,
    units_by_template,
    units_of,
)
from swapgate_evaluator.gate.words import counted, listed, percent, points
from swapgate_evaluator.results import CaseResult, Role

DEFAULT_LEVEL = 0.95
SAMPLE_RISK = 0.05  # that a sample says other than all of its queue would
TEMPLATE_RISK = Fraction(5, 100)  # of blaming any template wrongly, however many there are
_ENOUGH_TO_MATTER = 5  # cases of a template of which the candidate passes none
_WEIGHT_SCALE = 1e9

Finding = tuple[bool | None, str]
"""Whether a condition holds, None if that is undecided, and what it means if it does."""


def risk_per_side(level: float) -> Fraction:
    return (1 - exact(level)) / 2


class Gate:
    """One candidate against the baseline. A receipt is decided by the rule of its `version`."""

    def __init__(
        self,
        cases: Sequence[CaseResult] | Tally,
        thresholds: Thresholds,
        templates: Mapping[str, Template] | None = None,
        version: int = 2,
    ) -> None:
        self._cases = cases.cases if isinstance(cases, Tally) else cases
        self._thresholds, self._version = thresholds, version
        self._templates = templates or {}
        self._margin = exact(thresholds.max_regression)
        self._units = cases.units if isinstance(cases, Tally) else units_of(cases)
        self._groups = units_by_template(self._units)

    def decide(self) -> Decision:
        if not self._cases:
            return Decision("inconclusive", ["There are no cases."])
        findings = list(self._failures())
        if reasons := [reason for holds, reason in findings if holds]:
            return Decision("fail", reasons)
        if doubt := next(self._doubts(any(holds is None for holds, _ in findings)), None):
            return Decision("inconclusive", [doubt])
        reasons = ["The candidate is within both thresholds."]
        floor_ = self._thresholds.fail_under
        if sum(u.passes.baseline.most for u in self._units) < exact(floor_) * len(self._cases):
            reasons.append(
                f"The baseline passes under {percent(floor_)} of the cases, so it is "
                "easy to match. Check that it is the model in production."
            )
        return Decision("pass", reasons)

    def regressed_templates(self) -> list[str]:
        """Those shown to have dropped by more than the margin (Bonferroni's correction)."""
        risk = TEMPLATE_RISK / len(self._groups or [0])
        return [name for name, group in self._groups.items() if self._dropped(group, risk)]

    def _failures(self) -> Iterator[Finding]:
        units, total = self._units, len(self._cases)
        floor_, margin = self._thresholds.fail_under, points(self._thresholds.max_regression)
        yield (
            exceeds(units, misses, floor((1 - exact(floor_)) * total), SAMPLE_RISK),
            f"The candidate's pass rate is below {percent(floor_)}.",
        )
        dropped = self._beyond_margin(units, case_drop, total)
        yield dropped, f"The candidate's pass rate is more than {margin} below the baseline's."
        if len(units) < total:
            yield (
                self._beyond_margin(units, unit_drop, len(units)),
                f"The candidate completes more than {margin} fewer whole conversations.",
            )
        if self._version > 1 and not dropped:
            yield self._weighted_drop(), f"Weighted by traffic, the drop is more than {margin}."
        yield self._more_broken()
        yield self._must_pass()
        if len(self._groups) > 1 or dropped:
            shown = self.regressed_templates()
            which = f"{counted(len(shown), 'template')} dropped by more than {margin}"
            yield bool(shown), f"{which}: {self._named(shown)}."

    def _doubts(self, undecided: bool) -> Iterator[str]:
        """Why a run that has not failed cannot pass either."""
        waiting = counted(sum(not is_decided(case) for case in self._cases), "undecided case")
        could_change = f"{waiting} could change the verdict."
        side: Role
        for side in ("candidate", "baseline"):
            results = results_of(self._cases, side)
            if not any(result.decided for result in results):
                answered = any(result.verdict == "needs-review" for result in results)
                yield could_change if answered else f"No answer of the {side} was scored."
        if undecided:
            audited = any(unit.reviewed and unit.queue == "judge" for unit in self._units)
            yield "The review so far casts doubt on the judge." if audited else could_change
        if len(self._groups) > 1:
            yield from self._template_doubts(could_change)
        if self._version > 1:
            if not any(unit.passes.baseline.least for unit in self._units):
                yield "The baseline passed no case, so there is nothing to compare with."
            if dead := [name for name, group in self._groups.items() if self._is_dead(name, group)]:
                units = [unit for name in dead for unit in self._groups[name]]
                if any(unit.passes.candidate.most for unit in units):
                    yield f"No case of {self._named(dead)} is known to pass. {could_change}"
                both = not any(unit.passes.baseline.most for unit in units)
                who = "Both models fail" if both else "The candidate fails"
                yield f"{who} every case of {self._named(dead)}, so nothing shows that it works."
        if level := self._thresholds.confidence:
            worst = read(self._units, favour="baseline")
            if not dropped_less(worst, self._margin, risk_per_side(level)):
                margin = points(self._thresholds.max_regression)
                yield (
                    f"At {percent(level)} confidence, a drop of more than {margin} cannot be "
                    "ruled out."
                )

    def _template_doubts(self, could_change: str) -> Iterator[str]:
        risk = TEMPLATE_RISK / len(self._groups)
        if self._version > 1:  # not enough to blame a template, but too much to pass it
            risk = risk_per_side(DEFAULT_LEVEL)
        found = {name: self._dropped(group, risk) for name, group in self._groups.items()}
        if likely := [name for name, holds in found.items() if holds]:
            margin = points(self._thresholds.max_regression)
            yield f"The whole interval of {self._named(likely)} lies beyond a drop of {margin}."
        if None in found.values():
            yield could_change

    def _beyond_margin(self, units: Sequence[Unit], measure: Measure, whole: int) -> bool | None:
        return exceeds(units, measure, floor(self._margin * whole), SAMPLE_RISK)

    def _weighted_drop(self) -> bool | None:
        if len(self._groups) < 2:
            return False
        sizes = {name: sum(unit.size for unit in group) for name, group in self._groups.items()}
        weights = {name: floor(self._share(name) * _WEIGHT_SCALE / n) for name, n in sizes.items()}

        def weighted(unit: Unit, passes: Passes) -> Span:
            least, most = case_drop(unit, passes)
            return Span(least * weights[unit.template], most * weights[unit.template])

        whole = sum(weights[name] * size for name, size in sizes.items())
        return self._beyond_margin(self._units, weighted, whole)

    def _more_broken(self) -> Finding:
        """Broken answers fail a candidate by themselves, however many others are undecided."""
        more = sum(
            case.candidate.broken - case.baseline.broken
            for case in self._cases
            if case.baseline and case.baseline.status == "success"
        )
        reason = f"The candidate gave {counted(more, 'more broken answer')} than the baseline."
        return more > self._margin * len(self._cases), reason

    def _must_pass(self) -> Finding:
        marked = [case for case in self._cases if case.must_pass]
        if broke := sum(map(has_broken, marked)):
            return True, f"{counted(broke, 'must-pass case')} regressed."
        safe = all(
            case.candidate.verdict == "pass" or (case.baseline and case.baseline.verdict == "fail")
            for case in marked
        )
        return False if safe else None, ""

    def _dropped(self, units: Sequence[Unit], risk: Fraction) -> bool | None:
        """Whether the paired test shows a drop beyond the margin."""

        def shown(pairs: Pairs) -> bool:
            return pairs.drop > self._margin and dropped_more(pairs, self._margin, risk)

        if not shown(read(units, favour="baseline")):
            return False
        if shown(read(units, favour="candidate")):
            return True
        if not any(unit.queue for unit in units):
            return None
        fixed = read_decided(units).fixed
        counts = range(len(units) - fixed + 1)
        needed = bisect_left(counts, True, key=lambda n: shown(Pairs(len(units), n, fixed)))
        return exceeds(units, unit_drop, needed - fixed - 1, risk.numerator / risk.denominator)

    def _is_dead(self, name: str, units: Sequence[Unit]) -> bool:
        if any(unit.passes.candidate.least for unit in units):
            return False
        size = sum(unit.size for unit in units)
        return size >= _ENOUGH_TO_MATTER or exact(self._share(name)) > self._margin

    def _share(self, name: str) -> float:
        return self._templates[name].share if name in self._templates else 0

    def _named(self, keys: Sequence[str]) -> str:
        names = (self._templates[key].name if key in self._templates else key for key in keys)
        return listed([f'"{one_line(name, 48)}"' for name in names])
