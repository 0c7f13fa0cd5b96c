"""Identifiers of letters and digits: IBANs, and India's tax, voter, licence and vehicle numbers."""

from __future__ import annotations

import functools
import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules import checksums
from swapgate_core.redaction.rules.cues import OTHER, cue_before
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach
from swapgate_core.redaction.view import QUOTE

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
_COUNTRY = "|".join(" ".join(_IBAN_COUNTRIES.values()).split())
_IBAN_START = (
    rf"(?:\b(?i:{_COUNTRY})|\bIBAN ?(?:{_COUNTRY}) ?)"
    r"\d\d(?:(?: ? |-)?[A-Za-z0-9]){4}(?: ? |-)?[A-Za-z0-9]{0,2}\d"
)
_IBAN_LABEL = pattern("IBAN ?")
_PAN = r"(?:[A-Z]{5}\d{4}[A-Z]|[A-Za-z][a-z]{4}\d{4}[a-z])"
_PAN_HOLDERS = b"ABCFGHJKLPT"
_HEX = pattern(r"[0-9a-f]+")
_STATE = (
    "(?:A[NPRS]|BR|C[GH]|D[DLN]|G[AJ]|H[PR]|J[HK]|K[AL]|L[AD]|M[HLNPZ]|NL|O[DR]|P[BY]|RJ|SK"
    "|T[GNRS]|U[AKP]|WB)"
)
_LICENCE = rf"\b(?i:{_STATE})[ -]?\d\d[ /-]?(?:19|20)\d\d[ /-]?\d{{7}}\b"
_VEHICLE = (
    rf"\b(?:{_STATE}[ -]?\d\d?[ -]?[A-Z]{{1,3}}[ -]?\d{{4}}"
    r"|\d\d[ -]?BH[ -]?\d{4}[ -]?[A-Z]{1,2})\b"
)
_NOT_VOTERS = (b"ORD", b"INV", b"SKU", b"TXN", b"REF", b"TKT", b"INC", b"REQ", b"CHG", b"PMC")
_DOCUMENTS = {
    Kind.PASSPORT: "passport",
    Kind.VOTER_ID: "voter|epic",
    Kind.DRIVING_LICENCE: "driv(?:ing|er'?s?)[ _-]?licen[cs]e|dl",
    Kind.VEHICLE: "vehicle|(?:licen[cs]e|number)[ _-]?plate",
}
_DOCUMENT_NUMBER = pattern(
    rf"(?i:[\s:=#.,*_'{QUOTE}-]|number|num|no|id|card|is|was|reg(?:istration)?){{1,16}}?"
    r"((?=[A-Za-z /-]{0,6}\d)(?:[A-Za-z]{1,3}(?=[ /-]?\d\d?[ -]?[A-Za-z]|[/-]?\d)|[A-Z]{1,3} ?)?"
    r"\d[A-Za-z0-9]{0,18}(?:[ /-](?:[A-Z]{1,3}\d{0,4}|\d{1,11})\b){0,4})\b"
)


def rules(level: Level) -> list[Rule]:
    strict, found = level >= Level.STRICT, []
    if strict:
        found += [
            Rule(_LICENCE, functools.partial(_unless_order, Kind.DRIVING_LICENCE)),
            Rule(_VEHICLE, functools.partial(_unless_order, Kind.VEHICLE)),
            Rule(r"\b[A-Z]{3}\d{7}\b", functools.partial(_unless_order, Kind.VOTER_ID)),
            *(
                Rule(rf"(?:\b|_)(?i:{label})(?:\b|[_NI])", functools.partial(_document, kind))
                for kind, label in _DOCUMENTS.items()
            ),
        ]
    if level >= Level.BHARAT:
        found += [
            Rule(rf"\b\d\d{_PAN}[1-9A-Za-z][Zz][A-Za-z0-9]\b", functools.partial(_gstin, strict)),
            Rule(
                rf"\b{_PAN}\b|\b[A-Z]{{5}}[ -]\d{{4}}[ -][A-Z]\b", functools.partial(_pan, strict)
            ),
        ]
    return [*found, Rule(_IBAN_START, functools.partial(_iban, strict))]


@functools.cache
def _characters(count: int) -> re.Pattern[bytes]:
    return pattern(rf"(?:(?: ? |-)?[A-Za-z0-9]){{{count}}}(?![A-Za-z0-9])")


def _iban(strict: bool, scan: Scan, start: int, _: int) -> None:
    start = reach(_IBAN_LABEL, scan.text, start)
    length = _IBAN_LENGTHS[scan.text[start : start + 2].upper()]
    if found := _characters(length).match(scan.text, start):
        compact = found[0].translate(None, b" -")
        if checksums.iban(compact.upper()) or (strict and compact.isupper()):
            scan.hide(*found.span(), Kind.IBAN)


def _gstin(strict: bool, scan: Scan, start: int, end: int) -> None:
    if strict or checksums.gstin(scan.text[start:end].upper()):
        scan.hide(start, end, Kind.GSTIN)


def _pan(strict: bool, scan: Scan, start: int, end: int) -> None:
    found, cue = scan.text[start:end], cue_before(scan, start)
    plausible = len(found) == 10 and not _HEX.fullmatch(found) and cue != (OTHER, True)
    plausible = plausible and (found.isupper() or scan.text[start - 1] not in b".+-/~")
    well_formed = found.upper()[3] in _PAN_HOLDERS or (strict and found.isupper())
    if cue.name in (Kind.PAN, Kind.CARD) or (plausible and well_formed):
        scan.hide(start, end, Kind.PAN)


def _unless_order(kind: Kind, scan: Scan, start: int, end: int) -> None:
    if not scan.text.startswith(_NOT_VOTERS, start) and cue_before(scan, start) != (OTHER, True):
        scan.hide(start, end, kind)


def _document(kind: Kind, scan: Scan, _: int, end: int) -> None:
    end -= scan.text[end - 1] in b"NI" and scan.text[end : end + 1].islower()  # passportNumber
    if found := _DOCUMENT_NUMBER.match(scan.text, end):
        compact = found[1].translate(None, b" /-")
        digits = sum(map(compact.count, b"0123456789"))
        if len(compact) >= 6 and digits >= 2 and not (compact.isdigit() and compact != found[1]):
            scan.hide(*found.span(1), kind)
