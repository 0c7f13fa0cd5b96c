"""The ids, values and attributes in OTLP/protobuf."""

from __future__ import annotations

import base64
import math
from collections.abc import Sequence
from typing import Any

from swapgate_core.chat.values import MAX_NESTING, few, too_deep
from swapgate_daemon.decode.memo import Memo
from swapgate_daemon.decode.otlp.records import Attributes
from swapgate_daemon.decode.otlp.wire import parse
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id

_ZERO_IDS = ("0" * TRACE_DIGITS, "0" * SPAN_DIGITS)
_TEXT_TAG, OBJECT_TAG = 0x0A, 0x32  # fields 1 and 6, length-delimited
_SHORT = 26  # values up to this many bytes (numbers, model names) mostly repeat


def from_columns(columns: Any, depth: int) -> Attributes | None:
    """None if there are none, or a key has no value, so that the columns are out of step."""
    keys, values = columns.keys, columns.values
    if (count := len(keys)) != len(values) or not count:
        return None
    if count == 1:
        return {NAMES[keys[0]]: to_value(values[0], depth)}
    found = {}
    for key, value in zip(few(keys, "attributes")[:], values[:], strict=False):
        found[NAMES[key]] = _SHORT_VALUES[value] if len(value) <= _SHORT else to_value(value, depth)
    return found


def to_id(raw: bytes, digits: int) -> str:
    text = raw.hex()
    return text if len(text) == digits and text not in _ZERO_IDS else hex_id(text, digits)


def to_text(raw: bytes) -> str:
    return raw.decode("utf-8", "replace")


def to_attributes(pairs: Sequence[Any], depth: int = 0) -> Attributes:
    found = {}
    for pair in few(pairs, "attributes")[:]:  # a slice is quicker to walk than the container
        found[NAMES[pair.key]] = to_value(pair.value, depth)
    return found


def to_values(raws: Sequence[bytes]) -> list[Any]:
    return [_SHORT_VALUES[raw] if len(raw) <= _SHORT else to_value(raw) for raw in raws]


def to_column(raws: Sequence[bytes], depth: int) -> list[Any]:
    """The same, for values that are much alike."""
    if max(map(len, raws)) <= _SHORT:
        return list(map(_SHORT_VALUES.__getitem__, raws))
    return [to_value(raw, depth) for raw in raws]


def to_value(raw: bytes, depth: int = 0) -> Any:
    if len(raw) > 2 and raw[0] == _TEXT_TAG:  # text under 16 KB: cut off the tag and the length
        if raw[1] < 0x80:
            return raw[2:].decode("utf-8", "replace")
        if raw[2] < 0x80:
            return raw[3:].decode("utf-8", "replace")
    if depth > MAX_NESTING:
        raise too_deep()
    if not raw:
        return None
    is_object = raw[0] == OBJECT_TAG
    if is_object and (found := from_columns(parse("Object", raw).object.columns, depth + 1)):
        return found
    return _any_value(raw, depth)


def _any_value(raw: bytes, depth: int) -> Any:
    for field, value in parse("Value", raw).ListFields():
        match field.name:
            case "text":
                return to_text(value)
            case "array":
                return [to_value(item, depth + 1) for item in few(value.values, "values")]
            case "object":
                return to_attributes(value.pairs, depth + 1)
            case "binary":
                return base64.b64encode(value).decode()
        return value if math.isfinite(value) else None
    return None


_SHORT_VALUES, NAMES = Memo(to_value), Memo(to_text)
