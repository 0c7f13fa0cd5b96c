"""The figure that an answer works its way to."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, PositiveFloat

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.values import is_close
from swapgate_evaluator.checks.reading.words import figures, request_text, stated_figures

_LAST_FEW = 4


def _by_line(text: str) -> list[list[str]]:
    lines = text.replace(" out of ", "/").replace(" / ", "/").splitlines()
    return [stated_figures(line) for line in lines if any(map(str.isalnum, line))]


def result_of(text: str) -> str | None:
    """The figure that a text closes with, if it has one on its last line with any words."""
    lines = _by_line(text)
    return lines[-1][-1] if lines and lines[-1] else None


def points(figure: str) -> str:
    """The 7 of 7/10."""
    return figure.partition("/")[0]


def _rounded(first: str, second: str) -> bool:
    """Whether one is the other to fewer decimals, and still to three digits or more."""
    coarse, fine = sorted((first, second), key=len)
    decimals = len(coarse.partition(".")[2])
    precise = len(coarse.replace(".", "").lstrip("0")) >= 3
    return precise and "." in fine and is_close(coarse, fine, 0.5 / 10**decimals)


class Result(Check):
    check: Literal["result"] = "result"
    within: PositiveFloat | None = Field(None, description="For a score, as for `label`.")

    def can_judge(self, case: Case) -> bool:
        return result_of(recorded_text(case)) is not None

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = result_of(recorded_text(case)) or ""

        def agrees(figure: str) -> bool:
            near = self.within and is_close(points(expected), points(figure), self.within)
            return figure == expected or bool(near) or _rounded(figure, expected)

        given, lines = set(figures(request_text(case.request))), _by_line(answer.output)
        worked = [
            own for line in lines if (own := [f for f in line if agrees(f) or f not in given])
        ]
        # The result may also lead, but one that only turns up on the way is not the answer.
        if worked and any(map(agrees, worked[-1][-_LAST_FEW:] + lines[0][:1])):
            return None
        return Fault(f"does not reach the recorded result {expected}", broken=False)

    def claim(self) -> str:
        near = f", to within {self.within:g}" if self.within else ""
        return f"Opens or closes with the figure that the recorded answer ends on{near}."
