"""Cutting a stream of bytes into records: one rule for files, standard input and request bodies.

A record is a JSON object that starts a line, follows another, or is an element of an array. It
ends where its brackets balance or, if it is broken, before the next `{` that starts a line at
its own indentation or less. So damage never costs the following record. The rest is text.

The same bytes give the same frames however they are split between reads. All that is carried
from one read to the next is a `Position`, which is why a bookmark can stand anywhere.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

import msgspec

from swapgate_daemon.decode.batch import stable_id

MAX_RECORD_BYTES = 64 * 2**20
READ_BYTES = 2**20

_MAX_INDENT = 32
_SKIPPED_LEVELS = 2  # values nested no deeper cost no step of Python
_MAX_GAP = 2**16
_MOST_FRAMES = 2**14  # in one piece: a frame of two bytes takes hundreds
# NULs are the hole that copy-truncate leaves under a writer that does not append.
_GAP = re.compile(rb"(?:[\s\0,\[\]]++|\xef\xbb\xbf)*+")
_LINE = re.compile(rb"[^\n]*+")
# After a `[`: the rest of a log line such as `[INFO] ...`, or an array's element that is no object.
_ELEMENT = re.compile(rb'[^\n"{\]]*+\] [^\n]*+|(?:[^\n,]++|,(?![ \t]*\{"))*+')
_NEXT_RECORD = re.compile(rb"\n[ \t]{0,4}\{")
_FIRST_KEY = re.compile(rb'\{"\w+":')
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
_skim = msgspec.json.Decoder(msgspec.Raw).decode


class Kind(Enum):
    RECORD = "record"
    TEXT = "text"
    RAGGED = "ragged"  # a row of a table
    OVERSIZE = "oversize"


class Frame(NamedTuple):
    kind: Kind
    data: bytes
    line: int
    mark: str  # a hash of this frame and all before it


class Position(NamedTuple):
    offset: int = 0
    line: int = 1
    mark: str = ""
    discarding: bool = False  # inside a frame that is over the size limit


class Piece(NamedTuple):
    frames: list[Frame]
    consumed: bytes
    end: Position


START = Position()


def read_pieces(
    read: Callable[[int], bytes], at: Position = START, *, final: bool = True
) -> Iterator[Piece]:
    """Read on from `at`. Unless the stream is `final`, a half-written ending is left alone."""
    buffer, more, full = b"", True, False
    while more or full:
        if not full:
            # An unfinished frame is scanned again, so the buffer grows fast to keep time linear.
            size = min(3 * len(buffer), MAX_RECORD_BYTES + READ_BYTES - len(buffer))
            more = bool(chunk := read(max(size, READ_BYTES)))
            buffer += chunk
        frames, end = _cut(buffer, at, final and not more)
        full = len(frames) == _MOST_FRAMES
        if used := end.offset - at.offset:
            piece, buffer, at = Piece(frames, buffer[:used], end), buffer[used:], end
            yield piece


def _cut(buffer: bytes, at: Position, final: bool) -> tuple[list[Frame], Position]:
    frames: list[Frame] = []
    _, line, mark, discarding = at
    done = counted = 0
    while len(frames) < _MOST_FRAMES:
        if discarding:
            done, discarding = _discard(buffer, done)
        start = _match_end(_GAP, buffer, done)
        if discarding or start == len(buffer):
            done = start if not discarding and start - done > _MAX_GAP else done
            break
        kind, end = _frame(buffer, buffer[done:start], start, at.offset + done == 0)
        if (end or len(buffer)) - start > MAX_RECORD_BYTES:
            kind, end, discarding = Kind.OVERSIZE, end or start + 1, end is None
        elif end is None and not final:
            break
        done = end or len(buffer)
        line, counted = line + buffer.count(b"\n", counted, start), start
        data = b"" if kind is Kind.OVERSIZE else buffer[start:done].rstrip()
        mark = stable_id(mark, data.replace(b"\r", b""))
        frames.append(Frame(kind, data, line, mark))
        counted = start if b"\n" in data or not data else start + len(data)
    line += buffer.count(b"\n", counted, done)
    return frames, Position(at.offset + done, line, mark, discarding)


def _frame(buffer: bytes, gap: bytes, start: int, first: bool) -> tuple[Kind, int | None]:
    """What begins at `start`, and where it ends. None means that it runs past the buffer."""
    _, newline, lead = gap.rpartition(b"\n")
    in_array = b"[" in lead or b"," in lead
    if not buffer.startswith(b"{", start):
        end = _match_end(_ELEMENT if in_array else _LINE, buffer, start)
        return Kind.TEXT, end if end < len(buffer) else None
    if in_array or not (newline or first):
        return Kind.RECORD, _balanced_end(buffer, start, 0)
    indent = min(len(lead) - len(lead.rstrip(b" \t")), _MAX_INDENT)
    if indent < _MAX_INDENT and (laid_out := _laid_out_end(buffer, start, indent)):
        return Kind.RECORD, laid_out
    balanced = _balanced_end(buffer, start, indent)
    return Kind.RECORD, _restart(buffer, start, balanced or len(buffer)) or balanced


def _laid_out_end(buffer: bytes, start: int, indent: int) -> int | None:
    """The quick way: guess the end from the layout, and have the JSON parser confirm it."""
    end = buffer.find(b"\n", start)
    if end < 0:
        return None
    if buffer[max(start, end - 2) : end].rstrip().endswith((b"{", b"[")):
        if not (closing := _outdent(indent).search(buffer, end)):
            return None
        end = closing.end()
    if not (end := buffer.rfind(b"}", start, end) + 1):
        return None
    try:
        _skim(memoryview(buffer)[start:end])
    except (ValueError, RecursionError):
        return None
    return end


def _balanced_end(buffer: bytes, start: int, indent: int) -> int | None:
    depth = 1
    for token in _tokens(indent).finditer(buffer, start + 1):
        match token.lastgroup:
            case "open":
                depth += 1
            case "close":
                depth -= 1
                if not depth:
                    return token.end()
            case "next":
                return token.start("next")
            case "cut" if token.end() < len(buffer) and buffer.find(b"\n", start, token.end()) < 0:
                return token.end()  # a single line that stops inside a string
    return None


def _restart(buffer: bytes, start: int, end: int) -> int | None:
    """Where a writer that died in mid-record began its next, without a newline between them.

    That record opens with the same key, in a place where JSON allows no object.
    """
    if not (opening := _FIRST_KEY.match(buffer, start, end)):
        return None
    found = start
    while (found := buffer.find(opening[0], found + 1, end)) > 0:
        before = buffer[max(start, found - _MAX_INDENT) : found].rstrip()
        if before and not before.endswith((b":", b",", b"[")):
            return found
    return None


def _discard(buffer: bytes, start: int) -> tuple[int, bool]:
    """Pass over a frame that is too large, up to the next line that starts a record."""
    if found := _NEXT_RECORD.search(buffer, start):
        return found.start(), False
    return max(start, len(buffer) - _MAX_INDENT), True


def _match_end(pattern: re.Pattern[bytes], buffer: bytes, start: int) -> int:
    found = pattern.match(buffer, start)
    return found.end() if found else start


@functools.cache
def _outdent(indent: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]{0,%d}\S" % indent)


@functools.cache
def _tokens(indent: int) -> re.Pattern[bytes]:
    """Each match passes over whole values, and ends with whatever shapes the record."""
    follower = rb"[ \t]{0,%d}\{" % indent
    flat = rb'[^"{}\[\]\n]++|%s|\n(?!%s)' % (_STRING, follower)
    filler = rb"(?:%s)*+" % flat
    for _ in range(_SKIPPED_LEVELS):
        filler = rb"(?:%s|[{\[]%s[}\]])*+" % (flat, filler)
    return re.compile(
        filler + rb'(?:(?P<open>[{\[])|(?P<close>[}\]])|(?P<next>\n)|(?P<cut>".*)|\Z)'
    )
