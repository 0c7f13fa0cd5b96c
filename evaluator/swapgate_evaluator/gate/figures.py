"""The figures beside the verdict: rates, intervals, cost and latency."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil, fsum
from typing import Any

from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.model import Interval, Overall, Side, TemplateResult, Thresholds
from swapgate_evaluator.gate.paired import Pairs, cases_to_settle, largest_drop, largest_gain
from swapgate_evaluator.gate.rule import DEFAULT_LEVEL, SAMPLE_RISK, risk_per_side
from swapgate_evaluator.gate.sampling import total_of
from swapgate_evaluator.gate.tally import (
    Unit,
    by_template,
    exact,
    has_broken,
    is_decided,
    pass_rate,
    read,
    read_decided,
    results_of,
    unit_drop,
    units_of,
)
from swapgate_evaluator.results import CaseResult, ModelInfo, Result, Role


class Figures:
    """Of one run's cases. `templates` has their names and shares of traffic, where known."""

    def __init__(
        self, cases: Sequence[CaseResult], thresholds: Thresholds, templates: Mapping[str, Template]
    ) -> None:
        self._cases, self._thresholds, self._templates = cases, thresholds, templates
        self._groups = by_template(cases)
        self._level = thresholds.confidence or DEFAULT_LEVEL
        self._risk = risk_per_side(self._level)

    def overall(self) -> Overall:
        units = units_of([case for case in self._cases if case.baseline])
        expected, more = _expected(units), None
        if expected.cases:
            needed = cases_to_settle(expected, exact(self._thresholds.max_regression), self._risk)
            more = None if needed is None else needed - expected.cases
        return Overall(**self._comparison(self._cases, units), level=self._level, more_cases=more)

    def templates(
        self, regressed: Sequence[str] = (), also: Iterable[str] = ()
    ) -> list[TemplateResult]:
        """Those that have cases, and `also` these."""
        groups = {name: self._groups.get(name, []) for name in (*self._groups, *also)}
        return [
            TemplateResult(
                **self._comparison(group, units_of([case for case in group if case.baseline])),
                id=template,
                name=known.name if (known := self._templates.get(template)) else template,
                share=known.share if known else None,
                monthly_calls=known.monthly_calls if known else None,
                baseline_pass_rate=estimated_rate(group, "baseline"),
                candidate_pass_rate=estimated_rate(group, "candidate"),
                regressed=template in regressed,
            )
            for template, group in groups.items()
        ]

    def side(self, info: ModelInfo, role: Role) -> Side:
        results = results_of(self._cases, role)
        costs = [result.cost_usd for result in results if result.cost_usd is not None]
        groups = self._groups.items()
        per_call = self._weighted((name, cost_per_call(group, role)) for name, group in groups)
        estimate = estimated_rate(self._cases, role)
        weighted = self._weighted((name, estimated_rate(group, role)) for name, group in groups)
        return Side(
            **info.model_dump(include=set(ModelInfo.model_fields)),
            pass_rate=float(pass_rate(results)),
            estimated_pass_rate=estimate,
            weighted_pass_rate=None if estimate is None else weighted,
            undecided=sum(not result.decided for result in results),
            broken=sum(result.broken for result in results),
            cost_usd=fsum(costs) if costs else None,
            cost_per_call_usd=cost_per_call(self._cases, role) if per_call is None else per_call,
            latency_p50_ms=percentile((result.latency_ms for result in results), 50),
            latency_p95_ms=percentile((result.latency_ms for result in results), 95),
            first_token_p50_ms=percentile((result.first_token_ms for result in results), 50),
        )

    def _comparison(self, cases: Sequence[CaseResult], units: Sequence[Unit]) -> dict[str, Any]:
        fixed = (c.baseline and (c.baseline.verdict, c.candidate.verdict) for c in cases)
        return {
            "cases": len(cases),
            "conversations": len(units) if any(unit.size > 1 for unit in units) else None,
            "broke": sum(map(has_broken, cases)),
            "fixed": sum(verdicts == ("fail", "pass") for verdicts in fixed),
            "undecided": sum(not is_decided(case) for case in cases),
            "interval": interval(units, self._risk),
        }

    def _weighted(self, values: Iterable[tuple[str, float | None]]) -> float | None:
        """The mean of templates' values by their shares of traffic."""
        known = [
            (self._templates[name].share, value)
            for name, value in values
            if value is not None and name in self._templates
        ]
        total = fsum(share for share, _ in known)
        return fsum(share * value for share, value in known) / total if total else None


def interval(units: Sequence[Unit], risk: Fraction) -> Interval | None:
    if not units:
        return None
    worst, best = read(units, favour="baseline"), read(units, favour="candidate")
    if worst != best and any(unit.queue for unit in units):
        totals = range(best.broke - best.fixed, worst.broke - worst.fixed)
        drop_exceeds, seen = total_of(units, unit_drop), read_decided(units)

        def first(*wanted: bool | None) -> Pairs:
            """The units as they would be at the first limit for which the sample says `wanted`."""
            found = bisect_left(totals, True, key=lambda n: drop_exceeds(n, SAMPLE_RISK) in wanted)
            net = totals.start + found
            fixed = max(seen.fixed, seen.broke - net)
            return Pairs(len(units), fixed + net, fixed)

        worst, best = first(False), first(False, None)
    return Interval(low=0 - largest_drop(worst, risk), high=largest_gain(best, risk))


def _expected(units: Sequence[Unit]) -> Pairs:
    """The decided units, with each queue's sample standing for the whole of that queue."""
    cases = broke = fixed = 0.0
    for queue in {unit.queue for unit in units}:
        lot = [unit for unit in units if unit.queue == queue]
        if (seen := read_decided(lot)).cases:
            scale = len(lot) / seen.cases if queue else 1
            cases += seen.cases * scale
            broke += seen.broke * scale
            fixed += seen.fixed * scale
    return Pairs(round(cases), int(broke + 1e-9), int(fixed + 1e-9))


def estimated_rate(cases: Sequence[CaseResult], role: Role) -> float | None:
    """The pass rate of the decided cases, where a queue's sample stands for all of the queue."""
    lots: defaultdict[str | None, list[CaseResult]] = defaultdict(list)
    for case in cases:
        lots[case.queue].append(case)
    passed = total = 0.0
    for queue, lot in lots.items():
        # A pair with one broken answer is decided before its turn, so it is no fair sample.
        sample = [case for case in lot if is_decided(case)] if queue else lot
        decided = [result for result in results_of(sample, role) if result.decided]
        if queue and not decided:
            return None
        size = len(lot) if queue else len(decided)
        passed += float(pass_rate(decided) * size)
        total += size
    return passed / total if total else None


def cost_per_call(cases: Sequence[CaseResult], role: Role) -> float | None:
    """For each recorded call, over the cases that both models answered at a known price."""
    priced = [case for case in cases if _is_priced(case.baseline) and _is_priced(case.candidate)]
    costs = [result.cost_usd or 0 for result in results_of(priced, role)]
    return fsum(costs) / sum(case.recorded_calls for case in priced) if costs else None


def _is_priced(result: Result | None) -> bool:
    if result is None:
        return True
    return result.cost_usd is not None and (result.answered or result.status == "success")


def percentile(values: Iterable[float | None], percent: int) -> float | None:
    ordered = sorted(value for value in values if value is not None)
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None
