"""What a run would cost, without calling anything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from swapgate_core.config import Config
from swapgate_evaluator.case import Case
from swapgate_evaluator.replay.adapt import Adapter
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.quote import input_tokens
from swapgate_evaluator.replay.session import budget_of

_BYTES_A_TOKEN = 4
_UNRECORDED_ANSWER_TOKENS = 500
_JUDGE_PROMPT_TOKENS = 300
_JUDGE_ANSWER_TOKENS = 60


@dataclass(frozen=True)
class Line:
    role: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None  # None if the price is unknown


@dataclass(frozen=True)
class Estimate:
    lines: list[Line]
    cost_usd: float | None
    budget_usd: float | None


def estimate(
    config: Config, cases: Sequence[Case], models: dict[str, Model], judge: Model | None
) -> Estimate:
    """Expects answers as long as the recorded ones, and the judge to be asked about them all."""
    lines = []
    for role, model in models.items():
        adapter = Adapter(model)
        caps = (adapter.prepare(case.request)[1] for case in cases)
        sizes = zip(map(_tokens, cases), caps, strict=True)
        calls = [(asked, min(answered, cap or answered)) for (asked, answered), cap in sizes]
        lines.append(_line(role, model, calls))
    if judge:
        shown = (asked + 2 * answered for asked, answered in map(_tokens, cases))
        calls = [(tokens + _JUDGE_PROMPT_TOKENS, _JUDGE_ANSWER_TOKENS) for tokens in shown]
        lines.append(_line("judge", judge, calls * len(models)))
    costs = [line.cost_usd for line in lines if line.cost_usd is not None]
    return Estimate(lines, sum(costs) if len(costs) == len(lines) else None, budget_of(config))


def _tokens(case: Case) -> tuple[int, int]:
    asked = input_tokens(case.request)
    if case.recorded is None:
        return asked, _UNRECORDED_ANSWER_TOKENS
    said = msgspec.json.encode([case.recorded.output, case.recorded.tool_calls])
    return asked, len(said) // _BYTES_A_TOKEN


def _line(role: str, model: Model, calls: list[tuple[int, int]]) -> Line:
    price = model.price
    return Line(
        role=role,
        model=model.label,
        calls=len(calls),
        input_tokens=sum(asked for asked, _ in calls),
        output_tokens=sum(answered for _, answered in calls),
        cost_usd=sum(price.cost(*call) for call in calls) if price else None,
    )
