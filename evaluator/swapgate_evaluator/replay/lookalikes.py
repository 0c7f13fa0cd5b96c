"""Well-formed values that belong to nobody, from reserved ranges where there are any."""

from __future__ import annotations

import base64
import string
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules import checksums

_TEST_NETS = ("192.0.2", "198.51.100", "203.0.113")  # RFC 5737
_AREA_CODES = [code for code in range(201, 790) if code % 100 != 11 and code % 100 < 90]
_GIVEN_NAMES = ("Alex", "Asha", "Chen", "Dana", "Kiran", "Lee", "Maya", "Noor", "Ravi", "Sam")
_SURNAME_ENDS = ("by", "ford", "ham", "ley", "man", "son", "ton", "wick", "wood", "worth")
_BASE_36 = string.digits + string.ascii_uppercase


def lookalike(kind: str, number: int, *, roomy: bool = False) -> str:
    """A value of this kind, fixed by `number`. A `roomy` one is from a range without end."""
    if roomy and kind == Kind.IP:
        return f"2001:db8::{_hex(number, 4)}:{_hex(number >> 16, 4)}"  # RFC 3849
    if not roomy and kind in _MAKERS:
        return _MAKERS[kind](number)
    return f"{kind.replace('_', '-')}-{_digits(number, 8)}"


def _digits(number: int, count: int) -> str:
    return f"{number % 10**count:0{count}}"


def _hex(number: int, count: int) -> str:
    return f"{number % 16**count:0{count}x}"


def _grouped(text: str) -> str:
    return " ".join(text[start : start + 4] for start in range(0, len(text), 4))


def _checked(form: str, valid: Callable[[bytes], bool], fillers: Iterable[str] = _BASE_36) -> str:
    """Fill the `{}` in `form` with whatever makes its checksum right."""
    return next(text for text in map(form.format, fillers) if valid(text.encode()))


def _iban(number: int) -> str:
    pairs = (f"{check:02}" for check in range(2, 99))
    return _checked("GB{}TEST" + _digits(number, 14), checksums.iban, pairs)


def _pan(number: int) -> str:
    return f"ZZZPZ{number % 9000 + 1000}{string.ascii_uppercase[number // 9000 % 26]}"


def _jwt(number: int) -> str:
    parts = ('{"alg":"HS256"}', f'{{"sub":"{_digits(number, 8)}"}}', _hex(number, 32))
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)


_MAKERS: dict[str, Callable[[int], str]] = {
    Kind.EMAIL: lambda n: f"user{_digits(n, 6)}@example.com",  # RFC 2606
    Kind.PHONE: lambda n: f"+1 {_AREA_CODES[n // 100 % len(_AREA_CODES)]}-555-01{_digits(n, 2)}",
    Kind.CARD: lambda n: _grouped(_checked(f"400000{_digits(n, 9)}{{}}", checksums.luhn)),
    Kind.IBAN: _iban,
    Kind.SSN: lambda n: f"9{_digits(n, 2)}-{n // 100 % 40 + 10}-{n // 4000 % 9000 + 1000}",
    Kind.IP: lambda n: f"{_TEST_NETS[n % 3]}.{n // 3 % 254 + 1}",
    Kind.API_KEY: lambda n: f"sk-example-{_hex(n, 24)}",
    Kind.JWT: _jwt,
    Kind.SECRET: lambda n: f"example-{_hex(n, 12)}",
    Kind.USER: lambda n: f"member{_digits(n, 6)}",
    Kind.AADHAAR: lambda n: _grouped(_checked(f"9999{_digits(n, 7)}{{}}", checksums.verhoeff)),
    Kind.AADHAAR_VID: lambda n: _grouped(_checked(f"9999{_digits(n, 11)}{{}}", checksums.verhoeff)),
    Kind.PAN: _pan,
    Kind.GSTIN: lambda n: _checked(f"27{_pan(n)}1Z{{}}", checksums.gstin),
    Kind.UPI: lambda n: f"payer{_digits(n, 6)}@example",
    Kind.PASSPORT: lambda n: f"X9{_digits(n, 6)}",
    Kind.VOTER_ID: lambda n: f"ZZZ{_digits(n, 7)}",
    Kind.DRIVING_LICENCE: lambda n: f"ZZ99 2000{_digits(n, 7)}",
    Kind.VEHICLE: lambda n: f"ZZ 99 ZZ {_digits(n, 4)}",
    Kind.BANK_ACCOUNT: lambda n: f"9999{_digits(n, 10)}",
    Kind.NAME: lambda n: f"{_GIVEN_NAMES[n % 10]} Example{_SURNAME_ENDS[n // 10 % 10]}",
    Kind.ADDRESS: lambda n: f"{n % 900 + 100} Example Street",
    Kind.BIRTH_DATE: lambda n: str(date(1960, 1, 1) + timedelta(days=n % 14_000)),
}
