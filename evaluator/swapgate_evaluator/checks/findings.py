"""What a case's checks say about an answer, taken together."""

from __future__ import annotations

import dataclasses
from typing import Literal, NamedTuple

from swapgate_core.chat import ToolCall
from swapgate_evaluator.case import Answer, Case, Fault
from swapgate_evaluator.checks.tools import read_call

_DECIDING = ("label", "choice", "result", "json_values", "tool_calls", "not_called")


class Finding(NamedTuple):
    kind: Literal["broken", "agrees", "unsure"]
    reasons: list[str]


def find_faults(case: Case, answer: Answer) -> list[Fault]:
    """One fault for each of the case's checks that the answer fails."""
    return [fault for check in case.checks if (fault := check.fault(answer, case))]


def examine(case: Case, answer: Answer) -> Finding:
    if not answer.output.strip() and not answer.tool_calls:
        return Finding("broken", ["is empty"])
    faults = find_faults(case, answer)
    reasons = [fault.reason for fault in faults]
    if any(fault.broken for fault in faults):
        return Finding("broken", reasons)
    same = is_closed(case) or bool(case.recorded and same_answer(case, case.recorded, answer))
    return Finding("agrees" if same and not faults else "unsure", reasons)


def is_closed(case: Case) -> bool:
    names = {check.check for check in case.checks}
    return "coverage" not in names and not names.isdisjoint(_DECIDING)


def same_answer(case: Case, first: Answer, second: Answer) -> bool:
    if first.output.split() == second.output.split() and (
        list(map(read_call, first.tool_calls)) == list(map(read_call, second.tool_calls))
    ):
        return True
    return is_closed(case) and not find_faults(dataclasses.replace(case, recorded=first), second)


def same_call(first: ToolCall, second: ToolCall) -> bool:
    return read_call(first) == read_call(second)
