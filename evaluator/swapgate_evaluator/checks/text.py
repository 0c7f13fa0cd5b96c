"""Checks of an answer's characters: what it contains, matches and measures."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, field_validator, model_validator

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.patterns import compile_pattern, matches
from swapgate_evaluator.checks.reading.words import fold

Text = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class Contains(Check):
    check: Literal["contains"] = "contains"
    text: Text = Field(description="Plain text, not a pattern.")
    match_case: bool = Field(False, description="Whether letter case must match too.")

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if _holds(answer.output, self.text, self.match_case):
            return None
        return Fault(f"does not contain {quoted([self.text])}", broken=True)

    def claim(self) -> str:
        return f"Contains {quoted([self.text])}."


class NotContains(Check):
    check: Literal["not_contains"] = "not_contains"
    text: Text = Field(description="Plain text, not a pattern.")
    match_case: bool = Field(False, description="Whether letter case must match too.")

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if _holds(answer.output, self.text, self.match_case):
            return Fault(f"contains {quoted([self.text])}", broken=True)
        return None

    def claim(self) -> str:
        return f"Does not contain {quoted([self.text])}."


class Equals(Check):
    check: Literal["equals"] = "equals"
    text: Text = Field(description="Plain text, not a pattern.")
    match_case: bool = Field(False, description="Whether letter case must match too.")

    def decides(self, case: Case) -> bool:
        return True

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        given, wanted = answer.output.strip(), self.text.strip()
        if given == wanted or (not self.match_case and fold(given) == fold(wanted)):
            return None
        return Fault(f"is not {quoted([self.text])}", broken=True)

    def claim(self) -> str:
        return f"Is {quoted([self.text])} and nothing else."


def _holds(output: str, text: str, match_case: bool) -> bool:
    return text in output if match_case else fold(text) in fold(output)


class Regex(Check):
    check: Literal["regex"] = "regex"
    pattern: Text = Field(description="RE2 syntax. It may match anywhere in the answer.")

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        compile_pattern(pattern)
        return pattern

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if matches(self.pattern, answer.output):
            return None
        return Fault(f"does not match {quoted([self.pattern])}", broken=True)

    def claim(self) -> str:
        return f"Matches the pattern {quoted([self.pattern])}."


class Length(Check):
    check: Literal["length"] = "length"
    min: NonNegativeInt = Field(0, description="In characters.")
    max: NonNegativeInt | None = Field(None, description="In characters.")
    min_ratio: PositiveFloat | None = Field(None, description="Times the recorded answer's length.")
    max_ratio: PositiveFloat | None = Field(
        None, description="Times the recorded answer's length, which counts as at least 200."
    )

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.max is None and not (self.min or self.min_ratio or self.max_ratio):
            raise ValueError("give min, max, min_ratio or max_ratio")
        if self.max is not None and self.max < self.min:
            raise ValueError("max is below min")
        return self

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        size = len(answer.output.strip())
        if size < self.min:
            return Fault(f"is under {self.min} characters" if size else "is empty", broken=True)
        if self.max is not None and size > self.max:
            return Fault(f"is over {self.max} characters", broken=True)
        if self.min_ratio and size < self.min_ratio * len(recorded_text(case).strip()):
            return Fault(f"is under {self.min_ratio:g} times the recorded length", broken=False)
        if self.max_ratio and size > self.max_ratio * max(len(recorded_text(case)), 200):
            return Fault(f"is over {self.max_ratio:g} times the recorded length", broken=False)
        return None

    def claim(self) -> str:
        bounds = []
        if self.min:
            bounds.append("not empty" if self.min == 1 else f"at least {self.min} characters")
        if self.max is not None:
            bounds.append(f"at most {self.max} characters")
        if self.min_ratio:
            bounds.append(f"at least {self.min_ratio:g} times as long as the recorded answer")
        if self.max_ratio:
            bounds.append(f"at most {self.max_ratio:g} times as long as the recorded answer")
        return f"Is {' and '.join(bounds)}."
