"""What a check is."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from swapgate_core.config.base import Share
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.case import Fault as Fault
from swapgate_evaluator.checks.reading.json_text import find_json

When = Literal["text", "json", "prose", "calls"]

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
        "JSON, text that is not, or tool calls.",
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

    def decides(self, case: Case) -> bool:
        """Whether it compares the decision that the answer exists to give, such as its label."""
        return False

    def opens(self, case: Case) -> bool:
        """Whether it marks the answer as having content that no check decides."""
        return False

    def tells_apart(self, first: Answer, second: Answer, case: Case) -> bool:
        """Whether two answers differ in what this check compares."""
        if not self.decides(case):
            return False
        against_first = dataclasses.replace(case, recorded=first)
        return not self.decides(against_first) or self.fault(second, against_first) is not None

    def unmatched(self, cases: Sequence[Case]) -> list[str]:
        """The fields or arguments that it names and no recorded answer has, as after a typo."""
        return []

    def applies(self, case: Case) -> bool:
        return (self.when is None or is_kind(case.recorded, self.when)) and self.can_judge(case)

    def describe(self) -> str:
        """The claim and its scope, for the person who reviews it."""
        if self.when is None:
            return self.claim()
        kind = {"json": "JSON", "calls": "tool calls"}.get(self.when, self.when)
        return f"{self.claim()} Only where production answered in {kind}."

    @model_serializer(mode="wrap")
    def _named(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The name leads even when defaults are left out, and the rates come last."""
        fields = {"check": self.check, **dump(self)}
        return dict(sorted(fields.items(), key=lambda field: field[0] == "measured"))


def kinds_of(base: type[Check]) -> dict[str, type[Check]]:
    """The subclasses at any depth that have a name. Raises TypeError if two have the same."""
    kinds: dict[str, type[Check]] = {}
    for child in base.__subclasses__():
        field = child.model_fields["check"]
        own = [] if field.is_required() else [(field.default, child)]
        for name, kind in (*own, *kinds_of(child).items()):
            if kinds.setdefault(name, kind) is not kind:
                raise TypeError(
                    f"{kind.__name__} and {kinds[name].__name__} are both the check {name}. "
                    'Give each a name of its own: check: Literal["NAME"] = "NAME".'
                )
    return kinds


def is_kind(answer: Answer | None, kind: When) -> bool:
    if answer is None or answer.tool_calls:
        return answer is not None and kind == "calls"
    if kind in ("text", "calls"):
        return kind == "text"
    found = find_json(answer.output)
    return (found is not None and found.is_the_answer) == (kind == "json")


def is_marked_open(case: Case) -> bool:
    return any(isinstance(check, Check) and check.opens(case) for check in case.checks)


def recorded_text(case: Case) -> str:
    return case.recorded.output if case.recorded else ""


def follows_tool_result(case: Case) -> bool:
    return any(message["role"] == "tool" for message in case.request.messages[-1:])


def quoted(values: Iterable[object], most: int = 8) -> str:
    """A short list of users' values, for a sentence."""
    texts = [f'"{one_line(str(value), 60)}"' for value in values]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")
