"""Searching every template under one budget, and signing what was found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Case
from swapgate_evaluator.compare import Scope, prepare
from swapgate_evaluator.gate.model import Bill, Plan
from swapgate_evaluator.gate.routes import best_trial, least_cases
from swapgate_evaluator.plan.repair import repair as repair_prompts
from swapgate_evaluator.plan.search import Search, relative_cost
from swapgate_evaluator.plan.trial import Tried
from swapgate_evaluator.receipt.issue import Issued, thresholds_of
from swapgate_evaluator.replay import RunOptions
from swapgate_evaluator.results import CaseResult, ModelInfo, Pair, PromptChange, Role
from swapgate_evaluator.run import Runner, Variant, open_runner
from swapgate_evaluator.run.estimate import likely_cost


async def plan(
    config: Config,
    suite_path: Path,
    baseline: str,
    candidates: Sequence[str],
    scope: Scope | None = None,
    *,
    repair: bool = False,
    progress: Progress = silent,
    options: RunOptions | None = None,
) -> Issued:
    """With `repair`, a cheaper candidate that fails a template is tried with amended prompts."""
    scope = scope or Scope()
    suite, (old, *variants) = prepare(config, suite_path, baseline, candidates, scope)
    variants = list({variant.label: variant for variant in variants}.values())
    if any(variant.label == old.label for variant in variants):
        raise UsageError(
            f"{old.label} is the baseline, so it cannot be a candidate too",
            "To try it with other prompts or parameters, name those under [variants].",
        )
    if scope.rejudge:
        options = replace(options or RunOptions(), resume=True)
    groups: defaultdict[str, list[Case]] = defaultdict(list)
    for case in suite.cases:
        groups[case.template].append(case)

    async def work(search: Search) -> None:
        await search.run(variants)
        if repair:
            await repair_prompts(search)
        progress("Planning", sum(bool(each.tried) for each in searches), len(searches))

    async with open_runner(config, "plan", suite, [old, *variants], options, progress) as runner:
        searches = [Search(runner, cases, old) for cases in groups.values()]
        progress("Planning", 0, len(searches))
        await runner.session.each(work, sorted(searches, key=lambda search: -len(search.cases)))
        return _issue(runner, old, variants, searches)


def _issue(
    runner: Runner, baseline: Variant, variants: Sequence[Variant], searches: Sequence[Search]
) -> Issued:
    limit = runner.config.plan.max_latency_ms
    entries: list[CaseResult] = []
    bills: list[Bill] = []
    needed: dict[str, PromptChange] = {}
    infos = {variant.label: runner.info(variant) for variant in variants}
    for search in searches:
        best = best_trial([tried.trial for tried in search.tried], limit)
        winner = next((tried for tried in search.tried if tried.trial is best), None)
        entries += _entries(search, winner)
        bills.append(_bill(search, winner))
        for change in winner.variant.prompts if winner else ():
            if winner and search.template in change.templates:
                needed[change.new_hash] = change
                if change not in (known := infos[winner.variant.label].prompts):
                    known.append(change)
    cases = runner.suite.cases
    found = Plan(
        baseline=baseline.label,
        candidates=list(infos.values()),
        trials=[tried.trial for search in searches for tried in search.tried],
        max_latency_ms=limit,
        least_cases=least_cases(thresholds_of(runner.config)),
        bills=bills,
        calls=runner.calls,
        matrix_calls=(1 + len(variants)) * sum(1 + len(case.later_steps) for case in cases),
    )
    mix = ModelInfo(model=", ".join(infos), prompts=list(needed.values()))
    return runner.issue("plan", entries, baseline=runner.info(baseline), candidate=mix, plan=found)


def _entries(search: Search, winner: Tried | None) -> Iterator[CaseResult]:
    """A template that stays has the baseline's answers on both sides."""
    entries = {entry.id: entry for entry in search.waiting.cases}  # no trial needs them any more
    for tried in sorted(search.tried, key=lambda tried: tried is winner):
        for pair in tried.pairs:
            entry, before, after = entries[pair.case.id], *map(pair.results.get, _ROLES)
            assert before and after
            entry.pairs.append(
                Pair(
                    model=tried.variant.label,
                    repaired=tried.trial.repaired,
                    baseline=before.model_copy(update={"output": None, "tool_calls": []}),
                    candidate=after,
                    decided_by=pair.decided_by,
                )
            )
            entry.baseline = before
            if tried is winner:
                entry.candidate, entry.decided_by = after, pair.decided_by
            elif winner is None:
                entry.candidate = before
    return iter(entries.values())


_ROLES: tuple[Role, Role] = ("baseline", "candidate")


def _bill(search: Search, winner: Tried | None) -> Bill:
    template = search.runner.suite.templates.get(search.template)
    measured = max((tried.trial for tried in search.tried), key=lambda trial: trial.replayed)
    if (per_call := measured.baseline_cost_per_call_usd) is None:
        costs = [likely_cost(search.baseline.model, case) for case in search.cases]
        calls = sum(1 + len(case.later_steps) for case in search.cases)
        per_call = None if None in costs else fsum(filter(None, costs)) / calls
    share = 1.0 if winner is None else relative_cost(winner)
    priced = per_call is not None and (not winner or winner.trial.cost_per_call_usd is not None)
    month = template.monthly_calls if template else None
    return Bill(
        template=search.template,
        before_usd=per_call * month if per_call is not None and month else None,
        after_usd=per_call * share * month if per_call is not None and priced and month else None,
        before_per_call_usd=per_call,
        after_per_call_usd=per_call * share if per_call is not None and priced else None,
    )
