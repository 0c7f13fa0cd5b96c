"""Decoding JSON that may be slightly broken."""

from __future__ import annotations

import json
import re
from typing import Any, TypeVar

import msgspec

from swapgate_core.chat.items import count_json
from swapgate_core.chat.values import MAX_NESTING, as_number
from swapgate_core.errors import InputError

Shape = TypeVar("Shape")

ANY = msgspec.json.Decoder()

# OTLP/JSON spends four levels on each level of a value. Whatever is cut at this depth is
# therefore still over the limit afterwards, and its record is rejected, not silently changed.
_CUT_DEPTH = 4 * MAX_NESTING + 32
_TOKENS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\[+|\]+|[{}]', re.DOTALL)


def decode(document: bytes | str | msgspec.Raw, decoder: msgspec.json.Decoder[Shape]) -> Shape:
    """Decode JSON, repairing it if need be.

    Raises msgspec.ValidationError if it has another shape, and InputError if it is not JSON.
    """
    if type(document) is str:
        count_json(document)
    try:
        return decoder.decode(document)
    except (ValueError, RecursionError):
        text = document if isinstance(document, str) else str(document, "utf-8", "replace")
        return decoder.decode(_repaired(text))


def _repaired(text: str) -> bytes:
    """Lone surrogates become U+FFFD, impossible numbers null, and control characters escapes."""
    text = text.strip("\0\ufeff \t\r\n")
    if text.count("[") + text.count("{") > _CUT_DEPTH:
        text = _cut(text)
    try:
        value = json.loads(
            text, strict=False, parse_constant=as_number, parse_float=as_number, parse_int=_integer
        )
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise InputError(f"Invalid JSON: {problem} at character {error.pos + 1}") from error
    units = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace").encode()


def _integer(digits: str) -> Any:
    return int(digits) if len(digits) < 100 else None


def _cut(text: str) -> str:
    """Replace whatever lies deeper than parsers can recurse with null."""
    kept, depth, start = [], 0, 0
    for token in _TOKENS.finditer(text):
        size = token.end() - token.start()
        if text[token.start()] in "[{":
            if depth <= _CUT_DEPTH < depth + size:
                kept += [text[start : token.start() + _CUT_DEPTH - depth], "null"]
            depth += size
        elif text[token.start()] in "]}":
            if depth - size <= _CUT_DEPTH < depth:
                start = token.start() + depth - _CUT_DEPTH
            depth -= size
    return "".join(kept) + (text[start:] if depth <= _CUT_DEPTH else "")
