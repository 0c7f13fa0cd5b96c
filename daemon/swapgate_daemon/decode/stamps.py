"""Ids and times, as senders really write them."""

from __future__ import annotations

import base64
import contextlib
import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from swapgate_core.chat.values import as_name, as_number
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import stable_id

TRACE_DIGITS, SPAN_DIGITS = 32, 16

# 1990 to 2200: narrow enough that a number is in range in one unit at most.
_EARLIEST, _LATEST = 631_152_000 * 10**9, 7_258_118_400 * 10**9
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_is_hex = re.compile("[0-9a-f]+").fullmatch
_has_digit = re.compile(r"\d").search
_is_serial = re.compile(r"\d{5}[.,]\d+").fullmatch  # a spreadsheet's days, with the time of day
_SERIAL_EPOCH = 25_569  # 1970 in such days
_USE_ISO = "Write times in ISO 8601, such as 2026-03-04T15:30:00Z."
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})\b")
_NAMED_DATE = re.compile(r"(\d\d?[- ][A-Z]{3,9}|[A-Z]{3,9} \d\d?)[-, ]+(\d{4})")
_CLOCK = re.compile(r"[T ,]*(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(.*)")


def hex_id(value: Any, digits: int) -> str:
    """An id as hex, or "" if it is missing or zero. Ids are not redacted, so others are hashed."""
    text = as_name(value) or ""
    plain = text.lower().removeprefix("0x").replace("-", "")
    if len(plain) == digits and _is_hex(plain):
        return plain if plain.strip("0") else ""
    if not plain.strip("0"):
        return ""
    if text.endswith("="):  # protobuf's own JSON mapping, which OTLP/JSON departs from
        with contextlib.suppress(ValueError):
            if len(raw := base64.b64decode(text, validate=True)) * 2 == digits:
                return raw.hex() if any(raw) else ""
    return stable_id(text)[:digits]


def nanoseconds(value: Any) -> int | None:
    """A date, or time since 1970 in any unit. None if it is no believable time.

    A date without a zone is in UTC. One that is unclear or reads two ways raises InputError.
    """
    if type(value) is str and value.isdecimal() and len(value) < 20:
        value = int(value)
    if type(value) is int and _EARLIEST <= value < _LATEST:
        return value
    number = as_number(value)
    if number is None:
        if not isinstance(value, str) or not _has_digit(value):
            return None
        when = _date(value.strip().upper()[:64])
        time = (when.replace(tzinfo=when.tzinfo or UTC) - _EPOCH) // timedelta.resolution * 1000
        return time if _EARLIEST <= time < _LATEST else None
    if isinstance(value, str) and _is_serial(value.strip()):
        number = round((number - _SERIAL_EPOCH) * 86_400, 3)
    for unit in (1e9, 1e6, 1e3, 1):
        if _EARLIEST <= number * unit < _LATEST:
            return round(number * (unit / 1000)) * 1000
    return None


def _date(text: str) -> datetime:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(_as_iso(text))
    with contextlib.suppress(ValueError, OverflowError):
        if (when := parsedate_to_datetime(text)).tzinfo:
            return when
    raise InputError("The time is not in a known form", _USE_ISO)


def _as_iso(text: str) -> str:
    if found := _NUMERIC_DATE.match(text):
        day = _numeric_day(found)
    elif found := _NAMED_DATE.match(text):
        number, month = sorted(re.split("[- ]", found[1]))
        day = datetime.strptime(f"{found[2]} {month[:3]} {number}", "%Y %b %d")
    else:
        raise ValueError(text)
    clock = _CLOCK.fullmatch(text[found.end() :] or "0:00")
    if not clock:
        raise ValueError(text)
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "PM") if clock[3] else int(clock[1])
    return f"{day.date()}T{hour:02}{clock[2]}{re.sub('UTC|GMT| ', '', clock[4])}"


def _numeric_day(found: re.Match[str]) -> datetime:
    one, two, three = map(int, found.groups())
    if one > 31:
        return datetime(one, two, three)
    if one != two and max(one, two) <= 12:
        raise InputError(f"The date {found[0]} could have its day or its month first", _USE_ISO)
    return datetime(three + 2000 * (three < 100), min(one, two), max(one, two))
