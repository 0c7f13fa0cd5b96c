"""One redaction of some records: the rules first, then other mentions of what they found."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from swapgate_core.redaction.custom import Custom
from swapgate_core.redaction.edits import Edits, joined, splice
from swapgate_core.redaction.media import text_files, with_text_files
from swapgate_core.redaction.mentions import Name, Value, find_mentions
from swapgate_core.redaction.replacing import Replace, replacements
from swapgate_core.redaction.scan import PSEUDONYM_BYTES, Hit, Scan, Scanner, disjoint, pattern
from swapgate_core.redaction.view import END, Places, View

Record = list[bytes]
"""The texts of one call."""

FindEntities = Callable[[Sequence[bytes]], Sequence[Sequence[Value]]]
"""For the view of each record, the names and places that a model finds in it."""

_JOINS = np.array([bool(pattern(r"[\w:%&\\\x80-\xf4]").match(bytes([n]))) for n in range(256)])
_SIGHT = 512  # no rule looks further from its trigger, unless it says so in `Scan.left`
_MAX_ROUNDS = 8  # keeps the time linear when a long chain of values is run together


class Job:
    def __init__(self, scanner: Scanner, custom: Custom, name: Name, replace: Replace) -> None:
        self._scanner, self._custom, self._name, self._replace = scanner, custom, name, replace
        self.values: dict[bytes, Value] = {}
        """What the rules have hidden that may be mentioned elsewhere, by pseudonym."""
        self.has_files = False

    def redacted(self, data: bytes) -> bytes:
        raw = END + data + END
        edits = self.edits(raw)
        return splice(raw, edits, len(END), len(raw) - len(END)) if edits.texts else data

    def edits(self, raw: bytes, settings_from: int | None = None) -> Edits:
        """Edits after which no rule finds anything, so that redacting again changes nothing."""
        settings_from = settings_from or len(raw)
        edits, unsettled = self._round(raw, settings_from)
        if not len(unsettled):
            return edits
        bounds: list[tuple[int, int]] = []
        at = 0
        while at < len(unsettled):
            place = int(unsettled[at])
            bounds.append((raw.rfind(END, 0, place) + 1, raw.find(END, place)))
            at = int(unsettled.searchsorted(bounds[-1][1]))
        cells = [splice(raw, edits.within(*cell), *cell) for cell in bounds]
        content = bisect.bisect_left(bounds, (settings_from,))
        settled = self._settled(cells[:content], are_settings=False)
        settled += self._settled(cells[content:], are_settings=True)
        parts, done = list[Edits](), 0
        for (start, end), before, after in zip(bounds, cells, settled, strict=True):
            if after != before:  # one edit of the whole cell replaces those inside it
                parts += (
                    edits.within(done, start),
                    Edits(np.array([start]), np.array([end]), [after]),
                )
                done = end
        return joined([*parts, edits.within(done, len(raw))]) if parts else edits

    def finish(
        self, records: Sequence[Record], find_entities: FindEntities | None = None
    ) -> list[Record]:
        """Complete records that the rules have been through: their files, and other mentions."""
        files = [[text_files(text) if self.has_files else [] for text in r] for r in records]
        whole = [
            [*record, *(self.redacted(file) for attached in its_files for file in attached)]
            for record, its_files in zip(records, files, strict=True)
        ]
        result = []
        for texts, its_files in zip(
            self._mentions_hidden(whole, find_entities), files, strict=True
        ):
            contents = iter(texts[len(its_files) :])
            result.append(
                [
                    with_text_files(text, [next(contents) for _ in attached])
                    for text, attached in zip(texts, its_files, strict=False)
                ]
            )
        return result

    def _mentions_hidden(
        self, records: Sequence[Record], find_entities: FindEntities | None
    ) -> list[Record]:
        # One view of all the records costs far less than a view of each.
        texts = [text for record in records for text in record]
        raw = END + END.join(texts) + END
        view = View(raw)
        places = np.cumsum([1, *(len(text) + len(END) for text in texts)])
        firsts = np.cumsum([0, *map(len, records)])
        bounds = list(itertools.pairwise(view.place(p) - 1 for p in places[firsts].tolist()))
        values = [self._values_in(view.text, start, end) for start, end in bounds]
        if find_entities:
            found = find_entities([view.text[start:end] for start, end in bounds])
            for known, entities in zip(values, found, strict=True):
                known |= {self._name(*v): v for v in entities if self._replace(*v)}
        hits = (
            find_mentions(view.text, start, end, known, self._name) if known else []
            for (start, end), known in zip(bounds, values, strict=True)
        )
        batch = [itertools.chain.from_iterable(hits)]
        edits = _in_raw(view, replacements(Scan(view.text, 0), batch, self._replace, {}))
        if edits.texts:
            raw, places = _applied(edits, raw, places)
            raw, places = _applied(self.edits(raw), raw, places)  # more may show now
        edited = (raw[start : end - len(END)] for start, end in itertools.pairwise(places.tolist()))
        return [list(itertools.islice(edited, len(record))) for record in records]

    def _values_in(self, text: bytes, start: int, end: int) -> dict[bytes, Value]:
        known = self.values
        found = (match[0] for match in PSEUDONYM_BYTES.finditer(text, start, end))
        return {pseudonym: known[pseudonym] for pseudonym in found if pseudonym in known}

    def _settled(self, cells: list[bytes], *, are_settings: bool) -> list[bytes]:
        """Search redacted cells again: a value may show only once its neighbour is gone."""
        if not cells:
            return []
        raw = END.join([b"", *cells, b""])
        for attempt in range(_MAX_ROUNDS):
            edits, _ = self._round(raw, 0 if are_settings else len(raw))
            if not edits.texts:
                return raw.split(END)[1:-1] if attempt else cells
            raw = splice(raw, edits, 0, len(raw))
        return raw.split(END)[1:-1]

    def _round(self, raw: bytes, settings_from: int) -> tuple[Edits, Places]:
        """One search's edits, and the starts of those after which more may be found."""
        view = View(raw)
        scan = Scan(view.text, view.place(settings_from))
        edits = replacements(scan, self._hits(scan), self._replace, self.values)
        self.has_files |= scan.has_files
        if not edits.texts:
            return edits, edits.starts
        moved = _in_raw(view, edits)
        return moved, moved.starts[_unsettled(scan, edits)]

    def _hits(self, scan: Scan) -> Iterator[list[Hit]]:
        batches = self._scanner.find(scan)
        if not self._custom.kinds:
            for hits in batches:
                yield hits if hits is scan.hits else disjoint(hits)
            return
        # An allowed value must not shield a part of itself from one of the user's patterns.
        hits = [*itertools.chain(*batches), *self._custom.find(scan.text)]
        scan.left.extend(start for start, _, _ in hits)
        yield disjoint(hit for hit in hits if self._replace(hit[2], scan.text[hit[0] : hit[1]]))


def _applied(edits: Edits, raw: bytes, places: Places) -> tuple[bytes, Places]:
    """The edited text, and where the places have moved to."""
    return splice(raw, edits, 0, len(raw)), edits.moved(places)


def _in_raw(view: View, edits: Edits) -> Edits:
    starts, ends = view.raw_places(np.array([edits.starts, edits.ends]))
    return Edits(starts, ends, edits.texts)


def _unsettled(scan: Scan, edits: Edits) -> NDArray[np.bool_]:
    """Which edits could change what a second search finds.

    It finds something only at a trigger. That is either one which hid nothing and now has a
    pseudonym within sight, or a new one, which takes an edit that touches a word.
    """
    starts, ends, _ = edits
    text, left = np.frombuffer(scan.text, np.uint8), np.sort(scan.left)
    in_sight = left.searchsorted(starts - _SIGHT) < left.searchsorted(ends + _SIGHT)
    unsettled: NDArray[np.bool_] = in_sight | _JOINS[text[starts - 1]] | _JOINS[text[ends]]
    return unsettled
