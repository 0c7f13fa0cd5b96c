"""Identifiers that their own form gives away: IBANs, national ids, and India's documents."""

from __future__ import annotations

import functools
import importlib
import re
from types import ModuleType
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.context import NOT_PERSONAL, label_before
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach


class Format(NamedTuple):
    kind: Kind
    pattern: str
    validator: str  # a module of python-stdnum, or empty if there is no check digit
    example: str
    level: Level = Level.DEFAULT


_STATE = (
    "(?:A[NPRS]|BR|C[GH]|D[DLN]|G[AJ]|H[PR]|J[HK]|K[AL]|L[AD]|M[HLNPZ]|NL|O[DR]|P[BY]|RJ|SK"
    "|T[GNRS]|U[AKP]|WB)"
)
_ID = Kind.NATIONAL_ID
_NUMERIC = (
    Format(_ID, r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf", "390.533.447-05"),
    Format(_ID, r"\d\d?\.\d{3}\.\d{3}-[\dkK]", "cl.rut", "12.531.909-2"),
    Format(_ID, r"\d{8}-?[A-Z]", "es.dni", "54362315K"),
    Format(_ID, r"\d{17}[\dX]", "cn.ric", "360426199101010071"),
    Format(_ID, r"\d{6}-\d{7}", "kr.rrn", "971013-9019902"),
    Format(_ID, r"(?:19|20)?\d{6}-\d{4}", "se.personnummer", "880320-0016"),
    Format(_ID, r"\d{6}-\d{3}[\dA-Y]", "fi.hetu", "131052-308T"),
    Format(_ID, r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn", "85.07.30-033.28"),
    Format(_ID, r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn", "756.9217.0769.85"),
    Format(_ID, r"[12] \d\d \d\d \d\d \d{3} \d{3} \d\d", "fr.nir", "2 95 10 99 126 111 93"),
    Format(_ID, r"\d{5}-\d{7}-\d", "pk.cnic", "34201-0891231-8"),
)
"""These are tried where the rule for runs of digits is triggered."""

_ALPHANUMERIC = (
    Format(
        Kind.DRIVING_LICENCE,
        rf"(?i:{_STATE})[ -]?\d\d[ /-]?(?:19|20)\d\d[ /-]?\d{{7}}",
        "",
        "MH12 20110012345",
        Level.STRICT,
    ),
    Format(
        Kind.VEHICLE,
        rf"{_STATE}[ -]?\d\d?[ -]?[A-Z]{{1,3}}[ -]?\d{{4}}"
        rf"|\d\d[ -]?BH[ -]?\d{{4}}[ -]?[A-Z]{{1,2}}",
        "",
        "KA01MJ2022",
        Level.STRICT,
    ),
    Format(Kind.VOTER_ID, r"[A-Z]{3}\d{7}", "", "XYZ1234567", Level.STRICT),
    Format(_ID, r"[XYZ]-?\d{7}-?[A-Z]", "es.nie", "X2482300W"),
    Format(_ID, r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", "it.codicefiscale", "RCCMNL83S18D969H"),
    Format(_ID, r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", "mx.curp", "BOXW310820HNERXN09"),
    Format(_ID, r"[A-CEGHJ-PR-TW-Z]{2}(?: \d\d \d\d \d\d |\d{6})[A-D]", "", "AB 12 34 56 C"),
)
_NUMERIC_FORM = pattern(f"(?:{'|'.join(f'({form.pattern})' for form in _NUMERIC)})(?![\\w-])")
_ORDER_PREFIXES = (b"ORD", b"INV", b"SKU", b"TXN", b"REF", b"TKT", b"INC", b"REQ", b"CHG", b"PMC")

_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "AO CV LY MZ PT ST",
    26: "DZ IR IS TR",
    27: "BI CM DJ FR GR IT MC MG MR SM",
    28: "AL AZ BF BJ BY CI CY DO GT HN HU LB MA ML NI PL SN SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_LENGTHS = {
    country.encode(): length
    for length, countries in _IBAN_COUNTRIES.items()
    for country in countries.split()
}
_COUNTRY = b"|".join(sorted(_IBAN_LENGTHS)).decode()
_IBAN_START = (
    rf"(?:\b(?i:{_COUNTRY})|\b(?:IBAN)?(?:{_COUNTRY}) ?)"
    r"\d\d(?:(?: ? |-)?[A-Za-z0-9]){4}(?: ? |-)?[A-Za-z0-9]{0,2}\d"
)
_IBAN_LABEL = pattern("IBAN")
_PAN = r"(?:[A-Z]{5}\d{4}[A-Z]|[A-Za-z][a-z]{4}\d{4}[a-z])"
_PAN_HOLDERS = b"ABCFGHJKLPT"
_HEX = pattern(r"[0-9a-f]+")


def rules(level: Level) -> list[Rule]:
    strict = level >= Level.STRICT
    found = [
        Rule(rf"\b(?:{form.pattern})\b", functools.partial(_read, form), [_example(form)])
        for form in _ALPHANUMERIC
        if form.level <= level
    ]
    if level >= Level.BHARAT:
        found += [
            Rule(
                rf"\b\d\d{_PAN}[1-9A-Za-z][Zz][A-Za-z0-9]\b",
                functools.partial(_gstin, strict),
                ["«GSTIN 27AAPFU0939F1ZV»"],
            ),
            Rule(
                rf"\b{_PAN}\b|\b[A-Z]{{5}}[ -]\d{{4}}[ -][A-Z]\b",
                functools.partial(_pan, strict),
                ["Mine is «PAN ABCPE1234F»", "SKU ABCPE1234F"],
            ),
        ]
    return [
        *found,
        Rule(
            _IBAN_START,
            functools.partial(_iban, strict),
            [
                "«IBAN DE89 3704 0044 0532 0130 00»",
                "IBAN: «IBAN IT 60 X 05428 11101 000000123456»",
                "«IBAN de89370400440532013000» in chatcmpl-be05418db97b1a7e",
                "63e798af-139f-4adb-be71-879ba3bccf22 BE33AD4B-0A39-4DC4-B2CE-7A177EB0F867",
            ],
        ),
    ]


def is_valid(validator: str, number: bytes) -> bool:
    """By a module of python-stdnum."""
    return bool(_module(validator).is_valid(number.decode()))


@functools.cache
def _module(validator: str) -> ModuleType:
    return importlib.import_module(f"stdnum.{validator}")


def numeric_examples() -> list[str]:
    return list(map(_example, _NUMERIC))


def read_numeric(scan: Scan, start: int) -> int | None:
    """Hide the national id that starts with the digit here, and return its end."""
    found = _NUMERIC_FORM.match(scan.text, start)
    return (
        _read(_NUMERIC[found.lastindex - 1], scan, *found.span())
        if found and found.lastindex
        else None
    )


def _example(form: Format) -> str:
    return f"Mine is «{form.kind} {form.example}»."


def _read(form: Format, scan: Scan, start: int, end: int) -> int | None:
    if form.validator and not is_valid(form.validator, scan.text[start:end]):
        return None
    if scan.text.startswith(_ORDER_PREFIXES, start) or label_before(scan, start) == NOT_PERSONAL:
        return None
    scan.hide(start, end, form.kind)
    return end


@functools.cache
def _characters(count: int) -> re.Pattern[bytes]:
    return pattern(rf"(?:(?: ? |-)?[A-Za-z0-9]){{{count}}}(?![A-Za-z0-9])")


def _iban(strict: bool, scan: Scan, start: int, _: int) -> None:
    start = reach(_IBAN_LABEL, scan.text, start)
    length = _IBAN_LENGTHS[scan.text[start : start + 2].upper()]
    if found := _characters(length).match(scan.text, start):
        compact = found[0].translate(None, b" -")
        mistyped = strict and compact.isupper() and found[0][2:3].isdigit()
        is_hex = _HEX.fullmatch(compact.lower()) and not compact[2:].isdigit()
        if is_hex and not is_valid("iban", compact):
            return  # one hex id in 97 has the right check digits, but not its country's layout
        if mistyped or is_valid("iso7064.mod_97_10", (compact[4:] + compact[:4]).upper()):
            scan.hide(*found.span(), Kind.IBAN)


def _gstin(strict: bool, scan: Scan, start: int, end: int) -> None:
    if strict or is_valid("in_.gstin", scan.text[start:end]):
        scan.hide(start, end, Kind.GSTIN)


def _pan(strict: bool, scan: Scan, start: int, end: int) -> None:
    found, label = scan.text[start:end], label_before(scan, start)
    plausible = len(found) == 10 and not _HEX.fullmatch(found) and label != NOT_PERSONAL
    plausible = plausible and (found.isupper() or scan.text[start - 1] not in b".+-/~")
    well_formed = found.upper()[3] in _PAN_HOLDERS or (strict and found.isupper())
    if label.name in (Kind.PAN, Kind.CARD) or (plausible and well_formed):
        scan.hide(start, end, Kind.PAN)
