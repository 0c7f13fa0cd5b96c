"""An `eval` in figures: by layer, by mode, and as a whole."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from swapgate_evaluator.gate.tally import by_template
from swapgate_evaluator.gate.words import counted, dollars
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.report.content import Tile


class Score(NamedTuple):
    """Of a group of tasks. Repeats count as executions, and in nothing else."""

    name: str
    tasks: int
    executions: int
    passed: int
    mean: float | None  # over the tasks that have a score

    @classmethod
    def of(cls, name: str, cases: Sequence[CaseResult]) -> Score:
        results = [case.candidate for case in cases]
        scores = [result.score for result in results if result.score is not None]
        made = sum(result.status != "not-made" for result in results)
        return cls(
            name,
            len(cases),
            made + sum(len(case.repeats) for case in cases),
            sum(result.verdict == "pass" for result in results),
            fmean(scores) if scores else None,
        )

    @property
    def passes(self) -> str:
        return f"{self.passed:,} of {self.tasks:,}"

    @property
    def average(self) -> str:
        return "-" if self.mean is None else f"{self.mean:.2f}"


def layers(receipt: Receipt) -> list[Score]:
    names = {template.id: template.name for template in receipt.templates}
    groups = by_template(receipt.cases)
    return [Score.of(names.get(key, key), cases) for key, cases in groups.items()]


def layer_noun(receipt: Receipt) -> str:
    return "layer" if receipt.suite.origin == "catalog" else "template"


def totals(receipt: Receipt) -> list[Tile]:
    whole = Score.of("all", receipt.cases)
    repeats = sum(len(case.repeats) for case in receipt.cases)
    modes = sorted({case.mode for case in receipt.cases if case.mode})
    by_mode = [Score.of(mode, [c for c in receipt.cases if c.mode == mode]) for mode in modes]
    score = "Average combined score" if receipt.judge.name == "combined" else "Average score"
    including = f"including {counted(repeats, 'repeat')}" if repeats else ""
    return [
        Tile("Executions", f"{whole.executions:,}", including),
        Tile("Passed", whole.passes, ", ".join(f"{m.name} {m.passes}" for m in by_mode)),
        Tile(score, whole.average),
        _spend(receipt),
    ]


def _spend(receipt: Receipt) -> Tile:
    cap = "no cap" if receipt.budget_usd is None else f"of a {dollars(receipt.budget_usd)} cap"
    spent = "unknown" if receipt.spend_usd is None else dollars(receipt.spend_usd)
    return Tile("Spend", spent, cap)
