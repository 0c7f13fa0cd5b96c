"""When two calls of one tool ask for the same thing."""

from __future__ import annotations

import functools
import re
from typing import Any

from swapgate_evaluator.checks.reading.values import is_wording, same_items, same_value, show
from swapgate_evaluator.checks.reading.words import figures, stem, words

_SHARED_WORDING = 1 / 3
_EXACT = re.compile(r"[/\\@<>=+#^]|\w\.\w{2}|(?:^|\s)-")
"""Paths, addresses, formulas and commands mean something else with any part added or removed."""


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
    return bool(stems := _stems(str(value))) and stems <= _stems(asked)


def _same(expected: Any, given: Any, rules: dict[str, Any], asked: str) -> bool:
    if isinstance(expected, dict) and isinstance(given, dict):
        return not differing_argument(expected, given, rules, asked)
    if isinstance(expected, list) and isinstance(given, list):
        return same_items(expected, given, lambda a, b: _same(a, b, _part(rules, "items"), asked))
    if same_value(expected, given):
        return True
    if "enum" in rules or not (isinstance(expected, str) and isinstance(given, str)):
        return False
    return _same_text(expected, given, asked)


def _same_text(expected: str, given: str, asked: str) -> bool:
    ours, theirs = _stems(expected), _stems(given)
    if is_wording(expected):
        facts = set(figures(expected)).intersection(figures(asked))
        shared = len(ours & theirs) >= _SHARED_WORDING * min(len(ours), len(theirs))
        return bool(theirs) and shared and facts.issubset(figures(given))
    if figures(expected) != figures(given) or not (ours and theirs):
        return False
    if _EXACT.search(expected) or _EXACT.search(given):
        return False
    # Two search phrases ask the same if they keep the request's words, whatever they add.
    taken = {term for term in ours & _stems(asked) if len(term) > 3}
    if len(taken) > 1 and taken <= theirs and "," not in expected + given:
        return True
    # "Paris" and "Paris, France" name one thing; "Paris, Texas" and "Paris, France" do not.
    shorter, longer = sorted((words(expected), words(given)), key=len)
    if 2 * len(shorter) < len(longer) and "," not in expected + given:
        return False
    said = _words(asked)
    return all(any(_same_word(word, other, said) for other in longer) for word in shorter)


def _same_word(first: str, second: str, said: frozenset[str]) -> bool:
    """A plural is the same word, and so is an abbreviation, unless the request used it as is."""
    short, long = sorted((first, second), key=len)
    abbreviates = len(short) > 1 and short.isalpha() and long.startswith(short)
    return long in (short, f"{short}s") or (abbreviates and short not in said)


@functools.lru_cache(maxsize=16)  # the request is asked about for every argument
def _words(text: str) -> frozenset[str]:
    return frozenset(words(text))


def _stems(text: str) -> set[str]:
    return set(map(stem, _words(text)))


def _part(schema: Any, key: str) -> dict[str, Any]:
    part = schema.get(key)
    return part if isinstance(part, dict) else {}
