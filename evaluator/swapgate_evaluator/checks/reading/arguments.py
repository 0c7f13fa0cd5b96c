"""When two calls of one tool ask for the same thing."""

from __future__ import annotations

from typing import Any

from swapgate_evaluator.checks.reading.values import mentions, same_items, same_value, show


def differing_argument(
    expected: dict[str, Any], given: dict[str, Any], schema: Any, asked: str
) -> str | None:
    """The first recorded argument that `given` contradicts or drops, in words.

    Models fill in optional arguments as they please, so an extra one is no difference, and a
    missing one is only if the request (`asked`) supplied its value.
    """
    for name, value in expected.items():
        rules = _part(_part(schema, "properties"), name)
        if given.get(name) is not None:
            if not _same(value, given[name], rules, asked) and value is not None:
                return f"{name} {show(given[name])}, not {show(value)}"
        elif _needed(name, value, schema, asked):
            return f"no {name}, where production gave {show(value)}"
    return None


def _needed(name: str, value: Any, schema: Any, asked: str) -> bool:
    if value is None or value == _part(_part(schema, "properties"), name).get("default"):
        return False
    required = schema.get("required")
    if isinstance(required, list) and name in required:
        return True
    return value is True or _supplied(value, asked)


def _supplied(value: Any, asked: str) -> bool:
    if isinstance(value, dict | list):
        return any(
            _supplied(v, asked) for v in (value.values() if isinstance(value, dict) else value)
        )
    return mentions(asked, str(value))


def _same(expected: Any, given: Any, rules: dict[str, Any], asked: str) -> bool:
    if isinstance(expected, dict) and isinstance(given, dict):
        return not differing_argument(expected, given, rules, asked)
    if isinstance(expected, list) and isinstance(given, list):
        return same_items(expected, given, lambda a, b: _same(a, b, _part(rules, "items"), asked))
    return same_value(expected, given)


def _part(schema: Any, key: str) -> dict[str, Any]:
    part = schema.get(key)
    return part if isinstance(part, dict) else {}
