"""One spelling for each value, so that its other spellings share its pseudonym.

These spellings are part of the store's format: a change to one splits old events from new.
"""

from __future__ import annotations

import contextlib
import ipaddress
import re
import unicodedata
from collections.abc import Callable

from swapgate_core.redaction.kinds import KINDS, Kind

_PUNCTUATION = b" \t\r\n\"#'(),-./:"
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_BETWEEN_NUMBERS = re.compile(rb"(?<=\d) *[,./-][ ,./-]*(?=\d)")
_AT, _COLON = b"@:"  # `in` finds a number faster than it does bytes
_SPELLED_OUT = re.compile(rb" ?[\[(](at|dot)[\])] ?")
_MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE_PART = re.compile(rb"\d{1,4}|" + b"|".join(_MONTHS))
_RUN_TOGETHER = re.compile(rb"((?:19|20)\d\d)([01]\d)([0-3]\d)|(\d\d)(\d\d)(\d{4})")
_AS_WRITTEN = frozenset({Kind.API_KEY, Kind.JWT, Kind.SECRET})


def canonical(kind: str, value: bytes) -> bytes:
    if kind in _AS_WRITTEN:
        return value.strip()
    if not value.isascii():
        value = _folded(value, str.lower if kind == Kind.EMAIL else str.casefold)
    return _SPELLINGS.get(kind, _own)(value.strip().lower())


def _folded(value: bytes, fold: Callable[[str], str]) -> bytes:
    text = unicodedata.normalize("NFKC", value.decode(errors="surrogateescape"))
    return fold("".join(map(_plain, text))).encode(errors="surrogateescape")


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    return {"Pd": "-", "Cf": "", "Pf": "'"}.get(category, character)


def _compact(value: bytes) -> bytes:
    return value.translate(None, _PUNCTUATION) or value


def _own(value: bytes) -> bytes:
    """In users' kinds any other mark may matter, as in `C++` and `C#`."""
    return value.translate(None, b" \t-") or value


def _email(value: bytes) -> bytes:
    if _AT not in value:
        value = _SPELLED_OUT.sub(lambda word: b"@" if word[1] == b"at" else b".", value)
    if value.find(b"xn--") >= 0:
        mailbox, at, domain = value.rpartition(b"@")
        with contextlib.suppress(UnicodeError):
            return mailbox + at + domain.decode("idna").encode()
    return value


def _user(value: bytes) -> bytes:
    return value.replace(b"-", b"") if _UUID.fullmatch(value) else value


def _ip(value: bytes) -> bytes:
    if _COLON in value:
        with contextlib.suppress(ValueError):
            address = ipaddress.IPv6Address(value.partition(b"%")[0].decode())
            return str(address.ipv4_mapped or address).encode()
    return value.replace(b"-", b".")  # as in a host's name


def _address(value: bytes) -> bytes:
    """`1/23 High St` is not `12/3 High St`."""
    return _compact(_BETWEEN_NUMBERS.sub(b"|", value))


def _date(value: bytes) -> bytes:
    """Year, month and day. Where only a locale could tell them apart, the day is the first."""
    run_together = _RUN_TOGETHER.fullmatch(value)
    parts = [*filter(None, run_together.groups())] if run_together else _DATE_PART.findall(value)
    numbers = [int(part) for part in parts if part.isdigit()]
    named = [_MONTHS.index(part) + 1 for part in parts if not part.isdigit()]
    if len(parts) != 3 or len(named) > 1:
        return _address(value)
    numbers[1:1] = named
    day, month, year = numbers[::-1] if numbers[0] > 31 else numbers
    if month > 12:
        day, month = month, day
    return b"%d-%d-%d" % (year, month, day)


_SPELLINGS: dict[str, Callable[[bytes], bytes]] = {
    **dict.fromkeys(KINDS, _compact),
    Kind.EMAIL: _email,
    Kind.UPI: bytes,
    Kind.USER: _user,
    Kind.IP: _ip,
    Kind.ADDRESS: _address,
    Kind.BIRTH_DATE: _date,
}
