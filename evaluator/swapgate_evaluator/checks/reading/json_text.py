"""Finding the JSON in an answer, and how lenient a parser must be to read it."""

from __future__ import annotations

import functools
import json
import re
from typing import Any, Literal, NamedTuple, NoReturn

Leniency = Literal["fence", "text_around", "raw_newlines"]

MAX_DEPTH = 100
_MAX_STARTS = 8  # each try may read to the end, so their number is bounded
_START = re.compile(r'\{\s*["}]|^[ \t]*\[|(?<=```)\[|(?<=```json)\s*\[', re.MULTILINE)
_OPENING_FENCE = re.compile(r"```\w*\s*")


class FoundJson(NamedTuple):
    value: dict[str, Any] | list[Any]
    leniencies: frozenset[Leniency]
    is_the_answer: bool
    """False for a sample inside prose, which is less than half of the text."""


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_STRICT = json.JSONDecoder(parse_constant=_refuse)
_LOOSE = json.JSONDecoder(parse_constant=_refuse, strict=False)


def parse_json(text: str) -> Any:
    """The value of a text that is JSON and nothing else. Raises ValueError."""
    try:
        return _shallow(_STRICT.decode(text))
    except RecursionError:
        raise ValueError("nested too deeply") from None


@functools.lru_cache(maxsize=256)
def find_json(text: str) -> FoundJson | None:
    """The longest whole object or array in the text. Callers share the value: never change it."""
    text, best, position = text.strip(), None, 0
    for _ in range(_MAX_STARTS):
        if not (opening := _START.search(text, position)):
            break
        start = opening.end() - len(opening[0].lstrip())
        try:
            value, position = _LOOSE.raw_decode(text, start)
            if not best or position - start > best[2] - best[1]:
                best = _shallow(value), start, position
        except json.JSONDecodeError as error:
            if error.pos - start > len(text) / 4:
                return None  # what follows would be a mere piece of a broken whole
            position = max(error.pos, opening.end())
        except (ValueError, RecursionError):
            return None
    return _found(text, *best) if best else None


def _found(text: str, value: Any, start: int, end: int) -> FoundJson:
    leniencies: set[Leniency] = set()
    before, after = text[:start], text[end:].strip()
    if before or after:
        fenced = _OPENING_FENCE.fullmatch(before) and after == "```"
        leniencies.add("fence" if fenced else "text_around")
    try:
        _STRICT.raw_decode(text, start)
    except ValueError:
        leniencies.add("raw_newlines")
    whole = "text_around" not in leniencies or 2 * (end - start) >= len(text)
    return FoundJson(value, frozenset(leniencies), whole)


def _shallow(value: Any) -> Any:
    """Refuse nesting that the recursive comparisons could not follow."""
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [v for item in nested for v in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return value
    raise ValueError("nested too deeply")
