"""What a check is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from swapgate_core.config.base import Share
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.case import Fault as Fault
from swapgate_evaluator.checks.reading.json_text import find_json

When = Literal["text", "json", "prose"]

_CONFIG = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Rates(BaseModel):
    """What a check did when the suite was drafted."""

    model_config = _CONFIG

    recorded_pass: Share = Field(description="The share of recorded answers that pass.")
    faults_caught: Share = Field(description="The share of seeded faults that fail.")


class Check(BaseModel, ABC):
    model_config = _CONFIG

    check: str
    when: When | None = Field(
        None,
        description="Only for cases whose recorded answer is text (calls no tool), text that is "
        "JSON, or text that is not.",
    )
    measured: Rates | None = None

    @abstractmethod
    def fault(self, answer: Answer, case: Case) -> Fault | None:
        """Why the answer fails, or None if it passes."""

    @abstractmethod
    def claim(self) -> str:
        """What a passing answer does, as a sentence."""

    def can_judge(self, case: Case) -> bool:
        """Whether the case holds what this check compares an answer with."""
        return True

    def applies(self, case: Case) -> bool:
        return (self.when is None or is_kind(case.recorded, self.when)) and self.can_judge(case)

    def describe(self) -> str:
        """The claim and its scope, for the person who reviews it."""
        if self.when is None:
            return self.claim()
        kind = "JSON" if self.when == "json" else self.when
        return f"{self.claim()} Only where production answered in {kind}."

    @model_serializer(mode="wrap")
    def _named(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The name leads even when defaults are left out, and the rates come last."""
        fields = {"check": self.check, **dump(self)}
        return dict(sorted(fields.items(), key=lambda field: field[0] == "measured"))


def is_kind(answer: Answer | None, kind: When) -> bool:
    if answer is None or answer.tool_calls:
        return False
    if kind == "text":
        return True
    found = find_json(answer.output)
    return (found is not None and found.is_the_answer) == (kind == "json")


def recorded_text(case: Case) -> str:
    return case.recorded.output if case.recorded else ""


def may_hold_back(case: Case) -> bool:
    """Whether text may just say that no tool fits. Answering unaided is then all right too."""
    return bool(case.request.tools) and case.request.messages[-1]["role"] != "tool"


def quoted(values: Iterable[object], most: int = 8) -> str:
    """A short list of users' values, for a sentence."""
    texts = [f'"{one_line(str(value), 60)}"' for value in values]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")
