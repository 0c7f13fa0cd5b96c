"""Names of people whom the text itself points out: by a key, a label, a title or a greeting."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from swapgate_core.redaction import names
from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ANY_QUOTE,
    ASSIGNS,
    MARGIN,
    Field,
    Value,
    field_at,
    is_value,
    literals,
    value_start,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE, spelled

_ROLES = (
    "customer|client|patient|employee|student|applicant|candidate|passenger|travell?er|guest|tenant"
    "|contact|recipient|sender|holder|owner|nominee|beneficiary|payee|payer|buyer|member|person"
    "|caller|requester|reporter|assignee|attendee|insured|claimant|borrower|driver"
)
_RELATIVES = "father|mother|spouse|husband|wife|guardian|son|daughter|kid|child|brother|sister"
_PERSON_KEY = (
    rf"(?i:(?:first|last|full|given|family|middle|maiden|sur|nick|legal|real|billing|my|your"
    rf"|{_ROLES}|{_RELATIVES}|\b[fl])(?:'?s)?[ _-]?name|(?:card|account)[ _-]?holder)"
    rf"|{as_bytes('नाम|姓名|氏名')}|\b(?:(?:Vor|Nach)name|Nombre|Nome?|Apellidos?|Naam)"
)
_CAPITAL = r"[A-Z\xc3-\xd0]"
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
    rf"|price|quantity|qty|value|version|tool_call_id){ANY_QUOTE}\s*:"
)
_PERSONAL = r"mail|phone|mobile|birth|dob\b|\bage\b|gender|passport|\bssn"
_PERSON_BEFORE = pattern(
    rf"(?i)(?:(?:{_ROLES}|user)s?{ANY_QUOTE}\s*:[\s\[]*\{{|{_PERSONAL})[^{{}}]*\Z"
)
_PERSON_AFTER = pattern(rf"(?i)[^{{}}\0]{{0,160}}?(?:{_PERSONAL})")
_FILE_OR_TEMPLATE = pattern(r"\S*(?:[/$_]|\.[a-z]{2})\S*")
_QUALIFIED = pattern("[A-Za-z] ")  # "File name"
_TWO_WORDS = pattern(rf"{ANY_QUOTE}?[A-Z][a-z]+[ +][A-Z][a-z]")
_CODE_GOES_ON = pattern(r"[_(\[:\d]|\.[a-z_]")
_INITIAL = re.compile(r"[A-Z]\.")

_ENDS_CLAUSE = pattern(rf"[,!.?;)\0\r\n\v{QUOTE}]|:\s| -|'[,)}}\]]| ?[(<|]| \xe2\x80")
_ENDS_LINE = pattern(rf"\.? *(?:[\0\r\n\v{QUOTE}]|</|'[,)}}\]]|[,|(] ?[A-Z])")
_POSSESSIVE = pattern(r"(?:'|\xe2\x80\x99)s\b")
_MAILBOX = pattern(rf"{ANY_QUOTE}? <")
_FIRST_PERSON = pattern(r"\b(?:I|[Mm][ey]|[Yy]our|[Oo]ur|[Pp]lease)\b")
_QUESTION_OR_SUM = pattern(r"(?i)\b(?:who|what|which|how)\b[^.?!]{0,300}\?|\d ?=")
_PASSAGE_BYTES = 1000
_PASSAGE = pattern(rf"[^\0{QUOTE}]*")
_SENTENCE = pattern(rf"[^\0\n\v.?!{QUOTE}]*")

Test = Callable[[bytes, Value], bool]
"""Whether the words at a place are a name, given the cue before them."""


def _any(text: bytes, name: Value) -> bool:
    return True


def _is_full(text: bytes, name: Value) -> bool:
    return b" " in text[name.start : name.end]


def _is_known(text: bytes, name: Value) -> bool:
    """It starts with a given name, and is not what something else belongs to."""
    known = names.starts_with_given_name(spelled(text[name.start : name.end]))
    return known and not _POSSESSIVE.match(text, name.end)


def _is_full_or_known(text: bytes, name: Value) -> bool:
    return _is_full(text, name) or _is_known(text, name)


def _is_whole_value(text: bytes, name: Value) -> bool:
    """In a transcript, a role's label is followed by what was said."""
    return _is_full(text, name) or (
        _is_known(text, name) and bool(_ENDS_LINE.match(text, name.end))
    )


def _is_addressed(text: bytes, name: Value) -> bool:
    return _is_full_or_known(text, name) or bool(_ENDS_CLAUSE.match(text, name.end))


def _is_addressed_after_comma(text: bytes, name: Value) -> bool:
    return _is_known(text, name) and bool(_ENDS_CLAUSE.match(text, name.end))


def _fills_line(text: bytes, name: Value) -> bool:
    return _is_full_or_known(text, name) or bool(_ENDS_LINE.match(text, name.end))


def _has_mailbox(text: bytes, name: Value) -> bool:
    return bool(_MAILBOX.match(text, name.end))


def _is_private(text: bytes, name: Value) -> bool:
    """Not in a general question or a word problem, whose speaker has no part in the sentence."""
    title = text.rfind(b" ", 0, name.start) - len(".")
    before = behind(text, title, _PASSAGE_BYTES)[::-1]
    after = text[name.end : name.end + _PASSAGE_BYTES]
    sentence, passage = (
        before[: reach(unit, before)][::-1] + after[: reach(unit, after)]
        for unit in (_SENTENCE, _PASSAGE)
    )
    return bool(_FIRST_PERSON.search(sentence)) or not _QUESTION_OR_SUM.search(passage)


class Cue(NamedTuple):
    lead: str  # what stands just before the name
    test: Test
    examples: list[str]
    any_case: bool = False


_TITLES = rf"(?:{names.TITLE.pattern})\.? "
_TITLE = pattern(rf"(?:{names.TITLE.pattern})\b")
_GREETINGS = (
    r"\b(?:[Hh](?:i|ello|ey|allo|ola|oi|ej)|Dear|Good (?:morning|afternoon|evening)|Welcome back"
    rf"|Thanks|Thank you|Sorry|Bonjour|Salut|Ciao|Namaste|Lieber?|Estimad[oa]|{as_bytes('Olá')})"
)
_SIGN_OFFS = (
    r"\b(?i:regards|sincerely|faithfully|truly|wishes|(?:thanks|thank you|cheers|best|warmly),"
    rf"|cordialement|saludos|atentamente|groet(?:en)?|gr{as_bytes('(?:üß|üss|uß)')}(?:en?)?)"
)
_CUES = (
    Cue(
        rf"\b(?i:(?:my|his|her|their|(?:{_ROLES}|{_RELATIVES})'s)(?: full| first| last)? "
        r"name(?: is|'s| was)|mera naam|me llamo|mi nombre es|je m'appelle|mein name ist"
        rf"|ich heisse|mi chiamo|mijn naam is) "
        rf"|(?:{as_bytes('[Ii]ch heiße|[Mm]eu nome é|еня зовут|मेरा नाम')}) ",
        _any,
        ["my name is «NAME ravi kumar», hello", "My name is wrong on the ticket"],
        any_case=True,
    ),
    Cue(
        rf"(?:{_GREETINGS}|[Ss]ehr geehrter?),? (?:{_TITLES})|\b[SDWC]/[Oo]:? ",
        _any,
        ["Dear Mr. «NAME Okafor», what is 2 + 2?"],
    ),
    Cue(
        rf"\b(?:{_TITLES})",
        _is_private,
        ["Mrs. «NAME Okafor» called twice.", "Which books did Dr. Seuss write?"],
    ),
    Cue(
        f"{_GREETINGS} ",
        _is_addressed,
        ["Hi «NAME Zawadi», it has shipped", "Hello World!", "Dear Acme Support,"],
    ),
    Cue(
        f"{_GREETINGS}, ", _is_addressed_after_comma, ["Thanks, «NAME Maria»!", "Hi, Mark it paid"]
    ),
    Cue(
        rf"{_SIGN_OFFS},?(?:(?: *\r?[\n\v]{MARGIN}){{1,2}}| )",
        _fills_line,
        ["Kind regards,\n«NAME Anita Desai»", "Thanks,\nAcme Support"],
    ),
    Cue(
        r"\b(?:I am|I'm|[Mm]yself) |\bName - |(?i:\battn)[.:]? ",
        _is_full_or_known,
        ["I'm «NAME Meera Iyer».", "I am «NAME Sarah» and I am Italian"],
    ),
    Cue(
        r"\b(?:[Tt]his is|[Ss]peaking (?:with|to)|on behalf of|under the name|[Ss]igned by"
        rf"|[Mm]y (?:{_RELATIVES}|partner|friend|colleague|manager),?|(?i:{_ROLES})) ",
        _is_known,
        ["Hello, this is «NAME Ingrid Halvorsen».", "This is Paris's oldest bridge"],
    ),
    Cue(
        rf"(?i:{_ROLES}|(?:bill|ship|deliver)[ _]to){ANY_QUOTE}?\*{{0,2}}:\*{{0,2}} ?{ANY_QUOTE}?",
        _is_whole_value,
        ['{"guest": "«NAME Anil Kumar»"}', "Customer: Hello there"],
    ),
    Cue(
        rf"\b(?:From|To|Cc|Reply-To): {ANY_QUOTE}?",
        _has_mailbox,
        ["From: «NAME Anita Desai» <«EMAIL a@example.com»>", "To: New York"],
    ),
)


def rules(level: Level) -> list[Rule]:
    strict = level >= Level.STRICT
    return [
        Rule(
            f"(?:{_PERSON_KEY}){ASSIGNS}",
            _person_field,
            ['{"first_name": "«NAME Tomasz»", "full_name": "acme/site"}'],
        ),
        *(
            Rule(
                f"(?:{cue.lead})" + ("" if cue.any_case else _CAPITAL),
                functools.partial(
                    _after, _any if strict and cue.test is _is_private else cue.test, cue.any_case
                ),
                cue.examples,
            )
            for cue in _CUES
        ),
        Rule(
            _NAME_KEY,
            functools.partial(_name_field, strict),
            ["Name: «NAME Ingrid Halvorsen»", '{"name": "Wireless Mouse"}', "File name: Anna"],
        ),
    ]


def _name_at(text: bytes, start: int, *, any_case: bool) -> Value:
    """Up to five capitalised words, or two in lower case or in a script without capitals."""
    line = text[start : start + 160].decode(errors="surrogateescape")
    place = end = 0
    for count in range(5):
        word = names.WORD.match(line, place)
        if not word or (names.NOT_NAME.fullmatch(word[0]) and not _INITIAL.match(line, place)):
            break
        if count and line.startswith(":", word.end()):  # the next label
            break
        uncased = not word[0][0].islower() or (any_case and count < 2 and line[0].islower())
        if not uncased and not names.PARTICLE.fullmatch(word[0]):
            break
        place = word.end()
        end = place if uncased else end
        if len(word[0]) == 1 or names.TITLE.fullmatch(word[0]):
            place += line.startswith(".", place)
        place += line.startswith(" ", place)
    return Value(start, start + len(line[:end].encode(errors="surrogateescape")))


def _after(test: Test, any_case: bool, scan: Scan, _: int, end: int) -> None:
    name = _name_at(scan.text, end if any_case else end - 1, any_case=any_case)
    if not any_case and _TITLE.match(scan.text, name.start):  # which is a cue itself
        return
    if name.end - name.start > 1 and test(scan.text, name):
        scan.hide(*name, Kind.NAME)


def _names_in(text: bytes, field: Field) -> list[Value]:
    values = literals(text, field)
    if values is None:
        name = _name_at(text, value_start(text, field), any_case=b"=" not in field.separator)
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
    """`name` also names things, so it takes a given name, or personal data in the keys beside it.

    `dpdp-strict` needs neither, as long as those keys show no tool or product.
    """
    text = scan.text
    field = field_at(text, reach(_NAME_KEY_END, text, start))
    if not field or field.words not in ([b"name"], [b"display", b"name"]):
        return
    before = behind(text, start, 120)
    if _names_a_thing(text, field, before):
        return
    about_person = _PERSON_BEFORE.search(before) or _PERSON_AFTER.match(text, field.value_at)
    for name in _names_in(text, field):
        words = spelled(text[name.start : name.end]).split()
        is_words = len(words) <= 6 and all(names.WORD.fullmatch(w.strip(".,")) for w in words)
        if is_words and (
            about_person or (strict and len(field.words) == 1) or _is_known(text, name)
        ):
            scan.hide(*name, Kind.NAME)


def _names_a_thing(text: bytes, field: Field, before: bytes) -> bool:
    # Source code and settings name all sorts of things, mostly in one word.
    in_code = not field.quoted and text[field.start] == ord("n") and field.separator != b">"
    if in_code and (field.separator == b" = " or not _TWO_WORDS.match(text, field.value_at)):
        return True
    if field.quoted and (_THING_BEFORE.search(before) or _THING_AFTER.match(text, field.value_at)):
        return True
    return bool(_QUALIFIED.fullmatch(before[-2:])) or (in_code and before.endswith(b"- "))
