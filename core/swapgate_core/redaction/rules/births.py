"""Dates of birth."""

from __future__ import annotations

import functools

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern
from swapgate_core.redaction.view import QUOTE

_LABEL = (
    r"(?:\b|_)(?i:d\.?o\.?b\b|date[ _-]?of[ _-]?birth|birth[ _-]?date|geburtsdatum|geboortedatum"
    r"|fecha de nacimiento|date de naissance|data d[ei] nasci(?:mento|ta))"
    rf"|{as_bytes('जन्म ?(?:तिथि|दिन)|出生日期|生年月日|생년월일|ата рождения')}"
)
_VERB = rf"(?:\b|_)(?i:birth[ _-]?day|born\b|geboren|nacid[oa]|{as_bytes('née?|nací')} [el]{{2}}\b)"
_MONTH = r"(?:jan|feb|m[aä]+r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = pattern(
    rf"(?i)(?:[\s:=*.>(),|'{QUOTE}-]|</?t[dh]>|ist?|was|on|the|am|es[t]?|[dmy/]{{10}}){{1,16}}"
    r"(\d{1,4}[ ./-]\d\d?[ ./-]\d{1,4}|\d{8}\b"
    rf"|{_DAY}(?: of|\.)?[ -]?{_MONTH}(?:,?[ -]?\d{{2,4}})?"
    rf"|{_MONTH} {_DAY}\b(?: ?,? \d{{4}})?|\d\d? (?:de )?[a-z\x80-\xf4]{{3,24}} (?:de )?\d{{4}})"
)
_AS_LABEL = pattern(rf"(?:_?(?:on|at))?['{QUOTE}]?\*{{0,2}} ?[:=|]")
_PRIVATE_SUBJECT = pattern(r"(?i)\b(?:I|my|our|you|your|ich|je|patient|customer)\b|<NAME_")
_NEARBY = 80


def rules(level: Level) -> list[Rule]:
    return [
        Rule(_LABEL, _hide_date, ["date of birth «BIRTH_DATE 14.03.1987»", "DOB is required"]),
        Rule(
            _VERB,
            functools.partial(_if_private, level >= Level.STRICT),
            ["I was born on «BIRTH_DATE 14th March 1990».", "Einstein was born on 14 March 1879."],
        ),
    ]


def _hide_date(scan: Scan, _: int, end: int) -> None:
    if date := _DATE.match(scan.text, end):
        scan.hide(*date.span(1), Kind.BIRTH_DATE)


def _if_private(strict: bool, scan: Scan, start: int, end: int) -> None:
    """Public figures are born too. The subject must be a party to the record, or be hidden."""
    text = scan.text
    follows_name = (
        scan.hits and scan.hits[-1][2] == Kind.NAME and start - scan.hits[-1][1] < _NEARBY
    )
    if (
        strict
        or follows_name
        or _AS_LABEL.match(text, end)
        or _PRIVATE_SUBJECT.search(behind(text, start, _NEARBY))
    ):
        _hide_date(scan, start, end)
