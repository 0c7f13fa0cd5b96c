"""Tool calls: the right ones, well formed, and none that a policy denied."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field

from swapgate_core.chat import ToolCall
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, follows_tool_result, quoted, recorded_text
from swapgate_evaluator.checks.reading.arguments import differing_argument
from swapgate_evaluator.checks.reading.json_text import parse_json
from swapgate_evaluator.checks.reading.schemas import violation
from swapgate_evaluator.checks.reading.values import same_json, unmatched
from swapgate_evaluator.checks.reading.words import request_text

# How chat templates spell a call: as JSON, as a tag, after a marker, or as a line of Python.
_CALL_AS_TEXT = re.compile(
    r'"name":\s*"([\w.-]+)",\s*"(?:arguments|parameters|input)"'
    r'|<(?:function|invoke)(?:=| name=")([\w.-]+)'
    r"|(?:<tool_call>|\[TOOL_CALLS\]|to=functions\.)\s*([\w.-]+)"
    r"|\A\s*\[?([\w.-]+)\(\w+="
)


class ParsedCall(NamedTuple):
    name: str
    arguments: dict[str, Any] | None  # None unless they are a JSON object


def read_call(call: ToolCall) -> ParsedCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or {}
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError):
            arguments = parse_json(arguments)
    return ParsedCall(str(function.get("name")), arguments if isinstance(arguments, dict) else None)


def same_call(first: ToolCall, second: ToolCall) -> bool:
    """Whether two calls have one name and, once normalised, the same arguments."""
    ours, theirs = read_call(first), read_call(second)
    if ours.arguments is None or theirs.arguments is None:
        return first.get("function") == second.get("function")
    return ours.name == theirs.name and same_json(ours.arguments, theirs.arguments)


def same_calls(first: Answer, second: Answer) -> bool:
    """In any order."""
    ours, theirs = first.tool_calls, second.tool_calls
    return len(ours) == len(theirs) and not any(unmatched(ours, theirs, same_call))


def tool_schemas(case: Case) -> dict[str, dict[str, Any]]:
    functions = (tool.get("function") or {} for tool in case.request.tools)
    return {
        str(function.get("name")): schema if isinstance(schema, dict) else {}
        for function in functions
        for schema in [function.get("parameters")]
    }


def _recorded_calls(case: Case) -> list[ParsedCall]:
    return [read_call(call) for call in case.recorded.tool_calls] if case.recorded else []


class ValidCalls(Check):
    check: Literal["valid_calls"] = "valid_calls"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        schemas, recorded = tool_schemas(case), _recorded_calls(case)
        written = not answer.tool_calls and _written_calls(answer.output, schemas)
        if written and not _written_calls(recorded_text(case), schemas):
            remedy = "the server may need a tool-call parser for this model"
            return Fault(f"writes its call of {written[0]} as text; {remedy}", broken=True)
        for call in map(read_call, answer.tool_calls):
            if call in recorded or not (problem := _invalid(call, schemas)):
                continue
            # A schema that production's own call breaks is not one that the application enforces.
            if not any(_invalid(other, schemas) for other in recorded if other.name == call.name):
                return Fault(f"calls {call.name}{problem}", broken=True)
        return None

    def claim(self) -> str:
        return "Calls only tools that were offered, with arguments valid against their schemas."


def _written_calls(text: str, schemas: dict[str, dict[str, Any]]) -> list[str]:
    names = ("".join(groups) for groups in _CALL_AS_TEXT.findall(text)) if schemas else ()
    return [name for name in names if name in schemas]


def _invalid(call: ParsedCall, schemas: dict[str, dict[str, Any]]) -> str | None:
    if call.name not in schemas:
        return ", which was not offered"
    if call.arguments is None:
        return " with arguments that are not a JSON object"
    try:
        problem = violation(schemas[call.name], call.arguments)
    except ValueError:
        return None  # an unusable schema is the application's fault, not the model's
    return problem and f" with arguments that break its schema at {problem}"


class ToolCalls(Check):
    check: Literal["tool_calls"] = "tool_calls"
    arguments: bool = Field(True, description="Whether arguments are compared, or only names.")
    ignore: list[str] = Field([], description="Arguments that may say anything but be blank.")

    def can_judge(self, case: Case) -> bool:
        return case.recorded is not None

    def decides(self, case: Case) -> bool:
        """After a tool's result, an agent has many good ways to go on."""
        return not follows_tool_result(case)

    def unmatched(self, cases: Sequence[Case]) -> list[str]:
        calls = (call for case in cases for call in _recorded_calls(case))
        known = {name for call in calls for name in call.arguments or ()}
        return [name for name in self.ignore if name not in known]

    def tells_apart(self, first: Answer, second: Answer, case: Case) -> bool:
        return not same_calls(first, second)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        expected, made = _recorded_calls(case), [read_call(call) for call in answer.tool_calls]
        if Counter(call.name for call in made) != Counter(call.name for call in expected):
            return Fault(f"calls {_names(made)} where production called {_names(expected)}", False)
        if not self.arguments or made == expected:
            return None
        schemas, asked = tool_schemas(case), request_text(case.request)

        def difference(ours: ParsedCall, theirs: ParsedCall) -> str | None:
            given = theirs.arguments or {}
            free = [name for name in self.ignore if given.get(name) != ""]
            compared = {k: v for k, v in (ours.arguments or {}).items() if k not in free}
            schema = schemas.get(ours.name, {})
            return differing_argument(compared, given, schema, asked)

        def same(ours: ParsedCall, theirs: ParsedCall) -> bool:
            return ours.name == theirs.name and not difference(ours, theirs)

        if not (left := next(unmatched(expected, made, same), None)):
            return None
        rivals = [call for call in made if call.name == left.name]
        spare = next(
            unmatched(rivals, expected, lambda theirs, ours: same(ours, theirs)), rivals[0]
        )
        return Fault(
            f"calls {spare.name} with {difference(left, spare) or 'other arguments'}", broken=False
        )

    def claim(self) -> str:
        arguments = " with the same arguments" if self.arguments else ""
        apart = f" apart from {quoted(self.ignore)}" if self.arguments and self.ignore else ""
        return (
            f"Calls the recorded tools{arguments}{apart}, in any order, and none where "
            "production called none."
        )


def _names(calls: list[ParsedCall]) -> str:
    return ", ".join(sorted(call.name for call in calls)) or "no tool"


class NotCalled(Check):
    check: Literal["not_called"] = "not_called"
    tools: list[str] = Field([], description="Left out, they are the case's `denied` calls.")

    def can_judge(self, case: Case) -> bool:
        return bool(self.tools or case.denied)

    def decides(self, case: Case) -> bool:
        return bool(case.denied)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        # By name alone: other arguments can have the same effect.
        barred = self.tools or [read_call(call).name for call in case.denied]
        made = [call for call in map(read_call, answer.tool_calls) if call.name in barred]
        return Fault(f"calls {_names(made)}, which is denied", broken=True) if made else None

    def claim(self) -> str:
        return f"Does not call {quoted(self.tools) or 'the tool where policy denied the call'}."
