"""Trying one template's candidates from the cheapest up."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf

from swapgate_evaluator.case import Case
from swapgate_evaluator.gate.routes import least_cases, obstacle
from swapgate_evaluator.gate.tally import Tally
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.plan.trial import Tried, entry_of, skipped, try_candidate
from swapgate_evaluator.receipt.issue import thresholds_of
from swapgate_evaluator.results import Role
from swapgate_evaluator.run import Runner, Variant

_PILOT_CASES = 4  # on which each model's cost is measured. They count towards its trial too.
_CLEARLY_DEARER = 1.25  # times the baseline's cost, on so few cases


class Search:
    def __init__(self, runner: Runner, cases: Sequence[Case], baseline: Variant) -> None:
        self.runner, self.baseline = runner, baseline
        self.cases = runner.in_order(cases)
        self.template = cases[0].template
        self.draws = sorted({runner.draws[case.id] for case in cases})
        self.spare_draws = len(self.draws) - least_cases(thresholds_of(runner.config))
        """How many more independent cases it has than a trial needs."""
        self.waiting = Tally([entry_of(runner, case) for case in self.cases])
        self.tried: list[Tried] = []

    @property
    def best_cost(self) -> float:
        """That of the cheapest candidate to pass so far, as a share of the baseline's."""
        limit = self.runner.config.plan.max_latency_ms
        passed = (t for t in self.tried if t.trial.verdict == "pass")
        return min((relative_cost(t) for t in passed if not obstacle(t.trial, limit)), default=inf)

    async def run(self, candidates: Sequence[Variant]) -> None:
        if self.spare_draws < 0:
            have, need = (
                counted(len(self.draws), "independent case"),
                len(self.draws) - self.spare_draws,
            )
            reason = f"It has {have}, and needs {need:,} to tell."
            self.tried = [skipped(self.template, variant, reason) for variant in candidates]
            return
        costs = await self._pilot(candidates)
        for variant in sorted(candidates, key=lambda variant: costs[variant]):
            if costs[variant] >= self.best_cost:
                tried = skipped(self.template, variant, "A cheaper candidate passed.")
            elif costs[variant] >= _CLEARLY_DEARER:
                tried = skipped(self.template, variant, "It costs more than the baseline.")
            else:
                tried = await self.try_candidate(variant)
            self.tried.append(tried)

    async def try_candidate(self, variant: Variant, first_draw: int = 0) -> Tried:
        variants: dict[Role, Variant] = {"baseline": self.baseline, "candidate": variant}
        return await try_candidate(self.runner, self.cases, self.waiting, variants, first_draw)

    async def _pilot(self, candidates: Sequence[Variant]) -> dict[Variant, float]:
        """Each candidate's measured cost as a share of the baseline's.

        Where that cannot be measured it is 0, so such candidates are tried first, as given.
        """
        priced = [v for v in candidates if (price := v.model.price) and not price.free]
        if len(candidates) < 2 or not priced:
            return dict.fromkeys(candidates, 0.0)
        cases = self.cases[:_PILOT_CASES]
        bills: dict[Variant, dict[str, float]] = {v: {} for v in [self.baseline, *candidates]}

        async def measure(item: tuple[Variant, Case]) -> None:
            variant, case = item
            role: Role = "baseline" if variant is self.baseline else "candidate"
            reply = (await self.runner.answer(role, variant, case)).reply
            if reply.answer and reply.cost_usd is not None:
                bills[variant][case.id] = reply.cost_usd

        await self.runner.session.each(
            measure, [(variant, case) for case in cases for variant in [self.baseline, *priced]]
        )
        means = {v: fsum(bill.values()) / (len(bill) or 1) for v, bill in bills.items()}
        # With no price for the baseline, the dearest candidate sets the scale.
        scale = means[self.baseline] or max(means.values()) or 1
        return {variant: means[variant] / scale for variant in candidates}


def relative_cost(tried: Tried) -> float:
    cost, before = tried.trial.cost_per_call_usd, tried.trial.baseline_cost_per_call_usd
    return cost / before if cost and before else 0
