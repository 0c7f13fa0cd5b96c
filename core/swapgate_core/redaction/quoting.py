"""Telling JSON's own tokens from text, since a pseudonym that replaces a number needs quotes."""

from __future__ import annotations

import bisect
import functools
import json
import re
from array import array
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
        self._marks = array("q")
        self._strings = array("q")  # the start, end and depth of each, in threes
        self._innermost = array("q")  # where in `_strings` the one after each mark is
        self._documents: dict[tuple[Range, int], list[Range]] = {}

    def quote_for(self, place: int) -> bytes | None:
        """The quote that would open a string here, if `place` is in JSON but in no string."""
        if place >= self._cell[1]:
            self._read_cell(place)
        at = self._innermost[bisect.bisect_left(self._marks, place)]
        start, end, depth = self._strings[at : at + 3]
        if (around := ((start, end), depth)) not in self._documents:
            self._documents[around] = sorted(self._find_documents(*around))
        documents = self._documents[around]
        index = bisect.bisect_right(documents, place, key=itemgetter(0))
        if index and place < documents[index - 1][1]:
            return b"\\" * ((1 << depth) - 1) + b'"'
        return None

    def _read_cell(self, place: int) -> None:
        text = self._text
        start, end = self._cell = text.rfind(END, 0, place) + 1, text.find(END, place)
        self._marks = array("q", (mark.start() for mark in _MARKS.finditer(text, start, end)))
        self._strings = strings = array("q", (start, end, 0))
        self._innermost, stack = array("q", [0]), [0]
        for mark in self._marks:
            depth = max(QUOTES.find(text[mark]), 0)  # no string holds a raw line break
            if strings[stack[-1] + 2] <= depth and text[mark] != ord("\n"):
                stack.append(len(strings))
                strings.extend((mark + 1, end, depth + 1))
            else:
                while strings[stack[-1] + 2] > depth:
                    strings[stack.pop() + 1] = mark
            self._innermost.append(stack[-1])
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
        try:  # `len` stands in for each value, so that checking builds nothing
            json.loads(
                self._text[start:end].translate(_skeleton(depth)),
                parse_int=len,
                object_pairs_hook=len,
            )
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
