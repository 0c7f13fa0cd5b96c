"""The decisions in a JSON answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import Field, PositiveFloat

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.json_shape import NOT_JSON
from swapgate_evaluator.checks.reading.json_text import find_json
from swapgate_evaluator.checks.reading.values import (
    is_close,
    is_explanation,
    same_items,
    same_json,
    show,
)


def child_path(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each scalar that is neither null nor blank, with its path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(child_path(path, key), item)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(f"{path}[]", item)
    elif value is not None and value != "":
        yield path, value


def filled_paths(text: str) -> set[str]:
    found = find_json(text)
    return {path for path, _ in leaves("", found.value)} if found else set()


def _unknown_paths(paths: list[str], cases: Sequence[Case]) -> list[str]:
    filled = set[str]().union(*(filled_paths(recorded_text(case)) for case in cases))
    return [
        path
        for path in paths
        if path not in filled and not any(f.startswith((f"{path}.", f"{path}[]")) for f in filled)
    ]


def _values_at(paths: set[str], answer: Answer) -> dict[str, list[Any]]:
    values = defaultdict(list)
    for path, value in leaves("", found.value) if (found := find_json(answer.output)) else ():
        if path in paths:
            values[path].append(value)
    return values


class JsonFilled(Check):
    check: Literal["json_filled"] = "json_filled"
    fields: list[str] = Field(min_length=1, description="Paths, as for `json_values`.")

    def unmatched(self, cases: Sequence[Case]) -> list[str]:
        return _unknown_paths(self.fields, cases)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if find_json(answer.output) is None:
            return NOT_JSON
        blank = set(self.fields) - filled_paths(answer.output)
        if blank and case.recorded:
            blank &= filled_paths(case.recorded.output)
        return Fault(f"has nothing in {quoted(sorted(blank))}", broken=False) if blank else None

    def tells_apart(self, first: Answer, second: Answer, case: Case) -> bool:
        fields = {path for path in self.fields if not is_explanation(path)}
        return bool(fields) and _values_at(fields, first) != _values_at(fields, second)

    def claim(self) -> str:
        return f"Has something, in any words, in {quoted(self.fields)}."


class JsonValues(Check):
    check: Literal["json_values"] = "json_values"
    fields: list[str] = Field(
        min_length=1, description="Paths such as `total`, `buyer.city` or `items[].sku`."
    )
    within: dict[str, PositiveFloat] = Field(
        {}, description="For fields that are scores, how far from the recorded one they may be."
    )

    def can_judge(self, case: Case) -> bool:
        return find_json(recorded_text(case)) is not None

    def decides(self, case: Case) -> bool:
        return self.can_judge(case)

    def unmatched(self, cases: Sequence[Case]) -> list[str]:
        return _unknown_paths(self.fields, cases)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        given, expected = find_json(answer.output), find_json(recorded_text(case))
        if given is None:
            return NOT_JSON
        reason = expected and self.difference(expected.value, given.value)
        return Fault(reason, broken=False) if reason else None

    def difference(self, expected: Any, given: Any, path: str = "") -> str | None:
        inner = (f"{path}.", f"{path}[]") if path else ""
        if path in self.fields:
            within = self.within.get(path)
            same = same_json(expected, given) or bool(within and is_close(expected, given, within))
        elif not any(field.startswith(inner) for field in self.fields):
            return None
        elif isinstance(expected, dict) and isinstance(given, dict):
            reasons = (
                self.difference(expected.get(key), given.get(key), child_path(path, key))
                for key in expected | given
            )
            return next(filter(None, reasons), None)
        elif isinstance(expected, list) and isinstance(given, list):
            same = same_items(expected, given, lambda a, b: not self.difference(a, b, f"{path}[]"))
        else:
            same = not (expected or given) or same_json(expected, given)
        return None if same else f"has {path or 'the value'} {show(given)}, not {show(expected)}"

    def claim(self) -> str:
        scores = (f", {quoted([path])} to within {gap:g}" for path, gap in self.within.items())
        return f"Has the recorded values of {quoted(self.fields)}{''.join(scores)}."
