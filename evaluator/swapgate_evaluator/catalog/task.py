"""A case from a catalog."""

from __future__ import annotations

import functools
import unicodedata
from dataclasses import dataclass
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import Check, Fault

TURN_LIMIT = "turn-limit"
"""The finish reason, and then the status, of an agent that was still calling tools at the end."""

_OVERRUNS = {
    "timeout": "ran past its time limit",
    "over-budget": "needs more than its budget",
    TURN_LIMIT: "ran out of turns",
}


@dataclass(frozen=True, kw_only=True)
class Task(Case):
    """Its layer is its `template`. Its keywords and least length are among its `checks`."""

    mode: Literal["single", "swarm"] = "single"
    budget_usd: float | None = None
    timeout_s: float | None = None

    def overran(self, status: str) -> str | None:
        """Which of its own limits the task broke. That is a failure, unlike a provider's fault."""
        if status == "timeout" and self.mode == "single" and self.timeout_s is None:
            return None
        return _OVERRUNS.get(status)


class Keyword(Check):
    """The one check that the combined judge scores by degree. Any other is a veto."""

    check: Literal["keyword"] = "keyword"
    word: str

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if fold(self.word) in fold(answer.output):
            return None
        return Fault(f"lacks the keyword {self.word}", broken=False)

    def claim(self) -> str:
        return f"Mentions {self.word}."


@functools.lru_cache(maxsize=4)  # an answer is searched once for each keyword
def fold(text: str) -> str:
    """Make alike what reads alike: letter case, Unicode forms, apostrophes and line breaks."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
