"""What a plan means, in plain text, for the terminal and for reports. Callers escape it."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_evaluator.gate.model import Plan, Trial
from swapgate_evaluator.gate.routes import obstacle, trials_by_template
from swapgate_evaluator.gate.words import counted, dollars, percent
from swapgate_evaluator.receipt.model import Receipt, TemplateResult

MORE_CASES = (
    "For more cases, collect more traffic, raise --cases, or join templates that are one prompt "
    "with `swapgate clusters --merge`. Then draft again."
)


class Row(NamedTuple):
    """One template's line in the grid."""

    template: TemplateResult
    model: str  # that it is routed to
    trials: dict[str, Trial]  # by model; where a prompt was repaired, that trial
    before_usd: float | None  # a month
    after_usd: float | None


def grid(receipt: Receipt) -> list[Row]:
    """The templates, the dearest first."""
    assert receipt.plan
    routes = {route.template: route.model for route in receipt.routes}
    bills = {bill.template: (bill.before_usd, bill.after_usd) for bill in receipt.plan.bills}
    trials = trials_by_template(receipt.plan)
    rows = [
        Row(
            template,
            routes[template.id],
            {trial.model: trial for trial in trials[template.id]},
            *bills.get(template.id, (None, None)),
        )
        for template in receipt.templates
    ]
    return sorted(rows, key=lambda row: (-(row.before_usd or 0), -(row.template.share or 0)))


def cell(trial: Trial | None, plan: Plan) -> str:
    """A trial in a word or two. Its `reason` says the rest."""
    if trial is None or trial.verdict == "skipped":
        return "-"
    if trial.verdict == "pass" and obstacle(trial, plan.max_latency_ms):
        return "no gain"
    word: str = "unsure" if trial.verdict == "inconclusive" else trial.verdict
    word = f"repaired, {word}" if trial.repaired else word
    return word if trial.pass_rate is None else f"{word} {trial.pass_rate:.0%}"


def why_it_stays(row: Row) -> str:
    """For a template that is routed to the baseline."""
    tried = [trial for trial in row.trials.values() if trial.verdict != "skipped"]
    if unsure := [trial for trial in tried if trial.verdict == "inconclusive"]:
        return f"{unsure[0].model} is undecided. {unsure[0].reason}"
    if not tried:
        return next((trial.reason for trial in row.trials.values()), "Nothing was tried.")
    return "No cheaper candidate passed."


class Costs(NamedTuple):
    monthly: bool  # or else per 1,000 calls, where the suite does not know the rate of traffic
    templates: dict[str, tuple[float, float]]  # before and after, of those that have a price

    @property
    def totals(self) -> tuple[float, float]:
        amounts = self.templates.values()
        return sum(old for old, _ in amounts), sum(new for _, new in amounts)


def costs(receipt: Receipt) -> Costs:
    assert receipt.plan
    monthly = any(each.before_usd for each in receipt.plan.bills)
    calls = {t.id: t.cases if t.share is None else t.share for t in receipt.templates}
    scale, known = 1000 / (sum(calls.values()) or 1), {}
    for each in receipt.plan.bills:
        old, new, weight = each.before_usd, each.after_usd, 1.0
        if not monthly:
            old, new = each.before_per_call_usd, each.after_per_call_usd
            weight = calls[each.template] * scale
        if old is not None and new is not None:
            known[each.template] = old * weight, new * weight
    return Costs(monthly, known)


def bill(receipt: Receipt) -> str:
    assert receipt.plan
    found = costs(receipt)
    before, after = found.totals
    if not before:
        return "The saving is unknown, as it needs a price for each model."
    unit = "a month at the recorded traffic" if found.monthly else "per 1,000 calls"
    unknown = len(receipt.plan.bills) - len(found.templates)
    rest = f", leaving out {counted(unknown, 'template')} with no price" if unknown else ""
    if after == before:
        return f"The bill stays at {dollars(before)} {unit}{rest}."
    less = percent(round(1 - after / before, 3))
    return f"The bill goes from {dollars(before)} to {dollars(after)} {unit}, {less} less{rest}."


def effort(plan: Plan) -> str:
    calls = counted(plan.calls, "call")
    return f"It took {calls}; every model on every case would take {plan.matrix_calls:,}."
