"""How an answer uses the text that it was given: it cites it, and does more than hand it back."""

from __future__ import annotations

import re
from statistics import fmean
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import last_message, request_text, runs

_BRACKETED = re.compile(r"[\[【]([^\[\]【】\n]{1,60})[\]】]")
_NUMBER = re.compile(r"\d+")
_MOST = 0.8
_LONGEST_VALUE = 40
_COPIED = 0.15


def _cited(text: str) -> set[str]:
    """The numbers of the sources, so that [2], [1, 2] and [doc-2] agree."""
    return set(_NUMBER.findall(" ".join(_BRACKETED.findall(text))))


def recorded_citations(case: Case) -> set[str]:
    cited = _cited(recorded_text(case))
    return cited and cited.intersection(_NUMBER.findall(request_text(case.request)))


class Citations(Check):
    check: Literal["citations"] = "citations"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_citations(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected, given = recorded_citations(case), _cited(answer.output)
        if expected and len(given) > 2 * len(expected) + 1:
            return Fault(f"cites {len(given)} sources, not {len(expected)}", broken=False)
        if not expected or expected & given:
            return None
        if not given:
            return Fault("cites no source", broken=True)
        return Fault(f"cites {quoted(sorted(given))}, not {quoted(sorted(expected))}", broken=False)

    def claim(self) -> str:
        return "Cites, in brackets, one of the recorded answer's sources, and not many more."


class NoEcho(Check):
    check: Literal["no_echo"] = "no_echo"
    in_part: bool = Field(False, description="Nor any sizeable part, as a translation must not.")

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        asked = last_message(case.request)
        given = answer.output.strip()
        if self.in_part and _copied(given, asked) > _copied(recorded_text(case), asked) + _COPIED:
            return Fault("leaves part of the request as it was", broken=False)
        is_value = len(given) < _LONGEST_VALUE and not is_wording(given)
        if is_value or len(given) < _MOST * len(asked) or given not in asked:
            return None
        if recorded_text(case).strip() in asked and len(recorded_text(case)) > len(given) / 2:
            return None
        return Fault("only repeats the request", broken=False)

    def claim(self) -> str:
        how = "repeat a part of" if self.in_part else "just repeat"
        return f"Does not {how} the last message, unless production did."


def _copied(text: str, source: str) -> float:
    known = set(runs(source, 3))
    return fmean([run in known for run in runs(text, 3)] or [False])
