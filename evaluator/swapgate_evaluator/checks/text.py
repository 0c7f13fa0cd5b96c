"""Checks of an answer's characters: what it contains, matches and measures."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, field_validator, model_validator

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.patterns import compile_pattern, matches
from swapgate_evaluator.checks.reading.words import fold

Text = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class _GivenText(Check):
    text: Text = Field(description="Plain text, not a pattern.")
    match_case: bool = Field(False, description="Whether letter case must match too.")

    def _normalised(self, text: str) -> str:
        return text if self.match_case else fold(text)

    def _is_in(self, answer: Answer) -> bool:
        return self._normalised(self.text) in self._normalised(answer.output)


class Contains(_GivenText):
    check: Literal["contains"] = "contains"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if self._is_in(answer):
            return None
        return Fault(f"does not contain {quoted([self.text])}", broken=True)

    def claim(self) -> str:
        return f"Contains {quoted([self.text])}."


class NotContains(_GivenText):
    check: Literal["not_contains"] = "not_contains"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if self._is_in(answer):
            return Fault(f"contains {quoted([self.text])}", broken=True)
        return None

    def claim(self) -> str:
        return f"Does not contain {quoted([self.text])}."


class Equals(_GivenText):
    check: Literal["equals"] = "equals"

    def decides(self, case: Case) -> bool:
        return True

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if self._normalised(answer.output.strip()) == self._normalised(self.text.strip()):
            return None
        return Fault(f"is not {quoted([self.text])}", broken=True)

    def claim(self) -> str:
        return f"Is {quoted([self.text])} and nothing else."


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
