"""From the trials of a plan to its routes and its verdict, as `sdk/src/routes.ts` has it too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, log

from swapgate_evaluator.gate.model import Decision, Plan, Route, Thresholds, Trial
from swapgate_evaluator.gate.rule import SAMPLE_RISK, Gate
from swapgate_evaluator.gate.tally import by_template
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.results import CaseResult, Result

NOT_REPLAYED = Result(verdict="unscored", status="not-made")
_FINEST_MARGIN = 0.01


def least_cases(thresholds: Thresholds) -> int:
    """The fewest cases that, if none of them broke, would rule out a drop beyond the margin."""
    margin = max(thresholds.max_regression, _FINEST_MARGIN)
    risk = (1 - thresholds.confidence) / 2 if thresholds.confidence else SAMPLE_RISK
    return 1 if margin == 1 else ceil(log(risk) / log(1 - margin))


def trial_cases(cases: Sequence[CaseResult], trial: Trial) -> list[CaseResult]:
    """One template's cases as a `compare` of this candidate would hold them."""
    found = []
    for case in cases:
        if case.draw >= trial.first_draw or case.must_pass:
            key = trial.model, trial.repaired
            pair = next((pair for pair in case.pairs if (pair.model, pair.repaired) == key), None)
            sides = {
                "baseline": pair.baseline if pair else NOT_REPLAYED,
                "candidate": pair.candidate if pair else NOT_REPLAYED,
                "decided_by": pair.decided_by if pair else None,
            }
            found.append(case.model_copy(update=sides))
    return found


def obstacle(trial: Trial, max_latency_ms: float | None) -> str | None:
    """Why a template cannot move to this candidate, however good its answers are."""
    cost, before = trial.cost_per_call_usd, trial.baseline_cost_per_call_usd
    if cost and before is not None and cost >= before:
        return "It costs no less than the baseline."
    if max_latency_ms is not None and (trial.latency_p95_ms or 0) > max_latency_ms:
        return "It is slower than the latency limit."
    return None


def wrong_trial(cases: Sequence[CaseResult], thresholds: Thresholds, plan: Plan) -> Trial | None:
    """The first trial whose verdict does not follow from its cases."""
    groups = by_template(cases)
    for trial in plan.trials:
        if trial.verdict != "skipped":
            own = trial_cases(groups.get(trial.template, []), trial)
            if Gate(own, thresholds).decide().verdict != trial.verdict:
                return trial
    return None


def routes_hold(cases: Sequence[CaseResult], thresholds: Thresholds, plan: Plan) -> bool:
    """Whether every move that the plan makes would pass under other thresholds too."""
    best = (best_trial(trials, plan.max_latency_ms) for trials in trials_by_template(plan).values())
    chosen = list(filter(None, best))
    return wrong_trial(cases, thresholds, plan.model_copy(update={"trials": chosen})) is None


def best_trial(trials: Sequence[Trial], max_latency_ms: float | None) -> Trial | None:
    """The cheapest of one template's trials that passed."""
    passed = [t for t in trials if t.verdict == "pass" and not obstacle(t, max_latency_ms)]
    return min(passed, key=lambda trial: trial.cost_per_call_usd or 0, default=None)


def trials_by_template(plan: Plan) -> defaultdict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in plan.trials:
        groups[trial.template].append(trial)
    return groups


def choose_routes(cases: Sequence[CaseResult], plan: Plan) -> list[Route]:
    """For each template the cheapest candidate that passed, or else the baseline."""
    trials = trials_by_template(plan)
    best = {key: best_trial(trials[key], plan.max_latency_ms) for key in by_template(cases)}
    return [Route(template=key, model=t.model if t else plan.baseline) for key, t in best.items()]


def decide_plan(routes: Sequence[Route], plan: Plan) -> Decision:
    """A plan passes once every template has moved, or is known to be best left where it is."""
    staying = {route.template for route in routes if route.model == plan.baseline}
    unsure = staying & {t.template for t in plan.trials if t.verdict == "inconclusive"}
    if unsure or not routes:
        which = counted(len(unsure), "template")
        return Decision("inconclusive", [f"The plan is undecided for {which}."])
    return Decision("pass", ["Every template is decided."])
