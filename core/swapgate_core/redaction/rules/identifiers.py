"""Any id after a label that says that it is a person's."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import ANY_QUOTE, NEXT_IS_VALUE, field_at, literals
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, pattern, reach
from swapgate_core.redaction.view import QUOTE


class Labelled(NamedTuple):
    kind: Kind
    label: str  # in any letter case
    examples: list[str]


_ID = r"(?:id|number|no|num|#)"
_LABELLED = (
    Labelled(
        Kind.PASSPORT,
        f"passport|reisepass|passnummer|passeport|pasaporte|passaport[eo]|{as_bytes('पासपोर्ट')}",
        ["passport no. «PASSPORT C01X00T47», please", "The passport costs 130 dollars"],
    ),
    Labelled(Kind.PAN, r"(?-i:PAN)\b", ["PAN card no. «PAN ABCDE1234F»"]),
    Labelled(Kind.VOTER_ID, "voter|epic[ _-]?(?:no|number)", ["Voter ID «VOTER_ID abc1234567»"]),
    Labelled(
        Kind.DRIVING_LICENCE,
        "driv(?:ing|er'?s?)[ _-]?licen[cs]e|dl",
        ["My driver's license number is «DRIVING_LICENCE D123-4567-8901»"],
    ),
    Labelled(
        Kind.VEHICLE,
        "vehicle|(?:licen[cs]e|number)[ _-]?plate",
        ["number plate «VEHICLE AB12 CDE»", "a vehicle 2019 model"],
    ),
    Labelled(
        Kind.NATIONAL_ID,
        "(?:national|tax(?:payer)?|personal|government|resident|citizen|emirates)[ _-]?"
        "(?:id(?:entity|entification)?|insurance|number)|id(?:entity)?[ _-]?card|social insurance"
        "|nhs|nino|nric|hkid|tfn|bsn|pesel|cpf|dni|nif|curp|cnic|personnummer|personalausweis"
        "|steuer-?id|codice fiscale",
        ["NHS number «NATIONAL_ID 943 476 5919»", "PESEL: «NATIONAL_ID 44051401359»"],
    ),
    Labelled(
        Kind.USER,
        "(?:user|customer|member(?:ship)?|patient|employee|staff|student|subscriber|insurance"
        f"|medicare|medical[ _-]?record)[ _.-]?{_ID}|mrn|kundennummer",
        ["my customer number is «USER 88-21345»", "WHERE user_id = 42", "user_id = row[1]"],
    ),
)
_LINK = rf"(?:[\s\v:=#.,*_|'{QUOTE}-]|number|num|no|nr|id|card|is|was|ist|es|est|reg(?:istration)?)"
_VALUE = pattern(
    rf"(?i:{_LINK}){{1,16}}?(?<![A-Za-z]{{3}}[_-](?=\d))"
    r"(?P<id>(?=[A-Za-z /-]{0,6}\d)"
    r"(?:[A-Za-z]{1,3}(?=[ /-]?\d\d?[ -]?[A-Za-z]|[/-]?\d)|[A-Z]{1,3} ?)?"
    r"\d[A-Za-z0-9]{0,18}(?:[ /.-](?!AND\b|OR\b)(?:[A-Z]{1,3}\d{0,4}|\d{1,11})\b){0,5}(?![\w-])"
    r"|(?<![A-Za-z0-9])(?=[A-Za-z_-]{0,12}\d)[A-Za-z0-9][\w-]{0,62}[A-Za-z0-9]\b(?![(\[@]|\.\w))"
)
_NOT_ID = pattern(
    r"\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d\d?.*|(?:19|20)\d\d(?:\W.*)?|\d+\.\d+"
    r"|\d{3}-\d\d-\d{4}"  # an SSN, which has a rule of its own
    r"|(?i:(?:u?int|varchar|uuid|base|sha)\d+)"
)
_PAN_LENGTH = 10
_SHORTEST = 5  # a shorter id is a count or a row's number, and identifies nobody by itself

_END_USER = "safety_?identifier|end[_-]?user(?:[._-]?id)?"
_IN_SETTINGS = "user(?:[._-]?(?:id|name))?|customer[._-]?id|distinct_id|prompt_cache_key"
_USER_KEYS = f"(?i:{_END_USER}|{_IN_SETTINGS})"
_USER_KEY, _END_USER_KEY = pattern(_USER_KEYS), pattern(f"(?i:{_END_USER})")
_ID_KEY = pattern(r"(?i)(?:user|customer)[._-]?id")


def rules(_: Level) -> list[Rule]:
    user_field = Rule(
        rf"{_USER_KEYS}(?:{ANY_QUOTE} ?:|{NEXT_IS_VALUE})",
        _user_field,
        ['{"safety_identifier": "«USER u-17»", "user_id": "«USER mia_li_3668»", "user": "admin"}'],
    )
    # Only a label with a digit soon after it is a trigger, so that prose about passports is free.
    return [
        user_field,
        *(
            Rule(
                rf"(?:\b|_)(?i:(?:{label}){_LINK}+)[A-Za-z_-]{{0,12}} ?\d",
                functools.partial(_labelled, kind, pattern(f"(?i)_?(?:{label})")),
                examples,
            )
            for kind, label, examples in _LABELLED
        ),
    ]


def _labelled(kind: Kind, label: re.Pattern[bytes], scan: Scan, start: int, _: int) -> None:
    found = _VALUE.match(scan.text, reach(label, scan.text, start))
    if found and not _NOT_ID.fullmatch(found["id"]):
        compact = found["id"].translate(None, b" ./-")
        if kind == Kind.PAN and len(compact) != _PAN_LENGTH:  # it is also a card's number
            return
        if len(compact) >= _SHORTEST and sum(map(compact.count, b"0123456789")) >= 2:
            scan.hide(*found.span("id"), kind)


def _user_field(scan: Scan, start: int, _: int) -> None:
    """Among request parameters every such key holds an id. In content, `user` can hold anything."""
    text = scan.text
    always = start >= scan.settings_from or _END_USER_KEY.match(text, start)
    if not always and not _ID_KEY.match(text, start):
        return
    if field := field_at(text, reach(_USER_KEY, text, start)):
        for first, last in literals(text, field) or ():
            if always or (last - first >= _SHORTEST and b" " not in text[first:last]):
                scan.hide(first, last, Kind.USER)
