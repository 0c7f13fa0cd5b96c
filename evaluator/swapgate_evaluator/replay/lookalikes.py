"""Well-formed values that belong to nobody, from reserved ranges where there are any."""

from __future__ import annotations

import base64
import string
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from stdnum import iban, luhn, verhoeff

from swapgate_core.redaction.kinds import Kind, Part

_TEST_NETS = ("192.0.2", "198.51.100", "203.0.113")  # RFC 5737
_AREA_CODES = [code for code in range(201, 790) if code % 100 != 11 and code % 100 < 90]
# These read as names, but are no English words and are rare, so an answer holds none by chance.
_GIVEN_NAMES = """Adaeze Alaric Anouk Bastian Calla Corin Dagny Darragh Eamon Elodie Fenna
Florian Gwenda Halvard Idris Ilse Jessamy Joris Keturah Kiran Leander
Linnea Maelis Matthis Nerys Niamh Oisin Orla Perrin Quilla Rasmus Renske
Saoirse Soren Tamsin Thandi Ulrike Vesna Wystan Yara""".split()  # noqa: SIM905
_SURNAMES = """Abernethy Ashgrove Bellweather Birtles Calloway Cresswell Dunmore
Eastcott Fairlie Fenwright Garrity Hallworth Ingleby Jessop Kenwright
Larkham Lockridge Marchbank Merrivale Norcott Oakshott Pellham Penhallow
Quarrie Redfern Rookwood Selwyn Stanbury Thackray Tolliver Underhay
Varley Wakeling Westerby Whitlow Winstead Yarwood Yelland Zeller Zouch""".split()  # noqa: SIM905
_TREES = """Alder Aspen Birch Cedar Elder Hazel Juniper Larch Linden Poplar Rowan
Willow""".split()  # noqa: SIM905
_STREETS = ("Street", "Avenue", "Road", "Lane")
_TOWN_ENDS = ("brook", "bury", "combe", "haven", "mere", "minster", "stead", "wick")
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


def _checked(digits: str, check_digit: Callable[[str], str]) -> str:
    return _grouped(digits + check_digit(digits))


def _iban(number: int) -> str:
    account = "TEST" + _digits(number, 14)
    return f"GB{iban.calc_check_digits('GB00' + account)}{account}"


def _gstin(number: int) -> str:
    start = f"27{_pan(number)}1Z"
    return f"{start}{luhn.calc_check_digit(start, _BASE_36)}"


def _pan(number: int) -> str:
    return f"ZZZPZ{number % 9000 + 1000}{string.ascii_uppercase[number // 9000 % 26]}"


def _pick(choices: Sequence[str], number: int) -> str:
    return choices[number % len(choices)]


def _town(number: int) -> str:
    return _pick(_TREES, number) + _pick(_TOWN_ENDS, number >> 16)


def _address(number: int) -> str:
    street = f"{_pick(_TREES, number >> 32)} {_pick(_STREETS, number >> 48)}"
    return f"{number % 900 + 100} {street}, {_town(number >> 64)} {(number >> 96) % 80000 + 10000}"


def parts(kind: str, value: str) -> dict[Part, str]:
    """Of a name or an address that `lookalike` made."""
    if kind == Kind.NAME and " " in value:
        given, surname = value.split()
        middle = _GIVEN_NAMES[_GIVEN_NAMES.index(given) - 1]
        return {Part.FIRST: given, Part.MIDDLE: middle, Part.LAST: surname}
    if kind == Kind.ADDRESS and ", " in value:
        street, _, locality = value.partition(", ")
        return dict(zip(Part, (street, *locality.split()), strict=True))
    return {}


def _jwt(number: int) -> str:
    parts = ('{"alg":"HS256"}', f'{{"sub":"{_digits(number, 8)}"}}', _hex(number, 32))
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)


_MAKERS: dict[str, Callable[[int], str]] = {
    Kind.EMAIL: lambda n: f"user{_digits(n, 6)}@example.com",  # RFC 2606
    Kind.PHONE: lambda n: f"+1 {_AREA_CODES[n // 100 % len(_AREA_CODES)]}-555-01{_digits(n, 2)}",
    Kind.CARD: lambda n: _checked(f"400000{_digits(n, 9)}", luhn.calc_check_digit),
    Kind.IBAN: _iban,
    Kind.SSN: lambda n: f"9{_digits(n, 2)}-{n // 100 % 40 + 10}-{n // 4000 % 9000 + 1000}",
    Kind.IP: lambda n: f"{_TEST_NETS[n % 3]}.{n // 3 % 254 + 1}",
    Kind.API_KEY: lambda n: f"sk-example-{_hex(n, 24)}",
    Kind.JWT: _jwt,
    Kind.SECRET: lambda n: f"example-{_hex(n, 12)}",
    Kind.USER: lambda n: f"8{_digits(n, 7)}",  # digits suit a string and an integer alike
    Kind.AADHAAR: lambda n: _checked(f"9999{_digits(n, 7)}", verhoeff.calc_check_digit),
    Kind.AADHAAR_VID: lambda n: _checked(f"9999{_digits(n, 11)}", verhoeff.calc_check_digit),
    Kind.PAN: _pan,
    Kind.GSTIN: _gstin,
    Kind.UPI: lambda n: f"payer{_digits(n, 6)}@example",
    Kind.PASSPORT: lambda n: f"X9{_digits(n, 6)}",
    Kind.VOTER_ID: lambda n: f"ZZZ{_digits(n, 7)}",
    Kind.DRIVING_LICENCE: lambda n: f"ZZ99 2000{_digits(n, 7)}",
    Kind.VEHICLE: lambda n: f"ZZ 99 ZZ {_digits(n, 4)}",
    Kind.BANK_ACCOUNT: lambda n: f"9999{_digits(n, 10)}",
    Kind.NATIONAL_ID: lambda n: f"9{_digits(n, 9)}",
    Kind.NAME: lambda n: f"{_pick(_GIVEN_NAMES, n)} {_pick(_SURNAMES, n >> 32)}",
    Kind.PLACE: _town,
    Kind.ADDRESS: _address,
    Kind.BIRTH_DATE: lambda n: str(date(1960, 1, 1) + timedelta(days=n % 14_000)),
}
