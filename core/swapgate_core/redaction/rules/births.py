"""Dates of birth: the date nearest to a word for birth, unless it is a public figure's."""

from __future__ import annotations

import functools
import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import NEXT_TURN
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.name_cues import RELATIVES, ROLES
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern
from swapgate_core.redaction.view import QUOTE

_LABEL = (
    r"(?:\b|_)(?i:d[./]?o[./]?b\b|(?:date[ _-]?)?of[ _-]?birth|birth[ _-]?date|geburtsdatum"
    r"|geboortedatum|fecha de nacimiento|date de naissance|data d[ei] nasci(?:mento|ta))"
    rf"|{as_bytes('जन्म ?(?:तिथि|दिन)|出生日期|生年月日|생년월일|ата рождения')}"
)
_EVENT = (
    r"(?:\b|_)(?i:b(?:irth[ _-]?|-)?day|born\b|geb(?:oren|urtstag|\.)|na(?:s?cid[oa]|t[oa] il\b)"
    rf"|{as_bytes('(?:née?|nací|nació)')} [el]{{2}}\b)|(?:\(|, )b\. "
)
_MONTH = r"(?:jan|feb|m[aä]+r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"(?P<date>(?i:\d{1,4}[ ./-]\d\d?[ ./-]\d{1,4}|\d{8}\b"
    rf"|\d{{4}}(?:年|년 ?)\d\d?(?:月|월 ?)\d\d?(?:日|일)"
    rf"|{_DAY}(?: of|\.)?[ -]?{_MONTH}(?:,?[ -]?\d{{2,4}})?"
    rf"|{_MONTH} {_DAY}\b(?: ?,? \d{{4}})?|\d\d? (?:de )?[a-z\x80-\xf4]{{3,24}} (?:de )?\d{{4}}))"
)
_LINK = rf"(?i:[\s:=*.>(),|'{QUOTE}-]|</?t[dh]>|ist?|'s|was|on|the|am|der|es[t]?|[dmy/]{{10}})"
_PLACE = r"(?: (?:in|at|en|em|te|a|à)(?: [A-Z\xc3][^\s\0\d.]{1,24}+){1,3})"
_NEXT_TO = pattern(rf"{_PLACE}?{_LINK}{{0,16}}{_DATE}")

# Further off, a date belongs to the label as long as nothing between them could claim it: a number,
# another label, or the end of the sentence or string. A question's answer may follow, though.
_CLAUSE = rf"(?:(?![.!?;] |\d)[^\0\n\v:=|<>{QUOTE}]){{0,64}}?"
_ANSWER = rf"(?:\?[^\0\n\v\d]{{0,40}}?(?:{NEXT_TURN}|[\n\v]){_CLAUSE}|: {_CLAUSE})"
_WHOLE_DATE = (
    rf"(?<![\w#/-])(?=[^\0\n\v]{{0,12}}\d\D{{1,16}}\d|(?:19|20)\d{{6}}){_DATE}(?![ .-]?\d)"
)
_LATER = pattern(rf"{_CLAUSE}{_ANSWER}??{_WHOLE_DATE}")
_EARLIER = pattern(rf"{_WHOLE_DATE} (?:(?:is|was|as) (?:[a-z']+ ){{1,2}}|\()\Z")

_AS_LABEL = pattern(rf"(?:_?(?:on|at))?['{QUOTE}]?\*{{0,2}} ?[:=|]")
_PRIVATE_SUBJECT = pattern(
    rf"(?i)\b(?:I|my|our|you|your|ich|je|patient|customer)\b|<NAME_"
    rf"|\b(?:{ROLES}|{RELATIVES})\W{{1,3}}(?:was )?\Z"
)
_NAME = r"(?!(?:S?[Hh]e|They|Her|His|The|Was|Is|Male|Female)\b)[A-Z\xc3][\w\x80-\xbf\xc3-\xc5]+"
_PUBLIC_SUBJECT = pattern(
    rf"\b{_NAME}(?: {_NAME}|(?:'s|,| was| is)? \(?\Z)|\b(?:[Ww]h(?:o|ich|at|ose)|How)\b[^.?!]*\Z"
)
_OF_THE_LIVING = pattern(r"(?!.*\b(?:1[0-8]\d\d|19[01]\d)\b)(?:.*\d\D+\d|\d{8})")  # with a year
_NEARBY, _PASSAGE = 80, 400


def rules(level: Level) -> list[Rule]:
    return [
        Rule(
            _LABEL,
            _label,
            [
                "date of birth «BIRTH_DATE 14.03.1987»",
                "出生日期：«BIRTH_DATE 1987年3月14日»",
                "Change the birthdate we hold for her to «BIRTH_DATE 3 May 1987», please",
                "Your DOB, please?\nUser: of course, «BIRTH_DATE 1987-05-03»",
                "Use «BIRTH_DATE 03/05/1987» as the DOB",
                "DOB is required. Sent 2026-01-02",
                "DOB: unknown, admitted: 2026-01-02",
            ],
        ),
        Rule(
            _EVENT,
            functools.partial(_event, level >= Level.STRICT),
            [
                "I was born on «BIRTH_DATE 14th March 1990».",
                "Male, born at Cork on «BIRTH_DATE 2 May 1990»",
                "Tenant (b. «BIRTH_DATE 2.5.90»)",
                "geboren am «BIRTH_DATE 02.05.1990»",
                "Einstein was born on 14 March 1879.",
                "Serena Williams plays tennis. She was born on September 26, 1981.",
                "Which singers were born on 2 May 1990?",
                "Two twins were born on August 17th.",
                "My birthday present came on 2 May 2026",
            ],
        ),
    ]


def _label(scan: Scan, start: int, end: int) -> None:
    text = scan.text
    if date := _NEXT_TO.match(text, end):
        scan.hide(*date.span("date"), Kind.BIRTH_DATE)
    elif date := _LATER.match(text, end) or _EARLIER.search(text, max(start - 48, 0), start):
        scan.expect(*date.span("date"), Kind.BIRTH_DATE)


def _event(strict: bool, scan: Scan, start: int, end: int) -> None:
    """Unlike a label, `born` and `birthday` are also said of public figures."""
    date = _NEXT_TO.match(scan.text, end)
    if date and (strict or not _is_public(scan, start, end, date)):
        scan.hide(*date.span("date"), Kind.BIRTH_DATE)


def _is_public(scan: Scan, start: int, end: int, date: re.Match[bytes]) -> bool:
    """Its subject is no party to the record, and is long dead, asked about or named openly."""
    text = scan.text
    if scan.hits and scan.hits[-1][2] == Kind.NAME and start - scan.hits[-1][1] < _NEARBY:
        return False
    if _AS_LABEL.match(text, end) or _PRIVATE_SUBJECT.search(behind(text, start, _NEARBY)):
        return False
    passage = behind(text, start, _PASSAGE)
    return not _OF_THE_LIVING.match(date["date"]) or bool(_PUBLIC_SUBJECT.search(passage))
