"""One RE2 pass finds where some rule may apply, and Python reads only those places."""

from __future__ import annotations

import bisect
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import re2

from swapgate_core.redaction.kinds import PSEUDONYM, Kind
from swapgate_core.redaction.view import END

Hit = tuple[int, int, str]
"""Start, end and kind."""

# A ceiling, of which the forward search gets a third. States are built as text needs them, and all
# are thrown away when they no longer fit. Varied prose and code need about 35 MB.
_DFA_MEMORY = 192 << 20
_ENCODED = re.compile(rb"[A-Za-z0-9+/]*")
_ENCODED_RUN = 120
_ALPHABET = frozenset(byte for byte in range(128) if _ENCODED.fullmatch(bytes([byte])))
_ONE_SENTENCE = re.compile(rb"(?:[A-Za-z' ]++|\.(?! ))*+")
_PROBE, _PROBE_STEP = 256, 8192
_OPENS_PSEUDONYM = ord("<")
_LONGEST_PSEUDONYM = 64
_NO_HIT = (0, 0, "")
_BATCH = 1 << 16  # hits that are handed over at a time, which bounds their memory
_REVISABLE = 64  # the latest hits, which a rule may still replace with a longer one
PSEUDONYM_BYTES = re.compile(PSEUDONYM.pattern.encode())


def pattern(source: str, flags: int = 0) -> re.Pattern[bytes]:
    return re.compile(source.encode(), flags)


def as_bytes(source: str) -> str:
    """A pattern with its other scripts spelled as bytes."""
    return source.encode().decode("ascii", "backslashreplace")


class Scan:
    """The text of a view, and what has been found in it so far, in order and disjoint."""

    __slots__ = ("ahead", "has_files", "hits", "left", "settings_from", "table_ends", "text")

    def __init__(self, text: bytes, settings_from: int) -> None:
        self.text = text
        self.settings_from = settings_from  # request parameters, not content, from here on
        self.hits: list[Hit] = []
        self.ahead: list[Hit] = []  # values that are known before the search has reached them
        self.left = array("q")  # where a rule was triggered and hid nothing
        self.has_files = False  # whether the text holds an inline text file
        self.table_ends: dict[object, int] = {}

    def hide(self, start: int, end: int, kind: str) -> None:
        """Record a hit. It replaces the earlier hits that it covers, and yields to the others."""
        text, hits = self.text, self.hits
        if text[start] > 0x7F or text[end] > 0x7F:
            start, end = _boundary(text, start, -1), _boundary(text, end, 1)
        if text[start] == _OPENS_PSEUDONYM and reach(PSEUDONYM_BYTES, text, start) >= end:
            return
        if text[start - 1] in _ALPHABET and inside_base64(text, start, end):
            return
        while hits and hits[-1][1] > start:
            if hits[-1][0] < start or hits[-1][1] > end:
                start = hits[-1][1]
                break
            hits.pop()
        if start < end:
            hits.append((start, end, kind))

    def expect(self, start: int, end: int, kind: str) -> None:
        """Record a hit that lies ahead of the search, which still goes through the text between."""
        if reach(PSEUDONYM_BYTES, self.text, start) < end:
            self.ahead.append((start, end, kind))


def disjoint(hits: Iterable[Hit]) -> list[Hit]:
    """Order hits, and cut each down to what no earlier or longer one covers.

    Of two equal stretches, a phone number yields: it may be a guess from the digits alone.
    """
    result, done = [], 0
    for start, end, kind in sorted(hits, key=lambda hit: (hit[0], -hit[1], hit[2] == Kind.PHONE)):
        if end > done:
            result.append((max(start, done), end, kind))
            done = end
    return result


def _boundary(text: bytes, place: int, step: int) -> int:
    """Move off the middle of a UTF-8 character."""
    return next((p for p in range(place, place + 4 * step, step) if text[p] >> 6 != 2), place)


def inside_base64(text: bytes, start: int, end: int) -> bool:
    """Images and audio hold every short pattern sooner or later, by chance."""
    if not _ENCODED.fullmatch(text, start, end):
        return False
    before = text[max(start - _ENCODED_RUN, 0) : start][::-1]
    after = text[end : end + _ENCODED_RUN]
    return reach(_ENCODED, before) + reach(_ENCODED, after) >= _ENCODED_RUN


def reach(stretch: re.Pattern[bytes], text: bytes, start: int = 0) -> int:
    """Where a match at `start` ends, or `start` if there is none."""
    match = stretch.match(text, start)
    return match.end() if match else start


def behind(text: bytes, place: int, size: int) -> bytes:
    """What comes before a place, no further back than the `END` that opens its cell."""
    start = place - size if place > size else 0
    opening = text.rfind(END, start, place)
    return text[max(start, opening) : place]


class Rule(NamedTuple):
    """A cheap sign of some kind of data, and the code that reads what is there.

    `trigger` is an RE2 pattern without groups. To keep the pass linear, it repeats without bound
    only over what it cannot start in, over a sentence's words, or at its end, and `read` looks a
    bounded way ahead or else returns the place where the search goes on.

    In `examples`, `«KIND value»` must be hidden and all else must stay. The tests run them.
    """

    trigger: str
    read: Callable[[Scan, int, int], int | None]
    examples: Sequence[str] = ()


class Scanner:
    def __init__(self, rules: Sequence[Rule]) -> None:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.max_mem, options.log_errors = _DFA_MEMORY, False
        triggers = [rule.trigger.encode() for rule in rules]
        self._triggers: Any = re2.compile(b"|".join(triggers), options).finditer
        self._readers = [rule.read for rule in rules]
        # Tells which rules a trigger belongs to, given it with the byte on each side.
        self._owners = re2.Set.MatchSet(options)
        for trigger in triggers:
            self._owners.Add(b"(?s:.)(?:%b)(?s:.)" % trigger)
        self._owners.Compile()

    def find(self, scan: Scan) -> Iterator[list[Hit]]:
        """Batches of hits, from the start of the text on. Those of one batch may overlap."""
        place = 0
        for start, end in _stretches(scan.text):
            place = self._search(scan, max(place, start), end)
            while len(scan.hits) > _BATCH:
                yield _take(scan, scan.hits[-_REVISABLE][0])
                place = self._search(scan, place, end)
        yield scan.hits + scan.ahead if scan.ahead else scan.hits

    def _search(self, scan: Scan, place: int, limit: int) -> int:
        """Read at each trigger up to `limit`, or until a batch is full. Returns where to go on."""
        text, hits, left = scan.text, scan.hits, scan.left
        any_pseudonyms = text.find(b"<", max(place - _LONGEST_PSEUDONYM, 0), limit) >= 0
        owners, readers = self._owners.Match, self._readers
        while place < limit:
            for trigger in self._triggers(text, place, limit):
                start, end = trigger.span()
                if start < place:  # it began in what the last rule read, and may cover another
                    break
                if any_pseudonyms and (place := _pseudonym_end(text, start)) > start + 1:
                    place -= 1  # its bracket may lead a number
                else:
                    rules = owners(text[start - 1 : end + 1] if start else END + text[: end + 1])
                    place = (rules and readers[min(rules)](scan, start, end)) or start + 1
                    first, last, _ = hits[-1] if hits else _NO_HIT
                    if first > start + 1 or last < end or last < place:
                        left.extend((start, end, place))
                    if last > place:
                        place = last
                    if len(hits) > _BATCH:
                        return place
                if place < end:
                    break
            else:
                break
        return place


def _stretches(text: bytes) -> Iterator[tuple[int, int]]:
    """What to search.

    Long runs of base64 are left out, since RE2's automaton would grow and thrash in them. An
    endless sentence is searched in overlapping parts, since each trigger in it may look to its end.
    """
    start = 0
    for probe in range(_PROBE_STEP, len(text), _PROBE_STEP):
        if probe <= start + _PROBE:
            continue
        if _ENCODED.fullmatch(text, probe - _PROBE, probe + _PROBE):
            yield start, probe
            start = reach(_ENCODED, text, probe) - _PROBE
        elif _ONE_SENTENCE.fullmatch(text, probe - _PROBE, probe + _PROBE):
            yield start, probe + _PROBE
            start = probe
    yield start, len(text)


def _take(scan: Scan, end: int) -> list[Hit]:
    """Remove and return the hits that start before `end`."""
    taken = []
    scan.ahead.sort()
    for hits in (scan.hits, scan.ahead):
        count = bisect.bisect_left(hits, (end,))
        taken += hits[:count]
        del hits[:count]
    return taken


def _pseudonym_end(text: bytes, place: int) -> int:
    """Of the pseudonym that a place lies in. Otherwise it is not after the place."""
    opening = text.rfind(
        b"<", place - _LONGEST_PSEUDONYM if place > _LONGEST_PSEUDONYM else 0, place + 1
    )
    return reach(PSEUDONYM_BYTES, text, opening) if opening >= 0 else 0
