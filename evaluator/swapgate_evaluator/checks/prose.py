"""What free text must keep of the recorded answer, however it is worded."""

from __future__ import annotations

import math
import re
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.words import figures, fold, request_text, stem

_FEW_FACTS = 4
"""An answer that repeats more figures than this is choosing among many, as another may not."""

_LIST_NUMBER = re.compile(r"^[ \t#*]*\d{1,3}[.)]\s", re.MULTILINE)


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


def result_of(text: str) -> str | None:
    """The figure that a text closes with, if it has one on its last line with any words."""
    lines = [line for line in text.splitlines() if any(map(str.isalnum, line))]
    return next(reversed(figures(_LIST_NUMBER.sub("", lines[-1]))), None) if lines else None


def repeated_figures(case: Case) -> list[str]:
    """The figures that the recorded answer takes from the request, if they are few."""
    stated = dict.fromkeys(figures(_LIST_NUMBER.sub("", recorded_text(case))))
    given = set(figures(request_text(case.request))) if stated else set()
    facts = [figure for figure in stated if figure in given and len(figure) > 1]
    return facts if len(facts) <= _FEW_FACTS else []


class KeyFacts(Check):
    check: Literal["key_facts"] = "key_facts"
    result: bool = Field(False, description="Also the figure that the recorded answer ends on.")

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.output == recorded_text(case):
            return None
        stated = figures(answer.output)
        result = result_of(recorded_text(case)) if self.result else None
        if result and result not in stated[-_FEW_FACTS:]:
            return Fault(f"does not end on the recorded result {result}", broken=False)
        facts = repeated_figures(case)
        missing = [fact for fact in facts if fact not in stated]
        if not missing:
            return None
        # Leaving some out is a matter of style; stating a look-alike in the place of one is not.
        known = figures(f"{recorded_text(case)}\n{request_text(case.request)}")
        invented = set(map(len, set(stated).difference(known))).intersection(map(len, missing))
        if invented or 2 * len(missing) > len(facts):
            return Fault(f"does not state {quoted(missing)}", broken=False)
        return None

    def claim(self) -> str:
        result = ", and ends on the same result" if self.result else ""
        return f"Keeps the figures and ids that the recorded answer took from the request{result}."
