"""Reading tables in the forms that people paste, as headings and then rows."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from swapgate_core.redaction.rules.labels import ANY_QUOTE, WRAPPER_END, Value, string_at
from swapgate_core.redaction.scan import behind, pattern, reach
from swapgate_core.redaction.view import QUOTE

Row = tuple[list[Value], int]
"""The cells without their quotes and padding, and where the row ends."""

WIDEST = 1024

_LINE = pattern(r"[^\0\r\n\v]*")
_UNWRAPPED = rf"(?!{WRAPPER_END})"
_UNQUOTED_LINE = pattern(rf"(?:{_UNWRAPPED}[^\0\r\n\v{QUOTE}])*+")
_LINE_BACK = pattern(r"[\w .()/,;\t|#*\x80-\xf4-]*")
_QUOTED_LINE_BACK = pattern(rf"[^\0\n\v{QUOTE}]*+([{QUOTE}])(?:[^\0\n\v:{QUOTE}]|\1)*")
_LINE_BREAK = pattern(r" *\r?[\n\v](?:[ >:|+=-]{3,}+\r?[\n\v])?[ >]*")  # and a rule drawn below
_DELIMITER = pattern(r"[,;\t|]")
_HEADING = pattern(r"[\w ./#\x80-\xf4-]{0,48}(?:\([\w ]{1,16}\))?")
_WORDS = pattern(r"[A-Za-z][\w .-]{0,30}")
_SPACED_CELL = pattern(rf"[^\s\0{QUOTE}]++(?: [^\s\0{QUOTE}]++)*+")
_EMPHASIS = pattern(r"(\*\*|`).+\1")
_SPACE = pattern(r"\s*")
_BARE_ITEM = pattern(r"`?((?:[\w.+-]|\(\d*\))*+)`?")
_AFTER_ITEM = pattern(r"\s*([,)\]])")
_NEXT_LIST = pattern(rf"(?i)\s*(?:,|values)\s*(?:{ANY_QUOTE}\w+{ANY_QUOTE}\s*:\s*\[\s*)?[(\[]")
_HTML_CELL = pattern(
    rf"\s*<t[dh]\b[^<>\0]{{0,200}}>\s*(?:<\w[^<>\0]{{0,200}}>)?([^<\0\r\n\v{QUOTE}]*+)\s*"
    r"(?:</[^t]\w*>)?</t[dh]>"
)
_NEXT_HTML_ROW = pattern(
    r"\s*</tr>(?:\s*</?t(?:head|body)\b[^<>\0]{0,200}>)*\s*<tr\b[^<>\0]{0,200}>"
)


def delimiter_of(text: bytes, start: int, end: int) -> bytes:
    mark = _DELIMITER.search(text, start, end) or _DELIMITER.match(text, start - 1)
    return mark[0] if mark else b""


def delimited(text: bytes, start: int, end: int) -> Iterator[Row]:
    """CSV, TSV, Markdown and what database shells print, from a place among the headings."""
    place = reach(_LINE, text, start)
    if not (mark := delimiter_of(text, start, end)) or not _LINE_BREAK.match(text, place):
        yield [], place
        return
    headings = _headings(text, place, mark)
    yield headings, place
    while line_break := _LINE_BREAK.match(text, place):
        cells, place = _row(text, line_break.end(), mark)
        yield cells, place


def _headings(text: bytes, line_end: int, delimiter: bytes) -> list[Value]:
    """The headings that end here. Other text may come before them."""
    before = behind(text, line_end, WIDEST)[::-1]
    for line in (_LINE_BACK, _QUOTED_LINE_BACK):
        cells, end = _row(text, line_end - reach(line, before), delimiter)
        if end == line_end and len(cells) > 1 and all(_HEADING.fullmatch(text, *c) for c in cells):
            return cells
    return []


def _row(text: bytes, place: int, delimiter: bytes) -> Row:
    cell = _cell(delimiter)
    cells: list[Value] = []
    while len(cells) < WIDEST and (found := cell.match(text, place)):
        start, place = found.start("quoted" if found["quoted"] else "bare"), found.end()
        content = (found["quoted"] or found["bare"]).rstrip()
        marks = len(marked[1]) if (marked := _EMPHASIS.fullmatch(content)) else 0
        cells.append(Value(start + marks, start + len(content) - marks))
        if not text.startswith(delimiter, place):
            break
        place += 1
    return cells, place


@functools.cache
def _cell(delimiter: bytes) -> re.Pattern[bytes]:
    inside = rf"[^\0\r\n\v{QUOTE}]"
    return pattern(
        rf" *(?:([{QUOTE}])(?P<quoted>{inside}{{1,256}})\1|(?:[{QUOTE}]{{2}})?"
        rf"(?P<bare>(?:{_UNWRAPPED}[^\0\r\n\v{QUOTE}{delimiter.decode()}]){{0,{WIDEST}}}+))"
    )


def aligned(text: bytes, start: int, _: int) -> Iterator[Row]:
    """Columns set apart by spaces. A data frame's rows start with an index that has no heading."""
    place = reach(_UNQUOTED_LINE, text, start)
    first = start - reach(_LINE_BACK, behind(text, start, WIDEST)[::-1])
    headings = _spaced(text, first, place)
    are_words = all(_WORDS.fullmatch(text, *heading) for heading in headings)
    yield headings if are_words and len(headings) > 1 else [], place
    while line_break := _LINE_BREAK.match(text, place):
        place = reach(_UNQUOTED_LINE, text, line_break.end())
        yield _spaced(text, line_break.end(), place)[-len(headings) :], place


def _spaced(text: bytes, start: int, end: int) -> list[Value]:
    cells = _SPACED_CELL.finditer(text, start, min(end, start + WIDEST))
    return [Value(*cell.span()) for cell in cells]


def bracketed(text: bytes, start: int, end: int) -> Iterator[Row]:
    """The lists of an SQL `INSERT` or of JSON, from the bracket that opens the first."""
    place = max(text.rfind(bracket, start, end) for bracket in b"([") + 1
    while True:
        cells, place = _items(text, place)
        yield cells, place
        if not (following := _NEXT_LIST.match(text, place)):
            return
        place = following.end()


def _items(text: bytes, place: int) -> Row:
    cells = []
    while True:
        place = reach(_SPACE, text, place)
        if cell := string_at(text, place, surely=True):
            place = cell.end + (text[cell.end] == text[place])
        elif bare := _BARE_ITEM.match(text, place):
            cell, place = Value(*bare.span(1)), bare.end()
        if not cell or not (after := _AFTER_ITEM.match(text, place)):
            return [], place
        cells.append(cell)
        place = after.end()
        if after[1] != b",":
            return cells, place


def html(text: bytes, _: int, place: int) -> Iterator[Row]:
    """From the end of a `<tr>` tag."""
    while True:
        cells = []
        while cell := _HTML_CELL.match(text, place):
            cells.append(Value(cell.start(1), cell.start(1) + len(cell[1].rstrip())))
            place = cell.end()
        yield cells, place
        if not (following := _NEXT_HTML_ROW.match(text, place)):
            return
        place = following.end()
