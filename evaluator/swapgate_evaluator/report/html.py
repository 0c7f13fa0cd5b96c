"""One page that loads nothing and runs nothing."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from math import ceil, floor
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate import words
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Result
from swapgate_evaluator.report import content, layers
from swapgate_evaluator.report.caveats import caveats
from swapgate_evaluator.report.diff import Piece, answer_text, differences, excerpt
from swapgate_evaluator.report.trend import Point

_PAGE = Path(__file__).with_name("page")
_CASES, _ANSWER = 60, 2500


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> Axis:
        """From one round tenth to another."""
        return cls(floor(min(values) * 10) / 10, ceil(max(values) * 10) / 10)

    def at(self, value: float) -> str:
        return f"{round((value - self.low) / (self.high - self.low) * 100, 1):g}%"


def render(receipt: Receipt, trend: Sequence[Point] = ()) -> str:
    margin = -receipt.thresholds.max_regression
    intervals = [template.interval for template in receipt.templates if template.interval]
    ends = [end for interval in intervals for end in (interval.low, interval.high)]
    change = Axis.around([margin - 0.01, 0.01, *ends])
    rates = [rate for p in trend for rate in (p.baseline, p.candidate) if rate is not None]
    lowest = Axis.around([0.9, *rates]).low
    style = (_PAGE / "style.css").read_text(encoding="utf-8")
    style += f":root {{ --zero: {change.at(0)}; --margin: {change.at(margin)} }}\n"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"line": one_line, "rate": words.rate, "number": "{:,}".format}
    environment.globals.update(content=content, layers=layers, wording=wording, words=words)
    page = environment.get_template("report.html").render(
        receipt=receipt,
        style=Markup(style),
        style_hash=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
        change=change,
        trend=trend,
        height=Axis(1, lowest),  # SVG counts from the top
        caveats=caveats(receipt),
        examples=content.examples(receipt, _CASES),
        names={template.id: template.name for template in receipt.templates},
        answers=_answers,
    )
    return printable(page.replace("\r\n", "\n"))


def _answers(case: CaseResult) -> list[tuple[str, Result, list[Piece]]]:
    before, after = case.baseline, case.candidate
    sides = {role: r for role, r in (("baseline", before), ("candidate", after)) if r}
    pieces: Sequence[list[Piece]]
    if before and before.answered and after.answered:
        pieces = differences(answer_text(before), answer_text(after), _ANSWER)
    else:
        pieces = [excerpt(answer_text(result), _ANSWER) for result in sides.values()]
    return list(zip(sides, sides.values(), pieces, strict=True))
