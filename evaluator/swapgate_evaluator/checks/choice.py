"""Answers that pick one of the request's lettered options, in any words."""

from __future__ import annotations

import functools
import re
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.values import same_value
from swapgate_evaluator.checks.reading.words import last_message

_OPTION = re.compile(r"^[ \t*-]*\(?([A-J])[).:]\**[ \t]+(.+)", re.MULTILINE)
_LETTER = r"(?!A [a-z]{3}|I [a-z]|I')([A-J])\b"  # not the article, nor the pronoun
_SIGNS = (
    re.compile(r"(?i:answer|boxed|(?:correct|right|best) \w+)(?:\W|is|would be|option)*" + _LETTER),
    re.compile(r"\A\W*([A-J])(?:[).:*\n]|\Z)"),
    re.compile(r"(?:[(*]|(?i:option|choice) )([A-J])\b|\b([A-J])(?:\)|\W*\Z)"),
)
"""How a choice is announced, surest first. Of several alike, the last one counts."""


def options_of(case: Case) -> dict[str, str]:
    return _options(last_message(case.request))


def _options(question: str) -> dict[str, str]:
    options = dict(_OPTION.findall(question))
    return options if options.keys() >= {"A", "B"} else {}


@functools.lru_cache(maxsize=64)
def _chosen(text: str, question: str) -> str | None:
    if not (options := _options(question)):
        return None
    stated, opening, marked = _SIGNS
    # Going through the options one by one also opens with a letter.
    for sign in (stated, marked) if len(_OPTION.findall(text)) > 1 else (stated, opening, marked):
        letters = ["".join(found) for found in sign.findall(text)]
        if letters := [letter for letter in letters if letter in options]:
            return letters[-1]
    named = [letter for letter, option in options.items() if same_value(option, text)]
    return named[0] if len(named) == 1 else None


def recorded_choice(case: Case) -> str | None:
    return _chosen(recorded_text(case), last_message(case.request))


class Choice(Check):
    check: Literal["choice"] = "choice"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case) and options_of(case))

    def decides(self, case: Case) -> bool:
        return recorded_choice(case) is not None

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = recorded_choice(case)
        given = _chosen(answer.output, last_message(case.request))
        if expected in (given, None):
            return None
        if given is None:
            return Fault("picks no option that can be read", broken=False)
        return Fault(f"picks {given}, not {expected}", broken=False)

    def claim(self) -> str:
        return "Picks the same lettered option as the recorded answer."
