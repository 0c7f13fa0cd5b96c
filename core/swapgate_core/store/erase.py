"""Erasure and retention. Both rewrite files, because DELETE leaves the text on disk."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
import re2

from swapgate_core.datadir import DataDir
from swapgate_core.event import STREAMS
from swapgate_core.files import write_atomic
from swapgate_core.parallel import Mapper, in_process
from swapgate_core.redaction.kinds import PHONE, PSEUDONYM
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import seal
from swapgate_core.store.segments import Segment, write_segment

Doomed = Callable[[pa.Table], pa.ChunkedArray]
"""Gives the mask of the rows that must go."""

_EXPIRING = "erase:expiring"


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
        hits = (pc.match_substring_regex(text, self.pattern) for text in _texts(table))
        mask = functools.reduce(pc.or_kleene, hits).fill_null(False)
        if not PHONE.search(self.pattern):
            return mask
        rows = zip(*(text.filter(mask).to_pylist() for text in _texts(table)), strict=True)
        held = pa.array((self.within("\n".join(filter(None, row))) for row in rows), pa.bool_())
        return pc.replace_with_mask(mask, mask.combine_chunks(), held)


def _pattern(term: str) -> str:
    if PSEUDONYM.fullmatch(term):
        # JSON nested in a string may have escaped the brackets.
        return term.strip("<>") + "[0-9a-f]*"
    words = "".join(map(_spellings, term))
    # A joining mark makes it part of another name: ada@example.com.au, user-7-b.
    end = r"(?:$|[^\pL\pN._+@-]|[._+@-](?:$|[^\pL\pN]))"
    return rf"(?i:(?:^|\\[nrt]|[^\pL\pN._+-]){words}{end})"


def _spellings(character: str) -> str:
    """A character as itself, or as JSON escapes it at any depth of nesting."""
    plain = rf"\x{{{ord(character):x}}}"
    escapes = {json.dumps(form)[1:-1] for form in (character, character.swapcase())}
    nested = (re.escape(e).replace(r"\\", r"\\+") for e in sorted(escapes) if e[0] == "\\")
    return f"(?:{'|'.join([plain, *nested])})"


def _texts(table: pa.Table) -> list[pa.ChunkedArray]:
    return [column for column in table.columns if column.type == pa.string()]


def pseudonyms_in(table: pa.Table) -> set[str]:
    suspects = (c.filter(pc.match_substring_regex(c, "_[0-9a-f]{12}")) for c in _texts(table))
    cells = (cell for column in suspects for cell in column.to_pylist())
    return {found[0] for cell in cells for found in PSEUDONYM.finditer(cell)}


@dataclass(frozen=True)
class Before:
    """Rows older than a time."""

    cutoff: datetime

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        return pc.less(table["ts"], pa.scalar(self.cutoff, pa.timestamp("us")))


def without(table: pa.Table, doomed: Doomed) -> pa.Table:
    return table.filter(pc.invert(doomed(table)))


def erase(
    store: Store,
    pseudonyms: Sequence[str],
    clean: Collection[str] = (),
    mapper: Mapper = in_process,
) -> int:
    """Remove every record that holds one of the pseudonyms, and return how many there were.

    `clean` names segments already known to hold none. The intent is noted first, so that
    `resume_erasure` finishes the job after a kill. It has a file of its own, because a database
    would keep its bytes.
    """
    data = store.data
    pending = json.loads(data.erasing.read_text()) if data.erasing.exists() else []
    holding = Holding(sorted({*pseudonyms, *pending}))
    if not holding.terms:
        return 0
    clean = () if len(holding.terms) > len(set(pseudonyms)) else set(clean)
    write_atomic(data.erasing, json.dumps(holding.terms), 0o600)
    waiting = store.sql.execute(
        "select event_id, string_agg(body, e'\\n') as bodies from fragments "
        "where regexp_matches(body, ?) group by event_id",
        [holding.pattern],
    ).fetchall()
    with store.transaction():
        store.sql.execute(
            "delete from fragments where event_id in (select unnest(?::text[]))",
            [[event for event, bodies in waiting if holding.within(bodies)]],
        )
    seal(store)
    erased = _rewrite(store, [s for s in store.segments if s.name not in clean], holding, mapper)
    store.delete_unlisted()
    store.rebuild()
    for leftover in data.root.glob(f".{data.erasing.name}.*"):
        leftover.unlink()
    data.erasing.unlink()
    return erased


def free_of(
    terms: Sequence[str], data: DataDir, segments: Sequence[Segment], mapper: Mapper
) -> set[str]:
    """The names of the segments that hold none of these. Needs no lock: segments never change."""
    hits = mapper(functools.partial(_holds, data, Holding(terms)), segments)
    return {segment.name for segment, hit in zip(segments, hits, strict=True) if not hit}


def _holds(data: DataDir, doomed: Doomed, segment: Segment) -> bool:
    try:
        return bool(pc.any(doomed(segment.read(data))).as_py())
    except FileNotFoundError:  # shipped or replaced since it was listed
        return True


def resume_erasure(store: Store) -> None:
    if store.data.erasing.exists():
        erase(store, [])


def expire(store: Store, cutoff: datetime) -> None:
    """Remove the records from before `cutoff`. After a kill, the next call finishes the job."""
    store.recover()
    old = Before(cutoff)
    if any(pc.any(old(store.hot(stream))).as_py() for stream in STREAMS):
        seal(store)
    touched = [segment for segment in store.segments if segment.first_ts < cutoff]
    waiting = store.sql.execute("select 1 from fragments where arrived < ? limit 1", [cutoff])
    if not (waiting.fetchall() or touched or store.state(_EXPIRING)):
        return
    with store.transaction():
        store.set_state({_EXPIRING: "yes"})
        store.swap_segments([segment for segment in touched if segment.last_ts < cutoff], [])
        # The epoch stands for records that had no time of their own.
        expired = "from seen where ts != timestamp 'epoch' and ts < $1"
        store.sql.execute(
            "delete from fragments "
            f"where arrived < $1 or md5_number(event_id) in (select key {expired})",
            [cutoff],
        )
        store.sql.execute(f"delete {expired}", [cutoff])
    _rewrite(store, [segment for segment in touched if segment.last_ts >= cutoff], old, in_process)
    store.delete_unlisted()
    store.rebuild()
    with store.transaction():
        store.set_state({_EXPIRING: ""})


def _rewrite(store: Store, segments: Sequence[Segment], doomed: Doomed, mapper: Mapper) -> int:
    removed = 0
    rewritten = mapper(functools.partial(_rewrite_segment, store.data, doomed), segments)
    for old, new in zip(segments, rewritten, strict=True):
        if new != [old]:
            with store.transaction():
                store.swap_segments([old], new)
            removed += old.rows - sum(segment.rows for segment in new)
    return removed


def _rewrite_segment(data: DataDir, doomed: Doomed, segment: Segment) -> list[Segment]:
    """What takes the segment's place: itself, a smaller one, or nothing."""
    kept = without(segment.read(data), doomed)
    if len(kept) == segment.rows:
        return [segment]
    return [write_segment(data, segment.stream, kept)] if len(kept) else []
