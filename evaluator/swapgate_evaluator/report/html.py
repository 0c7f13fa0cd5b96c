"""One page that loads nothing and runs nothing. The browser application shows the same body."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from math import ceil, floor
from typing import Any, NamedTuple

from markupsafe import Markup

from swapgate_evaluator.receipt import plan_wording, wording
from swapgate_evaluator.receipt.evidence import next_step
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.report import content, layers, rollout
from swapgate_evaluator.report.caveats import notes
from swapgate_evaluator.report.diff import answer_text, compared
from swapgate_evaluator.report.templating import PAGE, environment, visible
from swapgate_evaluator.report.trend import Point

_CASES = 60


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> Axis:
        """From one round tenth to another."""
        return cls(floor(min(values) * 10) / 10, ceil(max(values) * 10) / 10)

    def flipped(self) -> Axis:
        """For heights, which SVG counts from the top."""
        return Axis(self.high, self.low)

    def at(self, value: float) -> str:
        return f"{round((value - self.low) / (self.high - self.low) * 100, 1):g}%"


GLOBALS: dict[str, Any] = {
    "Axis": Axis,
    "answer_text": answer_text,
    "compared": compared,
    "content": content,
    "layers": layers,
    "plan_wording": plan_wording,
    "rollout": rollout,
    "wording": wording,
}


def values(
    receipt: Receipt, trend: Sequence[Point], path: str | None, linked: bool = False
) -> dict[str, Any]:
    """For `body.html`. If `linked`, templates and cases lead to the application's screens."""
    return {
        "receipt": receipt,
        "trend": trend,
        "linked": linked,
        "notes": notes(receipt),
        "next_step": next_step(receipt, path),
        "examples": content.examples(receipt, _CASES),
        "names": {template.id: template.name for template in receipt.templates},
    }


def render(receipt: Receipt, trend: Sequence[Point] = (), path: str | None = None) -> str:
    style = "".join(
        (PAGE / name).read_text(encoding="utf-8") for name in ("base.css", "report.css")
    )
    templates = environment()
    templates.globals.update(GLOBALS)
    page = templates.get_template("report.html").render(
        values(receipt, trend, path),
        style=Markup(style),
        style_hash=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
    )
    return visible(page)
