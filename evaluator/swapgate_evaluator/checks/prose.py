"""What free text must keep of the recorded answer, however it is worded."""

from __future__ import annotations

import math
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted
from swapgate_evaluator.checks.reading.words import fold, stem


class Coverage(Check):
    check: Literal["coverage"] = "coverage"
    min: float = Field(
        gt=0, le=1, description="The share of the case's `key_terms` to be mentioned."
    )

    def can_judge(self, case: Case) -> bool:
        return bool(case.key_terms)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        text, total = fold(answer.output), len(case.key_terms)
        missing = [term for term in case.key_terms if stem(fold(term)) not in text]
        found, needed = total - len(missing), max(math.floor(round(self.min * total, 6)), 1)
        if found >= needed or not total:
            return None
        reason = f"mentions {found} of {total} key terms and needs {needed}"
        return Fault(f"{reason}; it lacks {quoted(missing, 5)}", broken=False)

    def claim(self) -> str:
        return f"Mentions at least {self.min:.0%} of the recorded answer's key terms."
