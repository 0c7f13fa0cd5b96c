"""What a plan means, in plain text, for the terminal and for reports. Callers escape it."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_evaluator.gate.model import Plan, Trial
from swapgate_evaluator.gate.routes import obstacle
from swapgate_evaluator.gate.words import counted, dollars, percent
from swapgate_evaluator.receipt.model import Receipt, TemplateResult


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
    rows = [
        Row(
            template,
            routes[template.id],
            {trial.model: trial for trial in receipt.plan.trials if trial.template == template.id},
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
    word = "unsure" if trial.verdict == "inconclusive" else trial.verdict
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


def bill(receipt: Receipt) -> str:
    """By the month where the suite knows the rate of traffic, and otherwise by the call."""
    assert receipt.plan
    bills, unit = receipt.plan.bills, "a month at the recorded traffic"
    amounts = [(each.before_usd, each.after_usd) for each in bills]
    if not any(before for before, _ in amounts):
        calls = {t.id: t.cases if t.share is None else t.share for t in receipt.templates}
        scale, unit = 1000 / (sum(calls.values()) or 1), "per 1,000 calls"
        amounts = [
            (b.before_per_call_usd * weight, b.after_per_call_usd * weight)
            if b.before_per_call_usd is not None and b.after_per_call_usd is not None
            else (None, None)
            for b, weight in ((b, calls[b.template] * scale) for b in bills)
        ]
    known = [(old, new) for old, new in amounts if old is not None and new is not None]
    before, after = sum(old for old, _ in known), sum(new for _, new in known)
    if not before:
        return "The saving is unknown, as it needs a price for each model."
    unknown = len(bills) - len(known)
    rest = f", leaving out {counted(unknown, 'template')} with no price" if unknown else ""
    if after == before:
        return f"The bill stays at {dollars(before)} {unit}{rest}."
    less = percent(round(1 - after / before, 3))
    return f"The bill goes from {dollars(before)} to {dollars(after)} {unit}, {less} less{rest}."


def effort(plan: Plan) -> str:
    calls = counted(plan.calls, "call")
    return f"It took {calls}; every model on every case would take {plan.matrix_calls:,}."
