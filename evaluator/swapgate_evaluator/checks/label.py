"""Answers that are a decision in a word or two."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field, PositiveFloat

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.values import (
    is_close,
    is_wording,
    mentions,
    plain,
    same_value,
)
from swapgate_evaluator.checks.reading.words import words
from swapgate_evaluator.checks.text import Text

Place = Literal["whole", "first_line", "last_line", "opening", "anywhere"]

_CLAUSE_END = re.compile(r"[.,:;!](?!\d)|[\n(–—。，、：！]| - ")
_BETWEEN_LABELS = re.compile(r"[,;|\n，、]")
_LEAD_IN = re.compile(r"^[^:\d]{1,30}:\**\s")
_OPENING_WORDS, _CLOSING_WORDS = 4, 2
_PLACES = {"whole": "", "opening": " before anything else", "anywhere": " anywhere in its text"}


def label_in(text: str, place: Place) -> str:
    text = text.strip()
    if place == "opening":
        return _CLAUSE_END.split(text, maxsplit=1)[0].strip()
    if place == "first_line":
        return text.partition("\n")[0].strip()
    if place == "last_line":
        line = text.rpartition("\n")[2]
        return _LEAD_IN.sub("", line).strip() or line.strip()
    return text


def labels_in(text: str) -> list[str]:
    return [label for part in _BETWEEN_LABELS.split(text) if (label := part.strip(" \t\r-*•"))]


class Label(Check):
    check: Literal["label"] = "label"
    labels: list[Text] = Field([], description="The known labels, if there is a fixed set.")
    place: Place = Field("whole", description="Where in the answer the label stands.")
    in_sentence: bool = Field(False, description="Whether other words may stand around it.")
    several: bool = Field(False, description="Whether it is a list of labels, in any order.")
    within: PositiveFloat | None = Field(
        None, description="For a score, how far from the recorded one it may be."
    )

    def can_judge(self, case: Case) -> bool:
        """Where production strayed into a sentence, there is no label to repeat."""
        if self.place == "anywhere":
            return len(self._mentioned(recorded_text(case))) == 1
        expected = label_in(recorded_text(case), self.place)
        return (self.several or not is_wording(expected)) if expected else bool(self.labels)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = label_in(recorded_text(case), self.place)
        given = label_in(answer.output, self.place)
        if not given:
            return Fault("is empty", broken=True)
        if self.place == "anywhere":
            return self._missing(self._mentioned(expected), self._mentioned(given))
        if self.place in ("opening", "last_line") and not self._is_known(given):
            given = self._label_at_edge(answer.output) or given
        if self._agrees(expected, given):
            return None
        known = all(map(self._is_known, labels_in(given) if self.several else [given]))
        if not expected:
            return None if known else Fault(f"is not one of {quoted(self.labels)}", broken=True)
        if not known and not self.in_sentence and is_wording(given):
            return Fault(f"gives a sentence, not a label such as {quoted([expected])}", broken=True)
        reason = f"says {quoted([given])}, not {quoted([expected])}"
        return Fault(reason, broken=bool(self.labels) and not known)

    def _agrees(self, expected: str, given: str) -> bool:
        if self.several:
            return set(map(plain, labels_in(expected))) == set(map(plain, labels_in(given)))
        if self.within and is_close(expected, given, self.within):
            return True
        return same_value(expected, given) or (self.in_sentence and mentions(given, expected))

    def _is_known(self, text: str) -> bool:
        return any(same_value(label, text) for label in self.labels)

    def _mentioned(self, text: str) -> list[str]:
        return [label for label in self.labels if mentions(text, label)]

    def _missing(self, expected: list[str], given: list[str]) -> Fault | None:
        """Reasons may weigh other labels too, so only the absence of the right one tells."""
        if set(expected) <= set(given):
            return None
        return Fault(f"names {quoted(given) or 'no label'}, not {quoted(expected)}", not given)

    def _label_at_edge(self, text: str) -> str | None:
        """The label after a lead-in such as "Answer:", or joined to the reasons beside it."""
        said = words(text)
        edge = said[:_OPENING_WORDS] if self.place == "opening" else said[-_CLOSING_WORDS:]
        found = [] if "not" in edge[:1] else self._mentioned(" ".join(edge))
        return found[0] if len(found) == 1 else None

    def claim(self) -> str:
        place = _PLACES.get(self.place, f" on its {self.place.replace('_', ' ')}")
        if self.several:
            return f"Gives the recorded labels{place}, in any order."
        if self.within:
            return f"Gives the recorded score{place}, to within {self.within:g}."
        among = f", one of {quoted(self.labels)}" if self.labels else ""
        return f"Gives the recorded {'label' if self.labels else 'value'}{place}{among}."
