"""Redaction of text, of decoded JSON and of whole tables."""

from __future__ import annotations

import bisect
import functools
import hmac
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.redaction.custom import Custom
from swapgate_core.redaction.edits import Edit, splice
from swapgate_core.redaction.kinds import KINDS, Kind
from swapgate_core.redaction.naming import Namer
from swapgate_core.redaction.quoting import Structure
from swapgate_core.redaction.rules import scanner
from swapgate_core.redaction.scan import (
    PSEUDONYM_BYTES,
    Hit,
    Scan,
    behind,
    disjoint,
    pattern,
    reach,
)
from swapgate_core.redaction.view import END, Places, View, unmarked

if TYPE_CHECKING:
    import pyarrow as pa

_NUMBER = pattern(r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")
_NUMERIC = pattern(r"[\d.eE+-]*")
_UNQUOTED = pattern(r"[\d\s.,:+\[\]{}EINaefilnrstuy-]*")  # all that JSON has outside of strings
_ENDS_VALUE = pattern(r"[\d.eE+-]{0,400}\s{0,400}[,\]}]")
_NUMERALS = b"0123456789.eE+-"
_JOINS = np.array([bool(pattern(r"[\w:%&\\\x80-\xf4]").match(bytes([n]))) for n in range(256)])
_SIGHT = 512  # no rule looks further from its trigger, unless it says so in `Scan.left`
_MAX_ROUNDS = 8  # keeps the time linear when a long chain of values is run together
_CACHED_SIZE = 128


class Redactor:
    """Safe to share between threads, and to pickle for worker processes."""

    def __init__(self, config: RedactionConfig, key: bytes) -> None:
        self._config, self._key = config, key
        self._scanner = None if config.profile == "none" else scanner(config.profile)
        self._namer = Namer(key)
        self._custom = Custom(config, self._namer)
        self._recent = functools.lru_cache(8192)(self._replacement)

    def __reduce__(self) -> tuple[Any, ...]:
        return Redactor, (self._config, self._key)

    @property
    def key_id(self) -> str:
        """Names the key without revealing it."""
        return hmac.digest(self._key, b"key id", "sha256")[:8].hex()

    def pseudonyms(self, value: str) -> set[str]:
        """Every pseudonym that `value` could have been stored under, by any kind or profile."""
        return self._namer.candidates(value, (*KINDS, *self._custom.kinds))

    def countries(self, value: str) -> dict[str, str]:
        """For a phone number without a country, its pseudonym and spelling in each one."""
        return self._namer.countries(value)

    def text(self, text: str) -> str:
        return self.data(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def data(self, data: bytes) -> bytes:
        """Redact UTF-8 text. Bytes that are not UTF-8 pass through."""
        raw = END + data + END
        edits = self._edits(raw)
        return splice(raw, edits, len(END), len(raw) - len(END)) if edits else data

    def value(self, value: Any) -> Any:
        """Redact decoded JSON."""
        encoded = json.dumps([value], ensure_ascii=False, separators=(",", ":"))
        clean = self.text(encoded)
        return value if clean == encoded else json.loads(clean)[0]

    def table(self, table: pa.Table) -> pa.Table:
        """Redact every text column but the store's own ids."""
        if not self._scanner and not self._custom.kinds:
            return table
        from swapgate_core.redaction.cells import redact_cells  # Arrow is slow to import

        return redact_cells(table, self._edits, self._user if self._scanner else None)

    def _user(self, user: str | None) -> bytes | str | None:
        if not user or PSEUDONYM_BYTES.fullmatch(value := user.encode()):
            return user
        return self._lookup(Kind.USER, value) or user

    def _edits(self, raw: bytes, settings_from: int | None = None) -> list[Edit]:
        """Edits after which nothing is left to find, so that redacting again changes nothing."""
        settings_from = settings_from or len(raw)
        edits, unsettled = self._round(raw, settings_from)
        if not unsettled:
            return edits
        kept: list[Edit] = []
        cells: list[Edit] = []  # each replaces a whole cell
        done = end = 0
        for place in unsettled:
            if place < end:
                continue
            start, end = raw.rfind(END, 0, place) + 1, raw.find(END, place)
            first, last = (bisect.bisect_left(edits, (bound,)) for bound in (start, end))
            kept += edits[done:first]
            cells.append((start, end, splice(raw, edits[first:last], start, end)))
            done = last
        content = bisect.bisect_left(cells, (settings_from,))
        kept += self._settled(cells[:content], are_settings=False)
        kept += self._settled(cells[content:], are_settings=True)
        return sorted(kept + edits[done:])

    def _settled(self, cells: list[Edit], *, are_settings: bool) -> list[Edit]:
        """Search redacted cells again: a value may show only once its neighbour is gone."""
        raw = END.join([b"", *(cell for _, _, cell in cells), b""])
        for _ in range(_MAX_ROUNDS):
            edits, _ = self._round(raw, 0 if are_settings else len(raw))
            if not edits:
                break
            raw = splice(raw, edits, 0, len(raw))
        texts = raw.split(END)[1:-1]
        return [(start, end, text) for (start, end, _), text in zip(cells, texts, strict=True)]

    def _round(self, raw: bytes, settings_from: int) -> tuple[list[Edit], Sequence[int]]:
        """One search's edits, and the starts of those after which more may be found."""
        view = View(raw)
        scan = Scan(view.text, view.place(settings_from))
        if self._scanner:
            self._scanner.find(scan)
        if self._custom.kinds:
            hits = scan.hits + self._custom.find(scan.text)
            scan.hits = disjoint(hit for hit in hits if self._hides(scan.text, hit))
            scan.left += (start for start, _, _ in hits)
        starts, ends, pseudonyms = self._replacements(scan)
        if not starts:
            return [], []
        places = np.array([starts, ends])
        raw_starts, raw_ends = view.raw_places(places)
        moved = zip(raw_starts.tolist(), raw_ends.tolist(), pseudonyms, strict=True)
        return list(moved), raw_starts[_unsettled(scan, places)].tolist()

    def _hides(self, text: bytes, hit: Hit) -> bool:
        return self._lookup(hit[2], text[hit[0] : hit[1]]) is not None

    def _replacements(self, scan: Scan) -> tuple[list[int], list[int], list[bytes]]:
        text, own_kinds, lookup = scan.text, self._custom.kinds, self._lookup
        structure, done = Structure(text), 0
        starts, ends, pseudonyms = [], [], []
        for start, end, kind in scan.hits:
            found, quote = text[start:end], None
            if start < done:
                continue
            if (not found.strip(_NUMERALS) and _ENDS_VALUE.match(text, end)) or (
                kind in own_kinds and _UNQUOTED.fullmatch(found)
            ):
                quote = structure.quote_for(start)
            if quote:  # all of a JSON number is replaced, and no other token
                start -= reach(_NUMERIC, behind(text, start, 400)[::-1])
                end = reach(_NUMERIC, text, end)
                found = text[start:end].removesuffix(b".0")
            if (quote and not _NUMBER.fullmatch(found)) or not (pseudonym := lookup(kind, found)):
                scan.left.append(start)
                continue
            starts.append(start)
            ends.append(done := end)
            pseudonyms.append(quote + pseudonym + quote if quote else pseudonym)
        return starts, ends, pseudonyms

    def _lookup(self, kind: str, found: bytes) -> bytes | None:
        return (self._recent if len(found) <= _CACHED_SIZE else self._replacement)(kind, found)

    def _replacement(self, kind: str, found: bytes) -> bytes | None:
        """The pseudonym for a stretch of a view, or None if it is allowed to stay."""
        pseudonym = self._namer.name(kind, unmarked(found))
        allowed = self._custom.allows_any and self._custom.allows(found, pseudonym)
        return None if allowed else pseudonym


def _unsettled(scan: Scan, places: Places) -> NDArray[np.bool_]:
    """Which edits could change what a second search finds.

    It finds something only at a trigger. That is either one which the edits left, and which now
    has a pseudonym in sight, or a new one, which takes an edit that touches a word.
    """
    starts, ends = places
    text, left = np.frombuffer(scan.text, np.uint8), np.sort(np.array(scan.left, np.int64))
    in_sight = left.searchsorted(starts - _SIGHT) < left.searchsorted(ends + _SIGHT)
    unsettled: NDArray[np.bool_] = in_sight | _JOINS[text[starts - 1]] | _JOINS[text[ends]]
    return unsettled
