"""Answers that are a decision in a word or two."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.values import is_wording, same_value
from swapgate_evaluator.checks.reading.words import words
from swapgate_evaluator.checks.text import Text

Place = Literal["whole", "first_line", "last_line"]


def label_in(text: str, place: Place) -> str:
    text = text.strip()
    if place == "first_line":
        return text.partition("\n")[0].strip()
    return text.rpartition("\n")[2].strip() if place == "last_line" else text


class Label(Check):
    check: Literal["label"] = "label"
    labels: list[Text] = Field([], description="The known labels, if there is a fixed set.")
    place: Place = Field("whole", description="Where in the answer the label stands.")
    in_sentence: bool = Field(False, description="Whether other words may stand around it.")

    def can_judge(self, case: Case) -> bool:
        """Where production strayed into a sentence, there is no label to repeat."""
        expected = label_in(recorded_text(case), self.place)
        return not is_wording(expected) if expected else bool(self.labels)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = label_in(recorded_text(case), self.place)
        given = label_in(answer.output, self.place)
        if not given:
            return Fault("is empty", broken=True)
        if same_value(expected, given) or (self.in_sentence and _mentions(given, expected)):
            return None
        known = any(same_value(label, given) for label in self.labels)
        if not expected:
            return None if known else Fault(f"is not one of {quoted(self.labels)}", broken=True)
        if not known and not self.in_sentence and is_wording(given):
            return Fault(f"gives a sentence, not a label such as {quoted([expected])}", broken=True)
        reason = f"says {quoted([given])}, not {quoted([expected])}"
        return Fault(reason, broken=bool(self.labels) and not known)

    def claim(self) -> str:
        place = "" if self.place == "whole" else f" on its {self.place.replace('_', ' ')}"
        among = f", one of {quoted(self.labels)}" if self.labels else ""
        return f"Gives the recorded {'label' if self.labels else 'value'}{place}{among}."


def _mentions(text: str, value: str) -> bool:
    wanted = words(value)
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(words(text))} "
