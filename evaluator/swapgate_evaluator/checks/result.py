"""The figure that an answer works its way to."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field, PositiveFloat

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.values import is_close
from swapgate_evaluator.checks.reading.words import NUMBERING, figures, request_text

_BETWEEN_STATEMENTS = re.compile(r"[.!?]\s|[\n。=]")
_EMPHASIS = re.compile(r"\*\*(.+?)\*\*|\\boxed\{(.+)\}")
_NEGATIVE = re.compile(r"(?<![\w)%])[-−][$€£¥₹]?(\d[\d.,]*)")


def conclusion(text: str) -> str:
    """The last sentence with a figure, or the right-hand side if that is an equation."""
    text = NUMBERING.sub("", text).replace(" out of ", "/").replace(" / ", "/")
    return next(filter(figures, reversed(_BETWEEN_STATEMENTS.split(text))), "")


def result_of(text: str, case: Case) -> str | None:
    """The conclusion's last figure. One in bold or in a box goes first, then one of its own.

    So it is 18 in "She makes $18 from the 9 eggs" if the request gave the 9.
    """
    line = conclusion(text)
    stressed = figures(" ".join(map("".join, _EMPHASIS.findall(line))))
    if len(found := stressed or figures(line)) > 1:
        supplied = set(figures(request_text(case.request)))
        found = [figure for figure in found if figure not in supplied] or found
    if not found:
        return None
    return f"-{found[-1]}" if found[-1] in figures(" ".join(_NEGATIVE.findall(line))) else found[-1]


def points(figure: str) -> str:
    """The 7 of 7/10."""
    return figure.partition("/")[0]


def _rounded(first: str, second: str) -> bool:
    """Whether one is the other to fewer decimals, and still to three digits or more."""
    coarse, fine = sorted((first, second), key=len)
    decimals = len(coarse.partition(".")[2])
    precise = len(coarse.replace(".", "").lstrip("-0")) >= 3
    return precise and "." in fine and is_close(coarse, fine, 0.5 / 10**decimals)


class Result(Check):
    check: Literal["result"] = "result"
    within: PositiveFloat | None = Field(None, description="For a score, as for `label`.")

    def can_judge(self, case: Case) -> bool:
        return bool(conclusion(recorded_text(case)))

    def decides(self, case: Case) -> bool:
        return self.can_judge(case)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected, given = result_of(recorded_text(case), case), result_of(answer.output, case)
        if expected in (given, None):
            return None
        if not (expected and given):
            return Fault(f"gives no figure, where production ends on {expected}", broken=False)
        near = self.within and is_close(points(expected), points(given), self.within)
        if near or _rounded(expected, given):
            return None
        return Fault(f"ends on {given}, not {expected}", broken=False)

    def claim(self) -> str:
        near = f", to within {self.within:g}" if self.within else ""
        return f"Ends on the figure that the recorded answer ends on{near}."
