"""The decisions in a JSON answer."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.json_shape import NOT_JSON
from swapgate_evaluator.checks.reading.json_text import find_json
from swapgate_evaluator.checks.reading.values import is_wording, same_items, same_value, show
from swapgate_evaluator.checks.reading.words import figures, words


def child_path(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


class JsonValues(Check):
    check: Literal["json_values"] = "json_values"
    fields: list[str] = Field(
        min_length=1, description="Paths such as `total`, `buyer.city` or `items[].sku`."
    )

    def can_judge(self, case: Case) -> bool:
        return find_json(recorded_text(case)) is not None

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        given, expected = find_json(answer.output), find_json(recorded_text(case))
        if given is None:
            return NOT_JSON
        reason = expected and self._difference("", expected.value, given.value)
        return Fault(reason, broken=False) if reason else None

    def _difference(self, path: str, expected: Any, given: Any) -> str | None:
        inner = (f"{path}.", f"{path}[]") if path else ""
        if path in self.fields:
            same = _same(expected, given)
        elif not any(field.startswith(inner) for field in self.fields):
            return None
        elif isinstance(expected, dict) and isinstance(given, dict):
            reasons = (
                self._difference(child_path(path, key), expected.get(key), given.get(key))
                for key in expected | given
            )
            return next(filter(None, reasons), None)
        elif isinstance(expected, list) and isinstance(given, list):
            same = same_items(expected, given, lambda a, b: not self._difference(f"{path}[]", a, b))
        else:
            same = not (expected or given) or _same(expected, given)
        return None if same else f"has {path or 'the value'} {show(given)}, not {show(expected)}"

    def claim(self) -> str:
        return f"Has the recorded values of {quoted(self.fields)}."


def _same(expected: Any, given: Any) -> bool:
    if isinstance(expected, dict) and isinstance(given, dict):
        return all(_same(expected.get(key), given.get(key)) for key in expected | given)
    if isinstance(expected, list) and isinstance(given, list):
        return same_items(expected, given, _same)
    if same_value(expected, given):
        return True
    # Where production strayed into a sentence, only its substance can be asked for.
    if not is_wording(expected) or given is None:
        return False
    theirs, ours = set(words(expected)), set(words(str(given)))
    agrees = set(figures(str(given))) == set(figures(expected))
    return agrees and bool(ours) and 2 * len(theirs & ours) >= len(ours)
