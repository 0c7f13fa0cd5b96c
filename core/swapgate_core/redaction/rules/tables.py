"""Columns of CSV, TSV and Markdown tables, whose heading says what every cell below it is."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import Value, is_value
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, behind, pattern, reach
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
        "(?:tele|cell)?phone|tel|telefono?|mobile|fax|msisdn|whatsapp",
        r"(?!\d{4}-\d\d-\d\d|\d+\.\d+$)\(?\+?(?:\d[ ().-]{0,2}){6,14}\d",
    ),
    _Column(Level.DEFAULT, Kind.SSN, "ssn", r"\d{3}[ -]?\d\d[ -]?\d{4}"),
    _Column(Level.DEFAULT, Kind.SECRET, "password|passwd|cvv|cvc", r"[\w!@#$%^&*]\S{2,}"),
    _Column(
        Level.STRICT,
        Kind.NAME,
        "(?:first|last|full|sur|customer|patient|employee)[ _]?name|name",
        r"[A-Z\xc3-\xed][A-Za-z\x80-\xf4 .,'-]+",
    ),
    _Column(Level.STRICT, Kind.BIRTH_DATE, "dob|birth[ _]?(?:date|day)?", r"(?=.*\d\d)\w.{5,20}"),
    _Column(Level.STRICT, Kind.ADDRESS, "address|street", r"[\w#\x80-\xf4][^@<]* [^@<]+"),
    _Column(Level.STRICT, Kind.PASSPORT, "passport", r"[A-Za-z]{0,3}\d\w{5,10}"),
    _Column(Level.STRICT, Kind.BANK_ACCOUNT, "account", r"\d{8,18}"),
)
_SUFFIX = r"(?:[ _]?(?:number|no|\d))?"
_LINE = pattern(r"[^\0\r\n\v]*")
_LINE_BACK = pattern(r"[\w .()/,;\t|\x80-\xf4-]*")
_QUOTED_LINE_BACK = pattern(rf"[^\0\n\v{QUOTE}]*+([{QUOTE}])(?:[^\0\n\v:{QUOTE}]|\1)*")
_LINE_BREAK = pattern(r" *\r?[\n\v] *")
_DELIMITER = pattern(r"[,;\t|]")
_HEADING = pattern(r"[\w ./#\x80-\xf4-]{0,48}(?:\([\w ]{1,16}\))?")
_NOT_PERSONAL = pattern(  # flags, and the names of things
    r"(?i)(?:has|is)[ _].*|(?!first|last|full|customer|patient|employee).+[ _]name"
)
_ABOUT_PEOPLE = pattern(r"(?i)mail|phone|mobile|dob|birth|address|ssn|\bage\b|gender")
_WIDEST = 1024


def rules(level: Level) -> list[Rule]:
    columns = [column for column in _COLUMNS if column.level <= level]
    heading = f"(?i:(?:{'|'.join(column.heading for column in columns)}){_SUFFIX})"
    # Prose puts a space after its commas, and JSON a colon after its keys.
    trigger = rf"{heading}(?:[{QUOTE}]?[,;\t][{QUOTE}]?[A-Za-z]| {{1,40}}\|)"
    last = rf"[,;\t][{QUOTE}]?(?:[A-Za-z]{{1,12}}[ _])?{heading}[{QUOTE}]?\r?[\n\v]"
    return [Rule(f"{trigger}|{last}", functools.partial(_table, columns))]


def _table(columns: Sequence[_Column], scan: Scan, start: int, end: int) -> None:
    text = scan.text
    if start < scan.table_end or not (mark := _DELIMITER.search(text, start, end)):
        return
    place = scan.table_end = reach(_LINE, text, start)  # so that each line is read once
    marked = _marked(columns, headings := _headings(text, place, mark[0]))
    while marked and (line_break := _LINE_BREAK.match(text, place)):
        cells, place = _row(text, line_break.end(), mark[0])
        if len(cells) != len(headings):
            break
        scan.table_end = place
        for index, kind, value in marked:
            if value.fullmatch(text, *cells[index]) and is_value(text, cells[index]):
                scan.ahead.append((*cells[index], kind))
    # Hiding a value may turn its line into headings, or into a row of the right width.
    scan.left += (*range(start - _WIDEST, place, _WIDEST // 2), place)


def _headings(text: bytes, line_end: int, delimiter: bytes) -> list[bytes]:
    """The headings that end here, if a further line follows. Other text may come before them."""
    if not _LINE_BREAK.match(text, line_end):
        return []
    before = behind(text, line_end, _WIDEST)[::-1]
    for line in (_LINE_BACK, _QUOTED_LINE_BACK):
        cells, end = _row(text, line_end - reach(line, before), delimiter)
        headings = [text[first:last] for first, last in cells]
        if end == line_end and len(cells) > 1 and all(map(_HEADING.fullmatch, headings)):
            return headings
    return []


def _marked(
    columns: Sequence[_Column], headings: Sequence[bytes]
) -> list[tuple[int, Kind, re.Pattern[bytes]]]:
    """The position, kind and form of values of each column to hide."""
    # `name` alone names anything, unless another column is about people.
    about_people = _ABOUT_PEOPLE.search(b" ".join(headings))
    return [
        (index, column.kind, pattern(column.value))
        for index, heading in enumerate(headings)
        if (about_people or heading.lower() != b"name") and not _NOT_PERSONAL.fullmatch(heading)
        for column in columns
        if pattern(rf"(?i)(?:.*[ _])?(?:{column.heading}){_SUFFIX}").fullmatch(heading)
    ]


def _row(text: bytes, place: int, delimiter: bytes) -> tuple[list[Value], int]:
    """A row's cells without their quotes and padding, and where it ends."""
    cell = _cell(delimiter)
    cells: list[Value] = []
    while len(cells) < _WIDEST and (found := cell.match(text, place)):
        start, place = found.start("quoted" if found["quoted"] else "bare"), found.end()
        cells.append(Value(start, start + len((found["quoted"] or found["bare"]).rstrip())))
        if not text.startswith(delimiter, place):
            break
        place += 1
    return cells, place


@functools.cache
def _cell(delimiter: bytes) -> re.Pattern[bytes]:
    inside = rf"[^\0\r\n\v{QUOTE}]"
    return pattern(
        rf" *(?:([{QUOTE}])(?P<quoted>{inside}{{1,256}})\1|(?:[{QUOTE}]{{2}})?"
        rf"(?P<bare>[^\0\r\n\v{QUOTE}{delimiter.decode()}]{{0,{_WIDEST}}}))"
    )
