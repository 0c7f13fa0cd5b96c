"""Values of a known type, out of decoded JSON that may hold anything."""

from __future__ import annotations

import math
import re
from collections.abc import Sized
from typing import Any, TypeVar

import msgspec

from swapgate_core.chat.items import count_items, count_json
from swapgate_core.errors import InputError

MAX_NESTING = 64
"""How many levels of arrays and objects a stored value may have."""

MAX_ITEMS = 100_000
"""How many messages, parts, tools or attributes one list may have."""

Value = TypeVar("Value")
Items = TypeVar("Items", bound=Sized)

_encode = msgspec.json.Encoder().encode
_has_thousands = re.compile(r"\s*[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*\s*").fullmatch
_JSON_NAMES = {str: "text", list: "an array", dict: "an object", bool: "a boolean"}


def too_deep() -> InputError:
    return InputError(f"A value is nested more than {MAX_NESTING} levels deep")


def wrong_type(what: str, value: Any, expected: str) -> InputError:
    found = "null" if value is None else _JSON_NAMES.get(type(value), "a number")
    return InputError(f"{what} is {found}, not {expected}")


def few(items: Items, what: str) -> Items:
    """The list itself, if it is within its own limit and that of its request."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A list has more than {MAX_ITEMS:,} {what}")
    count_items(len(items))
    return items


def shallow(value: Value) -> Value:
    """The value itself, if it is within the nesting limit."""
    level: list[Any] = [value]
    for _ in range(MAX_NESTING + 1):
        level = [node for node in level if isinstance(node, (dict, list))]
        if not level:
            return value
        level = [v for node in level for v in (node.values() if isinstance(node, dict) else node)]
    raise too_deep()


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    if isinstance(value, str):
        return value
    text = _encode(value).decode()
    if text.count("{") + text.count("[") > MAX_NESTING:
        shallow(value)
    return text


def as_name(value: Any) -> str | None:
    """An id or a name, which some senders write as a number."""
    if type(value) is str:
        return value or None
    return str(value) if type(value) is int else None


def as_number(value: Any) -> float | None:
    """A finite number, which some senders write as text, and spreadsheets with a decimal comma."""
    if value is None or type(value) is bool:
        return None
    if type(value) is str and "," in value and not _has_thousands(value.lstrip("+-")):
        value = value.replace(",", ".")
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_integer(value: Any) -> int | None:
    """A whole number that JSON readers in any language keep exactly."""
    if type(value) is not int:
        number = as_number(value)
        if number is None or not number.is_integer():
            return None
        value = int(number)
    return value if -(2**53) < value < 2**53 else None


def as_count(value: Any) -> int | None:
    """A number of tokens. Senders write 0 or -1 when they do not know."""
    if type(value) is str and (grouped := _has_thousands(value)):
        value = value.replace(grouped[1], "")
    count = value if type(value) is int else as_integer(value)
    return count if count and 0 < count < 2**31 else None


def as_object(value: Any) -> dict[str, Any]:
    """An object, which some senders write as JSON text. Anything else is an empty one."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        count_json(value)
        try:
            value = msgspec.json.decode(value)
        except msgspec.DecodeError:
            return {}
    return value if isinstance(value, dict) else {}


def first(source: dict[str, Any], *keys: str) -> Any:
    """The value under the first of several spellings that has one."""
    for key in keys:
        if (value := source.get(key)) is not None:
            return value
    return None


def folded(value: Any) -> dict[str, Any]:
    """An object with one spelling of its keys: `traceId` and `Trace ID` are both `traceid`."""
    return {fold(key): item for key, item in as_object(value).items()}


def fold(key: str) -> str:
    return "".join(key.split()).replace("_", "").replace("-", "").lower()
