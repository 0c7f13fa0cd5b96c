"""Columns of tables, whose heading says what every cell below it is."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules import layouts
from swapgate_core.redaction.rules.labels import ANY_QUOTE, Value, is_value
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.passwords import hide_secret
from swapgate_core.redaction.scan import Rule, Scan, pattern
from swapgate_core.redaction.view import QUOTE


class _Column(NamedTuple):
    level: Level
    kind: Kind
    heading: str
    value: str


_COLUMNS = (
    _Column(
        Level.DEFAULT,
        Kind.PHONE,
        "(?:tele|cell)?phone|tel|telefono?|mobile|fax|msisdn|whatsapp|contact[ _]?(?:number|no)",
        r"(?!\d{4}-\d\d-\d\d|\d+\.\d+$)\(?\+?(?:\d[ ().-]{0,2}){6,14}\d",
    ),
    _Column(Level.DEFAULT, Kind.SSN, "ssn", r"\d{3}[ -]?\d\d[ -]?\d{4}"),
    _Column(Level.DEFAULT, Kind.SECRET, "password|passwd|pwd|cvv|cvc", r"[\w!@#$%^&*]\S{2,}"),
    _Column(Level.DEFAULT, Kind.SECRET, "api[ _]?key|secret|token", r"(?=\D*\d)[\w+/=.-]{16,}"),
    _Column(
        Level.DEFAULT,
        Kind.NAME,
        "(?:first|last|full|sur|customer|patient|employee)[ _]?name|name",
        r"[A-Z\xc3-\xed][A-Za-z\x80-\xf4 .,'-]+",
    ),
    _Column(Level.DEFAULT, Kind.BIRTH_DATE, "dob|birth[ _]?(?:date|day)?", r"(?=.*\d\d)\w.{5,20}"),
    _Column(Level.DEFAULT, Kind.ADDRESS, "address|street", r"(?=.*\d)[\w#\x80-\xf4][^@<]* [^@<]+"),
    _Column(Level.STRICT, Kind.ADDRESS, "address|street", r"[\w#\x80-\xf4][^@<]* [^@<]+"),
    _Column(Level.DEFAULT, Kind.PASSPORT, "passport", r"[A-Za-z]{0,3}\d\w{5,10}"),
    _Column(Level.STRICT, Kind.BANK_ACCOUNT, "account", r"\d{8,18}"),
)
_SUFFIX = r"(?:[ _]?(?:number|nummer|no\.?|#|\d(?: - value)?))?"
_NOT_PERSONAL = pattern(  # flags, and the names of things
    r"(?i)(?:has|is)[ _].*|(?!first|last|full|customer|patient|employee).+[ _]name"
)
_ABOUT_PEOPLE = pattern(r"(?i)mail|phone|mobile|dob|birth|address|ssn|\bage\b|gender")
_LONGEST_HEADING = 80
_Layout = Callable[[bytes, int, int], Iterator[layouts.Row]]
_EXAMPLES: dict[_Layout, str] = {
    layouts.delimited: "id,last_name,ssn\n1,«NAME Okafor»,«SSN 536221234»",
    layouts.aligned: "id  ssn\n1   «SSN 536221234»",
    layouts.bracketed: "INSERT INTO t (id, ssn) VALUES (1, '«SSN 536221234»')",
    layouts.html: "<tr><th>Id</th><th>SSN</th></tr><tr><td>1</td><td>«SSN 536221234»</td></tr>",
}


def rules(level: Level) -> list[Rule]:
    columns = [column for column in _COLUMNS if column.level <= level]
    heading = f"(?i:(?:{'|'.join(column.heading for column in columns)}){_SUFFIX})"
    quote, qualifier, line_end = f"[{QUOTE}]?", "(?:[A-Za-z]+[ _])?", r" *\r?[\n\v]"
    triggers: dict[str, _Layout] = {
        # They start a byte early, so that `password` can still trigger a rule of its own.
        # JSON puts a colon after its keys, and prose goes on with more words.
        rf"[\W_]{heading}(?:{quote}[,;\t|]{quote}[A-Za-z]"
        r"|\*{0,2} +\||, \w+[,\r\n\v])"
        rf"|[,;\t|] ?{quote}{qualifier}{heading}{quote}{line_end}": layouts.delimited,
        rf"[\W_]{heading}  +[A-Za-z]|  {qualifier}{heading}{line_end}": layouts.aligned,
        rf"(?i:\binsert into) [\w.`\[\]{QUOTE}]+[\s\v]*\("
        rf"|(?:\[|(?i:columns|headers?|fields){ANY_QUOTE}:)[\s\v]*[\[(][\s\v]*{ANY_QUOTE}": (
            layouts.bracketed
        ),
        r"<tr(?: [^<>\0]*)?>": layouts.html,
    }
    return [
        Rule(trigger, functools.partial(_table, level, layout), [_EXAMPLES[layout]])
        for trigger, layout in triggers.items()
    ]


def _table(level: Level, layout: _Layout, scan: Scan, start: int, end: int) -> None:
    text = scan.text
    # Each line is read once in each way. It may run on into a message with another kind of table.
    way = layout, layouts.delimiter_of(text, start + 1, end)
    if start < scan.table_ends.get(way, 0):
        return
    rows = layout(text, start + 1, end)
    headings, place = next(rows)
    scan.table_ends[way] = place
    if marked := _marked(level, [text[first:last] for first, last in headings]):
        for cells, place in rows:
            if len(cells) != len(headings):
                break
            scan.table_ends[way] = place
            for index, kind, value in marked:
                if value.fullmatch(text, *cells[index]) and is_value(text, cells[index]):
                    _expect(scan, cells[index], kind)
    # Hiding a value may turn its line into headings, or into a row of the right width.
    scan.left.extend((*range(start - layouts.WIDEST, place, layouts.WIDEST // 2), place))


def _expect(scan: Scan, cell: Value, kind: Kind) -> None:
    if kind == Kind.SECRET:
        hide_secret(scan, cell, ahead=True)
    else:
        scan.expect(*cell, kind)


def _marked(level: Level, headings: Sequence[bytes]) -> list[tuple[int, Kind, re.Pattern[bytes]]]:
    """The position, kind and form of values of each column to hide."""
    # `name` alone names anything, unless another column is about people.
    about_people = _ABOUT_PEOPLE.search(b" ".join(headings))
    return [
        (index, column.kind, pattern(column.value))
        for index, heading in enumerate(headings)
        if len(heading) <= _LONGEST_HEADING and (about_people or heading.lower() != b"name")
        for column in _named(level, heading)
    ]


@functools.lru_cache(1024)
def _named(level: Level, heading: bytes) -> list[_Column]:
    return [
        column
        for column in _COLUMNS
        if column.level <= level
        and pattern(rf"(?i)(?:.*[ _])?(?:{column.heading}){_SUFFIX}").fullmatch(heading)
        and not _NOT_PERSONAL.fullmatch(heading)
    ]
