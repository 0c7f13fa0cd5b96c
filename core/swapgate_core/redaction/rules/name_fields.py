"""Names under a key or after a label such as `Name:`."""

from __future__ import annotations

import functools
import re

from swapgate_core.redaction import names
from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ANY_QUOTE,
    ASSIGNS,
    Field,
    Value,
    field_at,
    is_value,
    literals,
    value_start,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.name_cues import RELATIVES, ROLES, is_full, is_known, name_at
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern, reach
from swapgate_core.redaction.view import spelled

_PERSON_KEY = (
    rf"(?i:(?:first|last|full|given|family|middle|maiden|sur|nick|legal|real|billing|my|your"
    rf"|{ROLES}|{RELATIVES}|\b[fl])(?:'?s)?[ _-]?name|(?:card|account)[ _-]?holder)"
    rf"|{as_bytes('नाम|姓名|氏名|お名前')}|\b(?:(?:Vor|Nach)name|Nombre|Nome?|Apellidos?|Naam)"
)
# Tools are named in lower case without spaces, and so cost nothing.
_NAME_KEY = (
    rf"(?:\b|display_?)(?i:name){ASSIGNS}(?:[a-z]{{1,6}}>(?:<[td]d>)?)?[*\s\v]*{ANY_QUOTE}?"
    r"(?:[A-Z\xc3-\xed]|[a-z][a-z]+ [a-z])"
)
_PERSON_KEY_END, _NAME_KEY_END = pattern(_PERSON_KEY), pattern("(?i)(?:display_?)?name")
_THING_BEFORE = pattern(
    rf"(?:function|json_schema|tool_choice|tool|product|item|company){ANY_QUOTE}\s*:\s*\{{[^{{}}]*\Z"
    rf"|(?:role|type){ANY_QUOTE}\s*:\s*{ANY_QUOTE}(?:tool|function|tool_use|assistant){ANY_QUOTE}[^{{}}]*\Z"
    rf"|(?:sku|price|tool_call_id){ANY_QUOTE}\s*:[^{{}}]*\Z"
)
_THING_AFTER = pattern(
    rf"[^{{}}\0]{{0,160}}?{ANY_QUOTE}(?:arguments|parameters|input|input_schema|schema|strict|sku"
    rf"|price|quantity|qty|value|version|population|latitude|tool_call_id){ANY_QUOTE}\s*:"
)
_THING_NEARBY = pattern(
    r"(?i)\b(?:price|sku|qty|quantity|version|category|brand|description)\W? ?[:|]"
)
_PERSONAL = r"mail|phone|mobile|birth|dob\b|\bage\b|gender|passport|\bssn"
_PERSON_BEFORE = pattern(
    rf"(?i)(?:(?:{ROLES}|user)s?{ANY_QUOTE}\s*:[\s\[]*\{{|{_PERSONAL})[^{{}}]*\Z"
)
_PERSON_AFTER = pattern(rf"(?i)[^{{}}\0]{{0,160}}?(?:{_PERSONAL})")
_FILE_OR_TEMPLATE = pattern(r"\S*(?:[/$_]|\.[a-z]{2})\S*")
_QUALIFIED = pattern("[A-Za-z] ")  # "File name"
_TWO_WORDS = pattern(rf"{ANY_QUOTE}?[A-Z][a-z]+[ +][A-Z][a-z]")
_CODE_GOES_ON = pattern(r"[_(\[:\d]|\.[a-z_]")
_ORGANISATION = re.compile(r"(?i)the|team|support|inc\.?|ltd\.?|llc|gmbh")


def rules(level: Level) -> list[Rule]:
    strict = level >= Level.STRICT
    return [
        Rule(
            f"(?:{_PERSON_KEY}){ASSIGNS}",
            _person_field,
            ['{"first_name": "«NAME Tomasz»", "full_name": "acme/site"}'],
        ),
        Rule(
            _NAME_KEY,
            functools.partial(_name_field, strict),
            ["Name: «NAME Ingrid Halvorsen»", '{"name": "Wireless Mouse"}', "File name: Anna"],
        ),
    ]


def _names_in(text: bytes, field: Field) -> list[Value]:
    values = literals(text, field)
    if values is None:
        name = name_at(text, value_start(text, field), any_case=b"=" not in field.separator)
        values = [name] if is_value(text, name) and not _CODE_GOES_ON.match(text, name.end) else []
    return [
        v
        for v in values
        if not _FILE_OR_TEMPLATE.fullmatch(text, v.start, min(v.end, v.start + 200))
    ]


def _person_field(scan: Scan, start: int, _: int) -> None:
    if field := field_at(scan.text, reach(_PERSON_KEY_END, scan.text, start)):
        for name in _names_in(scan.text, field):
            scan.hide(*name, Kind.NAME)


def _name_field(strict: bool, scan: Scan, start: int, _: int) -> None:
    """`name` also names things, so it takes some sign of a person.

    That is the look of a name, personal data in the keys beside it, or a full name on a form.
    `dpdp-strict` needs no sign, as long as those keys show no tool or product.
    """
    text = scan.text
    field = field_at(text, reach(_NAME_KEY_END, text, start))
    if not field or field.words not in ([b"name"], [b"display", b"name"]):
        return
    before = behind(text, start, 120)
    if _names_a_thing(text, field, before):
        return
    is_form = not field.quoted and not _THING_NEARBY.search(text, start - len(before), start + 160)
    about_person = _PERSON_BEFORE.search(before) or _PERSON_AFTER.match(text, field.value_at)
    for name in _names_in(text, field):
        words = spelled(text[name.start : name.end]).split()
        is_words = len(words) <= 6 and all(names.WORD.fullmatch(w.strip(".,")) for w in words)
        is_words = is_words and (strict or not any(map(_ORGANISATION.fullmatch, words)))
        if is_words and (
            about_person
            or (strict and len(field.words) == 1)
            or is_known(text, name)
            or (is_form and is_full(text, name))
        ):
            scan.hide(*name, Kind.NAME)


def _names_a_thing(text: bytes, field: Field, before: bytes) -> bool:
    # Source code and settings name all sorts of things, mostly in one word.
    in_code = not field.quoted and text[field.start] in b"nd" and field.separator != b">"
    if in_code and (field.separator == b" = " or not _TWO_WORDS.match(text, field.value_at)):
        return True
    if field.quoted and (_THING_BEFORE.search(before) or _THING_AFTER.match(text, field.value_at)):
        return True
    return bool(_QUALIFIED.fullmatch(before[-2:])) or (in_code and before.endswith(b"- "))
