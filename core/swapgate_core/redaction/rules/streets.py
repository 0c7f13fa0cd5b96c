"""Postal addresses: after a label, or by the shape of a street and its number."""

from __future__ import annotations

import functools
import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ANY_QUOTE,
    ASSIGNS,
    Value,
    field_at,
    literals,
    value_start,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE

_KEY = (
    rf"(?i:addr(?:ess)?(?:es)?(?:[ _-]?(?:line)?[ _-]?\d)?|street|\bline_?[12])|{as_bytes('पता')}"
    rf"|\b(?:Adres(?:se)?|Anschrift|Indirizzo|{as_bytes('Dirección|Endereço')})"
)
_DESTINATION = r"(?i:(?:ship|bill|deliver|mail|sold)[ _-]?to|residence)"  # or a name
_PHRASE = (
    r"\b(?i:address is|(?:lives?|living|resides?|residing|stay|staying) at|(?:ship|deliver)"
    rf"(?:ped|ed)?(?: it)? to):? |{as_bytes('मेरा पता')} "
)
_PHRASE_END = pattern(_PHRASE)
_KEY_END = pattern(f"{_KEY}|{_DESTINATION}")
_NOT_POSTAL = pattern(
    r"(?i)(?:\bip|ipv\d|mail|mac|web|wallet|server|memory|remote|host|contract|bind)[ _-]?\Z"
)
_REST_OF_SENTENCE = pattern(
    rf"(?:(?![,;]? (?i:and|but|please|phone|mobile|e-?mail)\b|, ?\w+:|(?<=\w{{4}})\.\s\D|(?<=\d)\. "
    rf"| {as_bytes('है')})[^\0\r\n\v<|;?!{QUOTE}]){{1,200}}"
)
_POSTAL = pattern(
    r"(?!0x|\$|\w{0,4}:\w)(?!.*(?:@|://|::|=|\w\(|[{}]))(?=.*[A-Za-z\x80-\xf4]{2}).*\S[ ,].*"
)
_HOUSE = pattern(r"(?i)(?:(?:flat|house|plot|apt|h\.? ?no|no|#)[. ]*)?[a-z]?-?\d[\w/-]*,? \S+,? \S")
_COUNT = pattern(r"[\d,]+\+? [a-z]+s\b")  # "we ship to 40 countries"
_LINES_TO_POSTCODE = pattern(
    rf"(?:,?\r?[\n\v][^\0\r\n\v:<|{QUOTE}]{{2,48}}?){{1,3}}?"
    r"\b(?:\d{5,6}(?:-\d{4})?|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b"
)
_REGION_KEY = pattern(r"(?i)(?:country|state|province|region)\w*\W+\Z")
_ANY_NUMBER = pattern(r"(?<![a-z])\d(?!-[a-z]{2})")  # not that of IPv6 or a 2-tuple

# The words for a street, by where they stand in its name.
_LAST = (
    "Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Pl|Way|Terrace"
    "|Close|Crescent|Circle|Square|Sq|Parkway|Pkwy|Highway|Hwy|Trail|Grove|Gardens|Mews|Row|Walk"
    "|Parade|Plaza|Alley|Loop|Quay|Wharf|Broadway|Marg|Nagar|Colony|Enclave"
)
_JOINED = as_bytes(
    "[Ss]tra(?:ß|ss)e|[Ss]tr\\.|[Ww]eg|[Aa]llee|[Pp]latz|[Gg]asse|damm|ufer|straat|laan|gracht|plein|kade"
    "|gatan?|vägen|gade|vej|veien|katu| utca| út| Caddesi| Sokak"
)
_FIRST = as_bytes(
    "[Rr]ue|avenue|Avenue d[eu]s?|[Bb]oulevard|[Cc]hemin|[Ii]mpasse|[Aa]llée|Calle|Carrer|Carrera"
    "|Avenida|Avda\\.|Av\\.|Paseo|Plaza de|Via|Viale|Piazza|Corso|Rua|Praça|Travessa|ul\\.|Strada"
    "|Jalan|Jl\\.|ул\\.|улица"
)
_LETTERS = r"[A-Za-z\x80-\xbf\xc3-\xdf'-]"
_PROPER = rf"[A-Z\xc3-\xd0]{_LETTERS}*+(?!\d)"  # a capitalised word
_NUMBER = r"\d{1,5}+(?:[A-Za-z]\b)?(?:[/-]\d{1,4}+[A-Za-z]?)?"
_UNIT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|house|plot)\.? ?(?:(?i:no)\.? ?)?#?|#)"
    r"[A-Za-z]?-?\d\w{0,4}"
)
_OPENS = rf"(?<![\w$.,:/#-])(?:{_UNIT},? )?"
_BEFORE_LAST = pattern(
    rf"{_OPENS}(?:[A-Z]-)?{_NUMBER},?(?: (?:{_PROPER}|[A-Z][a-z]?\.|\d+(?:st|nd|rd|th))){{1,4}}\Z"
)
_NOT_STREET = pattern(r"\b(?:[GT]B|USB|SSD|Hard|Flash|Test|Best|Top|Steps?|Easy|On|To|For|Your?)\b")
_BEFORE_LOWER_CASE = pattern(
    rf"(?:(?<=\bat )|(?<=\bto )|(?<=\bis )){_NUMBER}"
    r"(?: (?!(?:the|an?|of|on|per|miles?|km|lanes?|way|[ap]m)\b)[a-z]{3,}){1,2}\Z"
)
_BEFORE_JOINED = pattern(rf"(?<![\w\x80-\xf4])(?:[A-Z]{_LETTERS}+er )?{_PROPER}\Z")
_BEFORE_FIRST = pattern(rf"{_OPENS}{_NUMBER}(?: bis)?,? \Z")
_AFTER_FIRST = pattern(
    rf"(?P<name>(?: (?:d[aeiou]s?|de[l]+[aeo]?|l[ae]s?|los))*(?: (?:[dl]')?{_PROPER}))+"
    rf"(?P<number>,? (?:(?i:no)\.? ?)?{_NUMBER}\b)?"
)
_HOUSE_NUMBER = pattern(rf"{_NUMBER}\b")
_CODE = (
    r"(?:[A-Z]{1,2}\d\w? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{2,5}-\d{3,4}|\d{3} \d\d|\d{4,6})\b"
)
_TOWN = rf"(?!I\b|\w+:){_PROPER}(?: (?!I\b|\w+:){_PROPER}){{0,3}}"
_LOCALITY = pattern(
    rf"(?: [NS][EW]\b| [NSEW]\b(?=,))?(?:\.?,? {_UNIT})?"
    rf"(?:\.?, (?:{_CODE} {_TOWN}|{_TOWN}(?:(?:,| -)? {_CODE})?)){{0,3}}"
)
_STREET_LINE = rf"(?:{_NUMBER} )*(?:{_LETTERS}{{1,30}}+\.? ){{0,4}}?{_PROPER}\.?(?: {_NUMBER}\.?)?"
_BEFORE_UNIT = pattern(
    rf"(?<![\w$.,:/#-])(?=\d|{_PROPER}(?: {_PROPER})* \d)(?=[^\n\v]*\d)"
    rf"{_STREET_LINE}(?=,?[\s\v]{{1,3}}\Z)"
)
_BEFORE_POSTCODE = pattern(rf"(?<![\w\x80-\xf4])(?:{_PROPER} ){{1,3}}{_NUMBER}\Z")
_UNIT_AFTER = pattern(rf",?[\s\v]*{_UNIT}")
_GAP = pattern(r"[\s\v.,]*")
_LOOK_BACK = 96


def rules(level: Level) -> list[Rule]:
    field = functools.partial(_field, level >= Level.STRICT)
    return [
        Rule(
            f"(?:{_KEY}){ASSIGNS}",
            field,
            ["Address: «ADDRESS Flat 4, Lake View, Kochi»", '{"address": "Eiffel Tower, Paris"}'],
        ),
        Rule(
            rf"{_DESTINATION}{ANY_QUOTE}?[:=] ?(?:\{{|{ANY_QUOTE}?(?:[A-Za-z.#]+ )?\d)",
            field,
            ['{"ship_to": "«ADDRESS 7 Old Forge, Ely»"}'],
        ),
        Rule(
            rf"(?:{_PHRASE})(?:[^a-z]|flat|house|plot|apt|no\b)",
            _phrase,
            ["I live at «ADDRESS 7 Old Forge, Ely».", "We ship to 40 countries a week."],
        ),
        Rule(
            rf" (?:{_LAST}|{_LAST.upper()})\b",
            functools.partial(_type_last, _BEFORE_LAST),
            ["Send it to «ADDRESS 48 Larkspur Avenue, Springfield» today", "Is Wall Street open?"],
        ),
        Rule(
            r" (?:street|road|avenue|lane|boulevard)\b",
            functools.partial(_type_last, _BEFORE_LOWER_CASE),
            ["im at «ADDRESS 48 larkspur avenue» now", "It is 3 blocks down the street"],
        ),
        Rule(
            rf"(?:{_JOINED}) ?\d",
            _type_joined,
            ["Wir sind in der «ADDRESS Goethestraße 5, 10115 Berlin» zu finden", "substr.5"],
        ),
        Rule(
            rf"(?:\b| )(?:{_FIRST}) ",
            _type_first,
            [
                "au «ADDRESS 8 rue de la Paix, 75002 Paris»",
                "en «ADDRESS Calle Mayor 5»",
                "Via Slack",
            ],
        ),
        Rule(
            r"\b(?:Apt|Apartment|Suite)\.? #?\d",
            _before_unit,
            ["at «ADDRESS 12 Kaevu, Apt. 4» today", "Use Test Suite 4"],
        ),
        Rule(
            r"[a-z] \d{1,4}[a-z]?, \d{5} [A-Z]",
            _before_postcode,
            ["in «ADDRESS Am Anger 3, 82346 Andechs»"],
        ),
        Rule(
            r"\b(?i:p\.? ?o\.? box|post(?:fach|bus|box)) \d+",
            _hide_with_locality,
            ["Write to «ADDRESS P.O. Box 242, Tulsa, OK 74101»."],
        ),
    ]


def _sentence_at(text: bytes, start: int) -> Value:
    line = text[start : reach(_REST_OF_SENTENCE, text, start)]
    return Value(start, start + len(line.rstrip(b" .,')]}")))


def _field(strict: bool, scan: Scan, start: int, _: int) -> None:
    """An address without a number is a town or a landmark, which only `dpdp-strict` hides."""
    text = scan.text
    field = field_at(text, reach(_KEY_END, text, start))
    if not field or _NOT_POSTAL.search(behind(text, start, 12)):
        return
    values = literals(text, field)
    if values is None:
        line = _sentence_at(text, value_start(text, field))
        marked = re.search(rb"\d|, [A-Z]|[\x80-\xf4]", text[line.start : line.end])
        line = Value(line.start, reach(_LINES_TO_POSTCODE, text, line.end))
        values = [line] if marked and field.separator != b" = " else []
    lines = [text[value.start : value.end][:200] for value in values]
    is_postal = any(_POSTAL.match(line) or (line.istitle() and line.isalpha()) for line in lines)
    if is_postal and (strict or b"street" in field.words or any(map(_ANY_NUMBER.search, lines))):
        for value in values:
            if strict or not _REGION_KEY.search(behind(text, value.start, 24)):
                scan.hide(*value, Kind.ADDRESS)


def _phrase(scan: Scan, start: int, _: int) -> None:
    text = scan.text
    line = _sentence_at(text, reach(_PHRASE_END, text, start))
    found = text[line.start : line.end]
    is_own = text[start : start + 1] in (b"a", b"A", b"\xe0") and re.search(rb"\d|, [A-Z]", found)
    is_postal = _POSTAL.match(found) and not _NOT_POSTAL.search(behind(text, start, 12))
    if is_postal and (is_own or _HOUSE.match(found)) and not _COUNT.match(found):
        scan.hide(*line, Kind.ADDRESS)


def _type_last(before: re.Pattern[bytes], scan: Scan, start: int, end: int) -> None:
    street = before.search(scan.text, max(start - _LOOK_BACK, 0), start)
    if street and not _NOT_STREET.search(street[0]):
        _hide_with_locality(scan, street.start(), end)


def _type_joined(scan: Scan, start: int, end: int) -> None:
    street = _BEFORE_JOINED.search(scan.text, max(start - _LOOK_BACK, 0), start + 1)
    if street and (number := _HOUSE_NUMBER.match(scan.text, end - 1)):
        _hide_with_locality(scan, street.start(), number.end())


def _type_first(scan: Scan, start: int, end: int) -> None:
    text = scan.text
    start += text[start] == ord(" ")
    if not (street := _AFTER_FIRST.match(text, end - 1)):
        return
    if number := _BEFORE_FIRST.search(text, max(start - _LOOK_BACK, 0), start):
        _hide_with_locality(scan, number.start(), street.end("name"))
    elif street["number"]:
        _hide_with_locality(scan, start, street.end())


def _before_unit(scan: Scan, start: int, _: int) -> None:
    """A street of any form, if a number belongs to it and a flat's number follows."""
    if street := _BEFORE_UNIT.search(scan.text, max(start - _LOOK_BACK, 0), start):
        _hide_with_locality(scan, street.start(), reach(_UNIT_AFTER, scan.text, street.end()))


def _before_postcode(scan: Scan, start: int, _: int) -> None:
    comma = scan.text.index(b",", start)
    if street := _BEFORE_POSTCODE.search(scan.text, max(start - _LOOK_BACK, 0), comma):
        _hide_with_locality(scan, street.start(), comma)


def _hide_with_locality(scan: Scan, start: int, end: int) -> None:
    if scan.hits and scan.hits[-1][2] == Kind.ADDRESS and start < scan.hits[-1][1]:
        start = reach(_GAP, scan.text, scan.hits[-1][1])  # what a label marked keeps its pseudonym
    end = reach(_LOCALITY, scan.text, end)
    scan.hide(start, reach(_LINES_TO_POSTCODE, scan.text, end), Kind.ADDRESS)
