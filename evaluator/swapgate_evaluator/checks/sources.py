"""How an answer uses the text that it was given: it cites it, and does more than hand it back."""

from __future__ import annotations

import re
from typing import Literal

from swapgate_core.chat import text_of
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import request_text

_BRACKETED = re.compile(r"[\[【]([^\[\]【】\n]{1,60})[\]】]")
_NUMBER = re.compile(r"\d+")
_MOST = 0.8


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
        if not expected or expected & given:
            return None
        if not given:
            return Fault("cites no source", broken=True)
        return Fault(f"cites {quoted(sorted(given))}, not {quoted(sorted(expected))}", broken=False)

    def claim(self) -> str:
        return "Cites, in brackets, at least one of the sources that the recorded answer cites."


class NoEcho(Check):
    check: Literal["no_echo"] = "no_echo"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        asked = "".join(map(text_of, case.request.messages[-1:]))
        given = answer.output.strip()
        if len(given) < _MOST * len(asked) or given not in asked or not is_wording(given):
            return None
        if recorded_text(case).strip() in asked and len(recorded_text(case)) > len(given) / 2:
            return None
        return Fault("only repeats the request", broken=False)

    def claim(self) -> str:
        return "Does not just repeat the last message, unless production did."
