"""One spelling for each value, so that its other spellings share its pseudonym."""

from __future__ import annotations

import ipaddress
import re
import unicodedata
from collections.abc import Callable

from swapgate_core.redaction.kinds import Kind

# ITU-T E.164: calling codes are prefix-free, and all but these have three digits.
_CALLING_CODE = re.compile(
    r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}", re.ASCII
)
_EXTENSION = re.compile(r"(?<=\d) ?(?:x|ext\.?) ?\d+$", re.IGNORECASE)
_LONGEST_NATIONAL = 11
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def canonical(kind: str, value: str) -> str:
    if not value.isascii():
        value = "".join(map(_plain, unicodedata.normalize("NFKC", value)))
    return _SPELLINGS.get(kind, _compact)(value.strip())


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    return {"Pd": "-", "Cf": ""}.get(category, character)


def _compact(value: str) -> str:
    return value.casefold().encode().translate(None, _PUNCTUATION).decode() or value


def _phone(value: str) -> str:
    """The national number, which is all that the national and international forms share."""
    digits = _compact(value)
    if not digits.isdigit():
        digits = _compact(_EXTENSION.sub("", value))
    if value.startswith(("+", "(+", "00")) or (
        len(digits) > _LONGEST_NATIONAL and digits[0] != "0"
    ):
        digits = digits.lstrip("0")
        if code := _CALLING_CODE.match(digits):
            digits = digits[code.end() :]
    digits = digits.lstrip("0")
    # North America dials 1 before a national number, and Russia 8.
    return digits[-10:] if digits[:-10] in ("1", "8") else digits


def _ip(value: str) -> str:
    if ":" not in value:
        return value
    try:
        address = ipaddress.IPv6Address(value.partition("%")[0])
    except ValueError:
        return value
    return str(address.ipv4_mapped or address)


_SPELLINGS: dict[str, Callable[[str], str]] = {
    Kind.PHONE: _phone,
    Kind.IP: _ip,
    Kind.EMAIL: str.casefold,
    Kind.UPI: str.casefold,
    Kind.USER: str.casefold,
    Kind.API_KEY: str,
    Kind.JWT: str,
    Kind.SECRET: str,
}
