"""Which rule decides which kind of run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from swapgate_core.history import Kind
from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.model import Decision, Plan, Thresholds, Watch
from swapgate_evaluator.gate.routes import choose_routes, decide_plan
from swapgate_evaluator.gate.rule import Gate
from swapgate_evaluator.gate.signals import decide_watch
from swapgate_evaluator.gate.tasks import decide_tasks
from swapgate_evaluator.results import CaseResult


def decide(
    cases: Sequence[CaseResult],
    thresholds: Thresholds,
    kind: Kind = "compare",
    templates: Mapping[str, Template] | None = None,
    *,
    plan: Plan | None = None,
    watch: Watch | None = None,
    version: int = 2,
) -> Decision:
    if kind == "compare":
        return Gate(cases, thresholds, templates, version).decide()
    if kind == "eval":
        return decide_tasks(cases, thresholds, version)
    if kind == "plan" and plan:
        return decide_plan(choose_routes(cases, plan), plan)
    if kind == "watch" and watch:
        return decide_watch(watch)
    return Decision("inconclusive", [f"The {kind} has no findings."])
