"""Telling JSON's own tokens from text, since a pseudonym that replaces a number needs quotes."""

from __future__ import annotations

import bisect
import functools
import json
import re
from collections.abc import Iterator
from operator import itemgetter

from swapgate_core.redaction.scan import pattern
from swapgate_core.redaction.view import END, ESCAPED_NEWLINE, QUOTE, QUOTES

_MARKS = pattern(rf"[{QUOTE}\n]")
_OPENS = pattern(r"\s*[\[{]")
_PARTS = (
    pattern(r"(?s)(.+)"),
    pattern(r"(?s)```\w*(.*?)(?:```|\Z)"),
    pattern(r"(?:\bdata:)?((?:(?!\bdata:)[^\n\v])+)"),
)
"""Where JSON is looked for in a text: all of it, else its fenced blocks, else its lines."""

Range = tuple[int, int]


class Structure:
    """Answers for places in ascending order. Each cell is read once, and only if asked about."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._cell = (0, 0)
        self._marks: list[int] = []
        self._strings: list[tuple[Range, int]] = []  # the innermost one after each mark
        self._documents: dict[tuple[Range, int], list[Range]] = {}

    def quote_for(self, place: int) -> bytes | None:
        """The quote that would open a string here, if `place` is in JSON but in no string."""
        if place >= self._cell[1]:
            self._read_cell(place)
        around = self._strings[bisect.bisect_left(self._marks, place)]
        if around not in self._documents:
            self._documents[around] = sorted(self._find_documents(*around))
        documents = self._documents[around]
        index = bisect.bisect_right(documents, place, key=itemgetter(0))
        if index and place < documents[index - 1][1]:
            return b"\\" * ((1 << around[1]) - 1) + b'"'
        return None

    def _read_cell(self, place: int) -> None:
        text = self._text
        start, end = self._cell = text.rfind(END, 0, place) + 1, text.find(END, place)
        self._marks = [mark.start() for mark in _MARKS.finditer(text, start, end)]
        stack = [[start, end, 0]]
        innermost = [stack[0]]
        for mark in self._marks:
            depth = max(QUOTES.find(text[mark]), 0)  # no string holds a raw line break
            if stack[-1][2] <= depth and text[mark] != ord("\n"):
                stack.append([mark + 1, end, depth + 1])
            else:
                while stack[-1][2] > depth:
                    stack.pop()[1] = mark
            innermost.append(stack[-1])
        self._strings = [((start, end), depth) for start, end, depth in innermost]
        self._documents = {}

    def _find_documents(self, within: Range, depth: int) -> Iterator[Range]:
        for parts in _PARTS:
            spans = (part.span(1) for part in parts.finditer(self._text, *within))
            if found := [span for span in spans if self._is_json(*span, depth)]:
                yield from found
                return

    def _is_json(self, start: int, end: int, depth: int) -> bool:
        if not _OPENS.match(self._text, start, end) or depth >= len(QUOTES):
            return False
        try:
            json.loads(self._text[start:end].translate(_skeleton(depth)), parse_int=len)
        except ValueError:
            return False
        except RecursionError:
            pass  # too deep to check, and needless quotes do less harm than missing ones
        return True


@functools.cache
def _skeleton(depth: int) -> bytes:
    """A translation that keeps the structure at one depth and blanks the inside of its strings."""
    table = bytearray(re.sub(rb'[\\"\x80-\xff]', b"x", bytes(range(256))))
    table[:32] = b"x" * 32
    for space in b"\t\r\n" + ESCAPED_NEWLINE:
        table[space] = ord(" ")
    table[QUOTES[depth]] = ord('"')
    return bytes(table)
