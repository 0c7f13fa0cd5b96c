"""Choosing checks from what a cluster's recorded answers look like."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import AnyCheck
from swapgate_evaluator.checks.basic import JsonKeys, Label, Length, ToolCalls, json_object


def draft_checks(answers: Sequence[Answer]) -> list[AnyCheck]:
    if any(answer.tool_calls for answer in answers):
        return [ToolCalls()]
    outputs = [answer.output.strip() for answer in answers]
    objects = [value for output in outputs if (value := json_object(output))]
    if len(objects) == len(outputs):
        return [JsonKeys(keys=[key for key in objects[0] if all(key in o for o in objects)])]
    if all(len(output.split()) <= 3 for output in outputs):
        return [Label()]
    return [Length(min=max(min(map(len, outputs)) // 2, 1))]
