"""Finding the rows that an erasure covers."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
import re2

from swapgate_core.erasure.tombstones import Tombstones, digest
from swapgate_core.redaction.kinds import PHONE, PSEUDONYM
from swapgate_core.tables import only

Matcher = Callable[[pa.Table], pa.ChunkedArray]
"""Gives the mask of the rows that must go."""

_UNSPACED = re2.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]")
_WORD_START = rf"(?:^|\\[nrt]|[^\pL\pN._+-]|{_UNSPACED.pattern})"
# A joining mark makes it part of another name: ada@example.com.au, user-7-b.
_WORD_END = rf"(?:$|[^\pL\pN._+@-]|[._+@-](?:$|[^\pL\pN])|{_UNSPACED.pattern})"
_SPACE = r"(?:[\s\pZ]|\\+(?:[nrt]|u00a0))+"
_NOT_CONTENT = frozenset({"id", "place"})  # these depend on where in a file a record stood


@dataclass(frozen=True)
class Holding:
    """Rows that have one of these pseudonyms, or other whole words, in any text column.

    A phone number without a country does not count in a row that also gives it one: the row is
    about that country's number, and goes only if that is a term too.
    """

    terms: Sequence[str]

    @functools.cached_property
    def pattern(self) -> str:
        """Matches every such row, and those that `within` then spares."""
        return "|".join(map(_pattern, self.terms))

    def within(self, text: str) -> bool:
        with_country = {f"<{phone[1]}>" for phone in PHONE.finditer(text) if phone[2]}
        wanted = set(self.terms) - with_country
        rest = PHONE.sub(lambda phone: phone[0] if f"<{phone[0]}>" in wanted else "", text)
        return re2.search(self.pattern, rest) is not None

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        if not self.terms:
            return _no_rows(table)
        hits = (pc.match_substring_regex(text, self.pattern) for text in _texts(table))
        mask = functools.reduce(pc.or_kleene, hits).fill_null(False)
        if not PHONE.search(self.pattern):
            return mask
        held = pa.array(map(self.within, row_texts(table.filter(mask))), pa.bool_())
        return pc.replace_with_mask(mask, mask.combine_chunks(), held)


def _pattern(term: str) -> str:
    if PSEUDONYM.fullmatch(term):
        # JSON nested in a string may have escaped the brackets.
        return term.strip("<>") + "[0-9a-f]*"
    forms = sorted({unicodedata.normalize(form, term) for form in ("NFC", "NFD")})
    words = (_SPACE.join("".join(map(_spellings, word)) for word in f.split()) for f in forms)
    start = "" if _UNSPACED.match(term[0]) else _WORD_START
    end = "" if _UNSPACED.match(term[-1]) else _WORD_END
    return f"(?i:{start}(?:{'|'.join(words)}){end})"


def _spellings(character: str) -> str:
    """A character as itself, or as JSON escapes it at any depth of nesting."""
    plain = rf"\x{{{ord(character):x}}}"
    escapes = {json.dumps(form)[1:-1] for form in (character, character.swapcase())}
    nested = (re.escape(e).replace(r"\\", r"\\+") for e in sorted(escapes) if e[0] == "\\")
    return f"(?:{'|'.join([plain, *nested])})"


@dataclass(frozen=True)
class Covered:
    """Rows that tombstones keep out of the store.

    Those are erased records, their log records, and an erased person's records from before the
    erasure. A record without a time may be that old, and is known by its content too, because
    its id depends on its place in a file.
    """

    tombstones: Tombstones

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        ids, people = self.tombstones.ids, self.tombstones.people
        if "event_id" in table.column_names:
            return pc.or_(*(_among(table[key].to_pylist(), ids) for key in ("id", "event_id")))
        mask, undated = _among(table["id"].to_pylist(), ids), table["ts"].is_null()
        if self.tombstones.contents and table["ts"].null_count:
            erased = _among(_contents(only(table, undated)), self.tombstones.contents)
            mask = pc.or_(mask, pc.replace_with_mask(undated, *map(_whole, (undated, erased))))
        if people and len(old := only(table, _up_to(table, max(people.values())))):
            by_time = defaultdict(list)
            for pseudonym in pseudonyms_in(old):
                if time := people.get(digest(pseudonym)):
                    by_time[time].append(pseudonym)
            for time, pseudonyms in by_time.items():
                mask = pc.or_(mask, pc.and_(Holding(pseudonyms)(table), _up_to(table, time)))
        return mask


@dataclass(frozen=True)
class Requested:
    """Stored rows that an erasure asks for: its records, and its people's and terms' of any age."""

    tombstones: Tombstones
    terms: Sequence[str] = ()

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        key = "event_id" if "event_id" in table.column_names else "id"
        terms = set(self.terms)
        if people := self.tombstones.people.keys() - set(map(digest, terms)):
            terms.update(name for name in pseudonyms_in(table) if digest(name) in people)
        named = _among(table[key].to_pylist(), self.tombstones.ids)
        if self.tombstones.contents:
            named = pc.or_(named, _among(_contents(table), self.tombstones.contents))
        return pc.or_(named, Holding(sorted(terms))(table))


@dataclass(frozen=True)
class Either:
    first: Matcher
    second: Matcher

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        return pc.or_(self.first(table), self.second(table))


def tombstones_of(rows: pa.Table) -> Tombstones:
    """What keeps these rows from coming back."""
    if "event_id" in rows.column_names:
        return Tombstones(ids=set(rows["event_id"].to_pylist()))
    ids = set(rows["id"].to_pylist())
    if "messages" in rows.column_names:  # log records name their call by its trace and span
        spans = pc.binary_join_element_wise(rows["trace_id"], rows["span_id"], "")
        ids.update(spans.drop_null().to_pylist())
    return Tombstones(ids=ids, contents=set(_contents(rows)))


def without(matcher: Matcher, table: pa.Table) -> pa.Table:
    """The table itself if no row matches."""
    return only(table, pc.invert(matcher(table))) if len(table) else table


def pseudonyms_in(table: pa.Table) -> set[str]:
    suspects = (c.filter(pc.match_substring_regex(c, "_[0-9a-f]{12}")) for c in _texts(table))
    cells = (cell for column in suspects for cell in column.to_pylist())
    return {found[0] for cell in cells for found in PSEUDONYM.finditer(cell)}


def row_texts(table: pa.Table) -> list[str]:
    """The text of each row, a column to a line."""
    rows = zip(*(column.to_pylist() for column in _texts(table)), strict=True)
    return ["\n".join(filter(None, row)) for row in rows]


def _contents(table: pa.Table) -> list[str]:
    texts = row_texts(table.drop_columns(list(_NOT_CONTENT.intersection(table.column_names))))
    return [hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts]


def _texts(table: pa.Table) -> list[pa.ChunkedArray]:
    return [column for column in table.columns if column.type == pa.string()]


def _up_to(table: pa.Table, time: datetime) -> pa.ChunkedArray:
    return pc.less_equal(table["ts"], pa.scalar(time, pa.timestamp("us"))).fill_null(True)


def _among(values: Iterable[str], known: Collection[str]) -> pa.ChunkedArray:
    """Arrow's `is_in` would hash all that is known again for each batch."""
    return pa.chunked_array([pa.array([value in known for value in values], pa.bool_())])


def _whole(mask: pa.ChunkedArray) -> pa.Array:
    return mask.combine_chunks()


def _no_rows(table: pa.Table) -> pa.ChunkedArray:
    return pa.chunked_array([pa.repeat(False, len(table))])
