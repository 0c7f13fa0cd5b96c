"""One check for each kind of answer: prose, label, JSON and tool calls."""

from __future__ import annotations

import json
from typing import Any, Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


class Length(Check):
    check: Literal["length"] = "length"
    min: int

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        short = len(answer.output.strip()) < self.min
        return Fault(f"is shorter than {self.min} characters", broken=True) if short else None

    def describe(self) -> str:
        return f"Has at least {self.min} characters."


class Label(Check):
    check: Literal["label"] = "label"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected = (case.recorded or Answer()).output.strip()
        if answer.output.strip().casefold() == expected.casefold():
            return None
        return Fault(f"gives another label than {expected!r}", broken=False)

    def describe(self) -> str:
        return "Gives the recorded label."


class JsonKeys(Check):
    check: Literal["json_keys"] = "json_keys"
    keys: list[str]

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if (value := json_object(answer.output)) is None:
            return Fault("is not a JSON object", broken=True)
        missing = [key for key in self.keys if key not in value]
        return Fault(f"lacks the keys {', '.join(missing)}", broken=True) if missing else None

    def describe(self) -> str:
        return f"Is a JSON object with the keys {', '.join(self.keys)}."


class ToolCalls(Check):
    check: Literal["tool_calls"] = "tool_calls"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        made, expected = (
            sorted(call["function"]["name"] for call in side.tool_calls)
            for side in (answer, case.recorded or Answer())
        )
        return None if made == expected else Fault(f"calls {made}, not {expected}", broken=False)

    def describe(self) -> str:
        return "Calls the recorded tools, in any order."
