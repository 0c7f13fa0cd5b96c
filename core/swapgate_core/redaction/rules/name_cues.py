"""Names in prose that the text itself points out: by a title, a greeting, a sign-off or a role."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from swapgate_core.redaction import names
from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ANY_QUOTE,
    MARGIN,
    Value,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE, spelled

_PERSONS = (
    "customer|patient|employee|student|applicant|passenger|travell?er|guest|tenant|recipient|holder"
    "|nominee|beneficiary|caller|attendee|insured|claimant|borrower"
)
_PERSONS_OR_THINGS = (
    "client|candidate|contact|sender|owner|payee|payer|buyer|member|person|requester|reporter"
    "|assignee|driver"
)
ROLES = f"{_PERSONS}|{_PERSONS_OR_THINGS}"
RELATIVES = "father|mother|spouse|husband|wife|guardian|son|daughter|kid|child|brother|sister"
_CAPITAL = r"[A-Z\xc3-\xd0]"
_WORD = rf"{_CAPITAL}[a-z\x80-\xbf\xc3-\xc5]{{1,16}}"
_CONTACT = rf"[a-z\x80-\xbf]{ANY_QUOTE}?(?: [<(][\w.+-]+@|(?:, |(?:\r?[\n\v])+)(?:\+\d|\d+ [A-Z]))"
_FULL_NAME_BEFORE = pattern(rf"(?<![\w\x80-\xf4]){_WORD}(?: [A-Z]\.?| {_WORD})? {_WORD}\Z")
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


def is_full(text: bytes, name: Value) -> bool:
    return b" " in text[name.start : name.end]


def is_known(text: bytes, name: Value) -> bool:
    """It looks like a name, and is not what something else belongs to."""
    known = names.looks_like_name(spelled(text[name.start : name.end]))
    return known and not _POSSESSIVE.match(text, name.end)


def _is_full_or_known(text: bytes, name: Value) -> bool:
    return is_full(text, name) or is_known(text, name)


def _is_whole_value(text: bytes, name: Value) -> bool:
    """In a transcript, a role's label is followed by what was said."""
    return is_full(text, name) or (is_known(text, name) and bool(_ENDS_LINE.match(text, name.end)))


def _is_known_whole_value(text: bytes, name: Value) -> bool:
    return is_known(text, name) and _is_whole_value(text, name)


def _is_addressed(text: bytes, name: Value) -> bool:
    return _is_full_or_known(text, name) or bool(_ENDS_CLAUSE.match(text, name.end))


def _is_addressed_after_comma(text: bytes, name: Value) -> bool:
    return is_known(text, name) and bool(_ENDS_CLAUSE.match(text, name.end))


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
_COLON = rf"{ANY_QUOTE}?\*{{0,2}}:\*{{0,2}}(?: |\r?[\n\v])?{ANY_QUOTE}?"
_GREETINGS = (
    r"\b(?:[Hh](?:i|ello|ey|allo|ola|oi|ej)|Dear|Good (?:morning|afternoon|evening)|Welcome back"
    rf"|Thanks|Thank you|Sorry|Bonjour|Salut|Ciao|Namaste|Lieber?|Estimad[oa]|{as_bytes('Olá')})"
)
_SIGN_OFFS = (
    r"\b(?i:regards|sincerely|faithfully|truly|wishes"
    r"|(?:thanks|thank you|cheers|best|warmly|yours),"
    rf"|cordialement|saludos|atentamente|groet(?:en)?|gr{as_bytes('(?:üß|üss|uß)')}(?:en?)?)"
)
_CUES = (
    Cue(
        rf"\b(?i:(?:my|his|her|their|(?:{ROLES}|{RELATIVES})'s)(?: full| first| last)? "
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
        rf"|[Mm]y (?:{RELATIVES}|partner|friend|colleague|manager),?|(?i:{ROLES})) ",
        is_known,
        ["Hello, this is «NAME Ingrid Halvorsen».", "This is Paris's oldest bridge"],
    ),
    Cue(
        rf"(?i:{_PERSONS}|(?:bill|ship|deliver)[ _]to){_COLON}",
        _is_whole_value,
        ['{"guest": "«NAME Anil Kumar»"}', "Customer: Hello there"],
    ),
    Cue(
        rf"(?i:{_PERSONS_OR_THINGS}){_COLON}",
        _is_known_whole_value,
        ["Owner: «NAME Anil Kumar»", "Owner: Platform Engineering"],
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
            _CONTACT,
            _before_contact,
            [
                "Ask «NAME Sarah Jane Connor» <«EMAIL s@example.com»> wrote:",
                "Acme Sales\n«PHONE +33612345678»",
            ],
        ),
    ]


def name_at(text: bytes, start: int, *, any_case: bool) -> Value:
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
    name = name_at(scan.text, end if any_case else end - 1, any_case=any_case)
    if not any_case and _TITLE.match(scan.text, name.start):  # which is a cue itself
        return
    if name.end - name.start > 1 and test(scan.text, name):
        scan.hide(*name, Kind.NAME)


def _before_contact(scan: Scan, start: int, _: int) -> None:
    """A full name that an e-mail address, a phone number or a street follows."""
    place = max(start - 64, 0)
    while found := _FULL_NAME_BEFORE.search(scan.text, place, start + 1):
        name = name_at(scan.text, found.start(), any_case=False)
        if name.end == found.end() and is_known(scan.text, name):
            scan.hide(*name, Kind.NAME)
            return
        place = found.start() + 1
