"""A plan and a watch in figures: what to move where, and how it went in production."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from swapgate_evaluator.gate.model import Signal, Trial
from swapgate_evaluator.gate.words import counted, dollars, moment, rate
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.plan_wording import costs
from swapgate_evaluator.report.content import Tile

URGENCY = ("fail", "inconclusive", "info", "pass")
_ABOUT = re.compile(r'(".*?"(?: \(edited\))?(?: on \S+)?): (.*)', re.DOTALL)


class Dot(NamedTuple):
    """One trial, measured against the baseline on the same cases, so that templates compare."""

    trial: Trial
    cost: float  # as a share of the baseline's
    change: float  # in pass rate
    chosen: bool


def plan_tiles(receipt: Receipt) -> list[Tile]:
    plan = receipt.plan
    assert plan
    bill = costs(receipt)
    before, after = bill.totals
    moving = {route.template for route in receipt.routes if route.model != plan.baseline}
    traffic = sum(template.share or 0 for template in receipt.templates if template.id in moving)
    unit = "a month" if bill.monthly else "per 1,000 calls"
    saved = f"{dollars(before - after)} {unit}" if before else "needs a price for each model"
    basis = "at the recorded traffic" if bill.monthly else unit
    label = "Monthly bill now" if bill.monthly else "Cost of 1,000 calls now"
    return [
        Tile(label, dollars(before or None), f"all on {plan.baseline}"),
        Tile("With this plan", dollars(after if before else None), basis),
        Tile("Saving", rate(1 - after / before if before else None), saved),
        Tile(
            "Templates that move",
            f"{len(moving):,} of {len(receipt.routes):,}",
            f"{rate(traffic)} of calls" if traffic else "",
        ),
    ]


def dots(receipt: Receipt) -> list[Dot]:
    routes = {(route.template, route.model) for route in receipt.routes}
    return [
        Dot(
            trial,
            trial.cost_per_call_usd / trial.baseline_cost_per_call_usd,
            trial.pass_rate - trial.baseline_pass_rate,
            trial.verdict == "pass" and (trial.template, trial.model) in routes,
        )
        for trial in (receipt.plan.trials if receipt.plan else ())
        if trial.cost_per_call_usd is not None and trial.baseline_cost_per_call_usd
        if trial.pass_rate is not None and trial.baseline_pass_rate is not None
    ]


def watch_tiles(receipt: Receipt) -> list[Tile]:
    watch = receipt.watch
    assert watch
    before, now = watch.cost_before_usd, watch.cost_now_usd
    alarms = sum(signal.verdict == "fail" for signal in watch.signals)
    saving = 1 - now / before if before and now is not None else None
    return [
        Tile("Calls watched", f"{watch.calls:,}", f"since {moment(watch.since)}"),
        Tile("Alarms", f"{alarms:,}", f"among {counted(len(watch.signals), 'signal')}"),
        Tile(
            "Cost, where known",
            dollars(now),
            f"{dollars(before)} at the recorded cost per call" * bool(before),
        ),
        Tile("Saving", rate(saving)),
    ]


def signals(receipt: Receipt) -> list[tuple[str, list[Signal]]]:
    """Under the template and model that they are about. The most urgent come first."""
    groups = defaultdict(list)
    found = receipt.watch.signals if receipt.watch else []
    for signal in sorted(found, key=lambda signal: URGENCY.index(signal.verdict)):
        about = _ABOUT.fullmatch(signal.text) if signal.template else None
        subject, text = about.groups() if about else ("All traffic", signal.text)
        groups[subject].append(signal.model_copy(update={"text": text[:1].upper() + text[1:]}))
    return list(groups.items())
