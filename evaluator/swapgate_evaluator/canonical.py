"""Content hashes over RFC 8785, and making any value fit for one."""

from __future__ import annotations

import hashlib
import math
from decimal import Decimal
from typing import Any

import msgspec
import rfc8785

MAX_DEPTH = 64
_EXACT_INTEGERS = 2**53
_AS_IT_IS = {str, bool, type(None)}  # most values, so they are not worth a call


def content_hash(value: Any) -> str:
    """`sha256:` and the hex digest of the RFC 8785 form of a JSON value."""
    return "sha256:" + hashlib.sha256(canonical(value)).hexdigest()


def canonical(value: Any) -> bytes:
    """The RFC 8785 form. Raises ValueError for a value that has none.

    msgspec writes strings as the RFC asks, many times faster than `rfc8785`, so only the order
    of keys and the spelling of numbers are settled here.
    """
    try:
        return msgspec.json.encode(_arranged(value, 0))
    except (OverflowError, rfc8785.FloatDomainError) as error:
        raise ValueError("a number is out of range") from error
    except UnicodeEncodeError as error:
        raise ValueError("a string has a lone surrogate") from error


def _arranged(value: Any, depth: int) -> Any:
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, (int, float)):
        return _number(float(value))
    if depth >= MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        keys = sorted(value, key=None if "".join(value).isascii() else _utf16)
        return {
            key: item if type(item := value[key]) in _AS_IT_IS else _arranged(item, depth + 1)
            for key in keys
        }
    return [_arranged(item, depth + 1) for item in value]


def _utf16(key: str) -> bytes:
    return key.encode("utf-16-be")  # section 3.2.3


def _number(number: float) -> float | msgspec.Raw:
    if number and not 1e-4 <= abs(number) < _EXACT_INTEGERS:
        return msgspec.Raw(rfc8785.dumps(number))  # where ECMAScript's spelling is its own
    return int(number) if number.is_integer() else number


def json_safe(value: Any, depth: int = 0) -> Any:
    """A copy that has a canonical form and reads the same in every language.

    Lone surrogates become U+FFFD, NaN and the infinities null, integers that a double would
    round become text, and what is nested too deeply is cut off.
    """
    if isinstance(value, str):
        if value.isascii():
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if value is None:
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) < _EXACT_INTEGERS else str(Decimal(value))
    if depth >= MAX_DEPTH // 2:
        return "…"
    if isinstance(value, dict):
        return {
            key if type(key) is str and key.isascii() else json_safe(str(key)): (
                item and json_safe(item, depth + 1)
            )
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [json_safe(item, depth + 1) for item in value]
    return json_safe(str(value))
