"""Marks for answers whose content no check can decide."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text


class OpenEnded(Check):
    check: Literal["open_ended"] = "open_ended"

    def opens(self, case: Case) -> bool:
        return True

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        return None

    def claim(self) -> str:
        return "May be right in many ways, so a judge or an oracle must decide its content."


class Retired(Check):
    """The kinds that compared words in suites of format 1. They load, and fail no answer."""

    model_config = ConfigDict(extra="allow")

    check: Literal["citations", "coverage", "key_facts", "on_topic", "still_declines"]

    def can_judge(self, case: Case) -> bool:
        return bool(case.key_terms if self.check == "coverage" else recorded_text(case))

    def opens(self, case: Case) -> bool:
        """`key_facts` also stood beside closed decisions. The others were drafted for prose."""
        return self.check != "key_facts"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        return None

    def claim(self) -> str:
        return "Is no longer checked by its words: a judge decides the content."
