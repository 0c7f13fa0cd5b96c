"""The figures beside the verdict: rates, intervals, cost and latency."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil, fsum
from typing import Any

from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.paired import Pairs, cases_to_settle, largest_drop, largest_gain
from swapgate_evaluator.gate.rule import DEFAULT_LEVEL, regressed_templates, risk_per_side
from swapgate_evaluator.gate.tally import (
    by_template,
    exact,
    is_decided,
    pass_rate,
    read,
    results_of,
)
from swapgate_evaluator.receipt.model import (
    CaseResult,
    Interval,
    Kind,
    ModelInfo,
    Overall,
    Result,
    Role,
    Side,
    TemplateResult,
    Thresholds,
)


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
        decided, more = _decided_pairs(self._cases), None
        if decided.cases:
            needed = cases_to_settle(decided, exact(self._thresholds.max_regression), self._risk)
            more = None if needed is None else needed - decided.cases
        return Overall(**_comparison(self._cases, self._risk), level=self._level, more_cases=more)

    def templates(self, kind: Kind) -> list[TemplateResult]:
        tested = self._cases if kind == "compare" else []
        regressed = set(regressed_templates(tested, self._thresholds))
        return [
            TemplateResult(
                **_comparison(group, self._risk),
                id=template,
                name=self._templates[template].name if template in self._templates else template,
                share=self._share(template),
                baseline_pass_rate=_rate(group, "baseline"),
                candidate_pass_rate=_rate(group, "candidate") or 0,
                regressed=template in regressed,
            )
            for template, group in self._groups.items()
        ]

    def side(self, info: ModelInfo, role: Role) -> Side:
        results = results_of(self._cases, role)
        costs = [result.cost_usd for result in results if result.cost_usd is not None]
        latencies = sorted(r.latency_ms for r in results if r.latency_ms is not None)
        groups = self._groups.items()
        per_call = self._weighted((name, _mean_cost(group, role)) for name, group in groups)
        return Side(
            **info.model_dump(include=set(ModelInfo.model_fields)),
            pass_rate=float(pass_rate(results)),
            weighted_pass_rate=self._weighted((name, _rate(group, role)) for name, group in groups),
            undecided=sum(not result.decided for result in results),
            cost_usd=fsum(costs) if costs else None,
            cost_per_call_usd=_mean_cost(self._cases, role) if per_call is None else per_call,
            latency_p50_ms=_percentile(latencies, 50),
            latency_p95_ms=_percentile(latencies, 95),
        )

    def _share(self, template: str) -> float | None:
        return self._templates[template].share if template in self._templates else None

    def _weighted(self, values: Iterable[tuple[str, float | None]]) -> float | None:
        """The mean of templates' values by their shares of traffic."""
        known = [(self._share(name) or 0, value) for name, value in values if value is not None]
        total = fsum(share for share, _ in known)
        return fsum(share * value for share, value in known) / total if total else None


def _comparison(cases: Sequence[CaseResult], risk: Fraction) -> dict[str, Any]:
    decided, interval = _decided_pairs(cases), None
    if paired := [case for case in cases if case.baseline]:
        interval = Interval(
            low=0 - largest_drop(read(paired, favour="baseline").pairs, risk),
            high=largest_gain(read(paired, favour="candidate").pairs, risk),
        )
    return {
        "cases": len(cases),
        "broke": decided.broke,
        "fixed": decided.fixed,
        "undecided": sum(not is_decided(case) for case in cases),
        "interval": interval,
    }


def _decided_pairs(cases: Sequence[CaseResult]) -> Pairs:
    decided = [case for case in cases if case.baseline and is_decided(case)]
    return read(decided, favour="baseline").pairs


def _rate(cases: Sequence[CaseResult], role: Role) -> float | None:
    results = results_of(cases, role)
    return float(pass_rate(results)) if results else None


def _mean_cost(cases: Sequence[CaseResult], role: Role) -> float | None:
    """Over the cases that both models answered at a known price, so that the two compare."""
    priced = [case for case in cases if _is_priced(case.baseline) and _is_priced(case.candidate)]
    costs = [result.cost_usd or 0 for result in results_of(priced, role)]
    return fsum(costs) / len(costs) if costs else None


def _is_priced(result: Result | None) -> bool:
    return result is None or (result.cost_usd is not None and result.answered)


def _percentile(ordered: Sequence[float], percent: int) -> float | None:
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None
