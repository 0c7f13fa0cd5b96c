"""Answers that go on after they have nothing left to say."""

from __future__ import annotations

import re
from statistics import fmean
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.words import request_text, runs, stem, words

_RUN = 6  # words; shorter runs recur in any list or table
_MORE_REPEATS = 0.25
_CODE = re.compile(r"```.*?```", re.DOTALL)  # a program is often shown in parts, then whole

_LONGER = 2.5
_LEAST = 400  # characters
_ON_TOPIC = 0.1


def _repeats(text: str) -> float:
    """The share of the text that it has already said in the same words."""
    found = runs(_CODE.sub("", text), _RUN)
    return 1 - len(set(found)) / len(found) if found else 0


class NoLoop(Check):
    check: Literal["no_loop"] = "no_loop"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.output == recorded_text(case):
            return None
        repeats = _repeats(answer.output)
        if repeats <= _MORE_REPEATS or repeats <= _MORE_REPEATS + _repeats(recorded_text(case)):
            return None
        return Fault(f"repeats itself for {repeats:.0%} of its length", broken=True)

    def claim(self) -> str:
        return "Does not repeat itself much more than the recorded answer does."


def _subjects(text: str) -> list[str]:
    return [stem(word) for word in words(text) if len(word) > 4 or not word.isascii()]


class OnTopic(Check):
    check: Literal["on_topic"] = "on_topic"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        text, recorded = answer.output, recorded_text(case)
        if len(text) <= max(_LONGER * len(recorded), _LEAST):
            return None
        # A thorough answer is long too, but it keeps coming back to what was asked.
        known, said = set(_subjects(f"{request_text(case.request)}\n{recorded}")), _subjects(text)
        halves = said[: len(said) // 2], said[len(said) // 2 :]
        if any(half and fmean(word in known for word in half) < _ON_TOPIC for half in halves):
            return Fault("rambles: it is far longer, and half of it is off the subject", False)
        return None

    def claim(self) -> str:
        return "Keeps to the subject if it is far longer than the recorded answer."
