"""A case from a catalog."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from swapgate_evaluator.case import Answer, Case


@dataclass(frozen=True, kw_only=True)
class Task(Case):
    """Its layer is its `template`, and its `checks` are the hard ones."""

    mode: Literal["single", "swarm"] = "single"
    keywords: Sequence[str] = ()
    min_output_length: int = 0
    budget_usd: float | None = None
    timeout_s: float | None = None

    def missing_keywords(self, answer: Answer) -> list[str]:
        output = fold(answer.output)
        return [keyword for keyword in self.keywords if fold(keyword) not in output]

    def shortfall(self, answer: Answer) -> str | None:
        """Why the answer is too short, if it is. Space around it does not count."""
        length = len(answer.output.strip())
        if length >= self.min_output_length:
            return None
        return f"has {length} characters, fewer than {self.min_output_length}"


def fold(text: str) -> str:
    """Make alike what reads alike: letter case, Unicode forms, apostrophes and line breaks."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
