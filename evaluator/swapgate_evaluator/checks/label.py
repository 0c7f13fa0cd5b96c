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
from swapgate_evaluator.checks.reading.words import request_text
from swapgate_evaluator.checks.text import Text

Place = Literal["whole", "first_line", "last_line", "opening", "anywhere"]

_CLAUSE_END = re.compile(r"[.,:;!](?!\d)|[\n(–—。，、：！]| - ")
_SENTENCE_START = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|(?=\[\[)")
_BETWEEN_LABELS = re.compile(r"[,;|\n，、]")
_LEAD_IN = re.compile(r"^[^:\d]{1,30}:\**\s")
_PLACES = {"whole": "", "opening": " before anything else", "anywhere": " in a sentence"}


def label_in(text: str, place: Place) -> str:
    text = text.strip()
    if place == "opening":
        return _CLAUSE_END.split(text, maxsplit=1)[0].strip()
    if place == "first_line":
        return text.partition("\n")[0].strip()
    if place == "last_line":
        sentence = _SENTENCE_START.split(text.rpartition("\n")[2].rstrip("。！"))[-1]
        return _LEAD_IN.sub("", sentence).strip() or sentence.strip()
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

    def decides(self, case: Case) -> bool:
        """A sentence can name a label in order to deny it, so only a judge can read one."""
        return bool(recorded_text(case)) and not self._in_prose and self.can_judge(case)

    @property
    def _in_prose(self) -> bool:
        return self.in_sentence or self.place == "anywhere"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = label_in(recorded_text(case), self.place)
        given = label_in(answer.output, self.place)
        if self._agrees(expected, given):
            return None
        if self.place == "opening" and self.labels and not self._is_known(given):
            given = label_in(_LEAD_IN.sub("", answer.output.strip()), self.place)
            if self._agrees(expected, given):
                return None
        parts = labels_in(given) if self.several else [given]
        unknown = [part for part in parts if not self._is_known(part)]
        if not expected:
            return Fault(f"is not one of {quoted(self.labels)}", broken=True) if unknown else None
        if self._in_prose:
            wanted = self._mentioned(expected) or [expected]
            named = all(mentions(given, label) for label in wanted)
            return None if named else Fault(f"does not name {quoted(wanted)}", broken=False)
        # The request may offer a rare label that no recorded answer used.
        asked = request_text(case.request)
        unusable = bool(self.labels) and not all(mentions(asked, part) for part in unknown)
        if unusable and self.place == "whole":
            return Fault(f"says {quoted([given])}, which is no known label", broken=True)
        return Fault(f"says {quoted([given])}, not {quoted([expected])}", broken=False)

    def _agrees(self, expected: str, given: str) -> bool:
        if self.several:
            return set(map(plain, labels_in(expected))) == set(map(plain, labels_in(given)))
        return same_value(expected, given) or bool(
            self.within and is_close(expected, given, self.within)
        )

    def _is_known(self, text: str) -> bool:
        return any(same_value(label, text) for label in self.labels)

    def _mentioned(self, text: str) -> list[str]:
        return [label for label in self.labels if mentions(text, label)]

    def claim(self) -> str:
        place = _PLACES.get(self.place, f" on its {self.place.replace('_', ' ')}")
        if self.several:
            return f"Gives the recorded labels{place}, in any order."
        if self.within:
            return f"Gives the recorded score{place}, to within {self.within:g}."
        among = f", one of {quoted(self.labels)}" if self.labels else ""
        return f"Gives the recorded {'label' if self.labels else 'value'}{place}{among}."
