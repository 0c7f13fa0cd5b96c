"""What a run would send and cost, without calling anything."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Case, Request, Suite
from swapgate_evaluator.judge.auto import ROUND
from swapgate_evaluator.replay import Model
from swapgate_evaluator.replay.quote import input_tokens
from swapgate_evaluator.replay.session import budget_of
from swapgate_evaluator.run.scoring import Scorer
from swapgate_evaluator.run.turn import recorded_moves
from swapgate_evaluator.run.variant import Variant

_BYTES_A_TOKEN = 4
_UNRECORDED_ANSWER = Answer("word " * 400)
_JUDGE_ANSWER_TOKENS = 60


class PlannedCall(NamedTuple):
    model: Model
    request: Request
    case: Case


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


class DryRun:
    """Supposes that each agent's turn goes as recorded, and that the judge grades every answer."""

    def __init__(self, config: Config, suite: Suite, variants: Sequence[Variant]) -> None:
        self._config, self._suite, self._variants = config, suite, variants
        self._scorer = Scorer(config, suite, variants[0].model)

    def replays(self, variants: Sequence[Variant] = ()) -> Iterator[PlannedCall]:
        for variant in variants or self._variants:
            for move in (move for case in self._suite.cases for move in recorded_moves(case)):
                yield PlannedCall(variant.model, variant.request(move.request), move)

    @functools.cached_property
    def gradings(self) -> list[PlannedCall]:
        """Of each model's answers and of the judge's test. The recorded answer stands in."""
        each = []
        for case in self._suite.cases:
            if grader := self._scorer.judge_of(case).grader:
                *_, last = recorded_moves(case)
                request = grader.request(last, last.recorded or _UNRECORDED_ANSWER)
                each.append(PlannedCall(grader.model, request, last))
        tests = 2 * ROUND * len(self._suite.templates) * (self._scorer.name == "auto")
        return each * len(self._variants) + (each * 2)[:tests]

    def estimate(self) -> Estimate:
        lines = []
        for place, variant in enumerate(self._variants):
            sizes = [_tokens(request, case) for _, request, case in self.replays([variant])]
            lines.append(
                _line("candidate" if place else "baseline", variant.label, variant.model, sizes)
            )
        if model := self._scorer.model:
            sizes = [(input_tokens(call.request), _JUDGE_ANSWER_TOKENS) for call in self.gradings]
            lines.append(_line("judge", model.label, model, sizes))
        costs = [line.cost_usd for line in lines if line.cost_usd is not None]
        total = sum(costs) if len(costs) == len(lines) else None
        return Estimate(lines, total, budget_of(self._config))


def _tokens(request: Request, case: Case) -> tuple[int, int]:
    """It expects an answer as long as the recorded one."""
    answer = case.recorded or _UNRECORDED_ANSWER
    said = len(msgspec.json.encode([answer.output, answer.tool_calls])) // _BYTES_A_TOKEN
    return input_tokens(request), min(said, request.params.get("max_tokens") or said)


def likely_cost(model: Model, case: Case) -> float | None:
    """Of all the calls that production made for the case."""
    price = model.price
    sizes = (_tokens(move.request, move) for move in recorded_moves(case))
    return sum(price.cost(*size) for size in sizes) if price else None


def _line(role: str, label: str, model: Model, calls: list[tuple[int, int]]) -> Line:
    price = model.price
    return Line(
        role=role,
        model=label,
        calls=len(calls),
        input_tokens=sum(asked for asked, _ in calls),
        output_tokens=sum(answered for _, answered in calls),
        cost_usd=sum(price.cost(*call) for call in calls) if price else None,
    )
