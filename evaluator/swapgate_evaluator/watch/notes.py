"""What a watch says of the traffic as a whole: the saving, changed models, and what it missed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.history.ledger import Kind
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate.model import Signal
from swapgate_evaluator.gate.words import counted, dollars, rate
from swapgate_evaluator.plan.routes_file import alias_prices
from swapgate_evaluator.receipt.issue import recorded_name
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.verify import verify_file
from swapgate_evaluator.replay import Model, resolve_model
from swapgate_evaluator.watch.traffic import Traffic, Watched

_NEARLY = 0.8
"""A saving has come true if it is this share of the one that was expected."""

_TO_PRICE = (
    "A cost needs a price under [models], by the name in the calls, and their token counts. "
    "A stream may need `include_usage` to report those."
)


def find_swap(config: Config, suite: Suite, traffic: Traffic) -> tuple[Receipt | None, Traffic]:
    """The receipt that the swap rests on, and the traffic with that plan's aliases priced.

    It is the newest passing plan if its aliases are called, or else the newest pass.
    """
    plan = _last_pass(config, suite, ["plan"])
    prices = alias_prices(config, plan) if plan else {}
    if not any(one.model in prices for one in traffic.watched):
        return _last_pass(config, suite, ["compare", "plan"]), traffic
    watched = [one.priced_at(prices.get(one.model)) for one in traffic.watched]
    return plan, traffic._replace(watched=watched)


def judge_of_swap(config: Config, suite: Suite) -> Model | None:
    """The judge model of the newest pass. Its receipt is verified, since it names a host."""
    if not (swap := _last_pass(config, suite, ["compare", "plan"], verified=True)):
        return None
    return resolve_model(swap.judge.model.model, config) if swap.judge.model else None


def _last_pass(
    config: Config, suite: Suite, kinds: Sequence[Kind], verified: bool = False
) -> Receipt | None:
    name = recorded_name(config, suite.name)
    runs = [run for kind in kinds for run in history.past_runs(config.data, name, kind=kind)]
    links = [run.receipt for run in runs if run.receipt and run.receipt.verdict == "pass"]
    if link := max((k for k in links if not k.removed), key=lambda k: k.id, default=None):
        if verified:
            return verify_file(config, history.receipt_path(config.data, link.id))
        return Receipt.model_validate_json(history.read_receipt(config.data, link.id))
    return None


def costs(watched: Sequence[Watched]) -> tuple[float, float] | None:
    """What the calls would have cost before and what they did, where both are known."""
    priced = [
        (one.now.count * one.then.cost_usd, one.now.count * one.now.cost_usd)
        for one in watched
        if one.then.cost_usd is not None and one.now.cost_usd is not None
    ]
    return (sum(a for a, _ in priced), sum(b for _, b in priced)) if priced else None


def overall_signals(suite: Suite, traffic: Traffic, swap: Receipt | None) -> Iterator[Signal]:
    tested = [swap.candidate, *(swap.plan.candidates if swap.plan else ())] if swap else []
    for asked, before, after in traffic.renamed:
        text = f"Calls to {asked} are now answered by {after}, and no longer only by {before}."
        if any(after in model.served for model in tested):
            yield _note("model", f"{text} That is the model which passed.")
        else:
            yield _note("model", f"{text} Compare the two on the suite.", "inconclusive")
    if not traffic.calls:
        yield _note("coverage", "Only calls that are later than the suite's own are watched.")
    if traffic.watched:
        yield _saving(traffic.watched, swap)
    if others := traffic.calls - sum(one.now.count for one in traffic.watched):
        share = rate(others / traffic.calls)
        yield _note("coverage", f"{share} of the calls have templates that the suite lacks.")
    if idle := suite.templates.keys() - {
        case.template for w in traffic.watched for case in w.cases
    }:
        yield _note("coverage", f"{counted(len(idle), 'template')} of the suite had no calls.")
    if gone := {one.template for one in traffic.watched if not one.then.count}:
        text = (
            f"For {counted(len(gone), 'template')} the store no longer has the recorded period, so "
            "only the answers are compared, with the suite's own."
        )
        yield _note("coverage", text)


def _saving(watched: Sequence[Watched], swap: Receipt | None) -> Signal:
    spent = costs(watched)
    if spent is None or not spent[0]:
        text = "The saving is unknown: no template has a cost for both periods."
        return _note("saving", f"{text} {_TO_PRICE}")
    before, now = spent
    saved = 1 - now / before
    unpriced = sum(one.now.count for one in watched if not costs([one]))
    which = "The calls with a known price" if unpriced else "These calls"
    text = f"{which} cost {dollars(now)} instead of {dollars(before)}"
    text += f": {rate(abs(saved))} {'less' if saved >= 0 else 'more'}."
    if swap and (expected := _expected_saving(swap, watched)) > 0:
        outcome = "came true" if saved >= _NEARLY * expected else "did not come true"
        text += f" The expected saving of {rate(expected)} {outcome}."
    if unpriced:
        text += f" That leaves out {counted(unpriced, 'call')}. {_TO_PRICE}"
    return _note("saving", text).model_copy(update={"then": before, "now": now})


def _expected_saving(swap: Receipt, watched: Sequence[Watched]) -> float:
    """A plan's templates count by their live calls, as they do in the saving that was made."""
    old, new = swap.baseline, swap.candidate
    pairs = [(old.cost_per_call_usd if old else None, new.cost_per_call_usd)]
    if swap.plan:
        pairs = [
            (one.now.count * bill.before_per_call_usd, one.now.count * bill.after_per_call_usd)
            for one in watched
            for bill in swap.plan.bills
            if bill.template == one.template and costs([one])
            if bill.before_per_call_usd and bill.after_per_call_usd is not None
        ]
    known = [(before, after) for before, after in pairs if before and after is not None]
    return 1 - sum(after for _, after in known) / sum(b for b, _ in known) if known else 0


def _note(name: str, text: str, verdict: Literal["info", "inconclusive"] = "info") -> Signal:
    return Signal(template="", name=name, verdict=verdict, text=text)
