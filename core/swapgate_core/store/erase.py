"""Erasure and retention. Both rewrite files, because DELETE leaves the text on disk."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.parallel import Mapper, in_process
from swapgate_core.store.live import Store
from swapgate_core.store.schema import STREAMS
from swapgate_core.store.sealing import seal
from swapgate_core.store.segments import Segment, read_parquet, write_segment

Doomed = Callable[[pa.Table], pa.ChunkedArray]
"""Gives the mask of the rows that must go."""

_PENDING = "erase:pending"
_EXPIRING = "erase:expiring"


@dataclass(frozen=True)
class Holding:
    """Rows with one of these pseudonyms in any text column."""

    pseudonyms: Sequence[str]

    @property
    def pattern(self) -> str:
        # Without the brackets, which JSON nested in a string may have escaped.
        return "|".join(pseudonym.strip("<>") for pseudonym in self.pseudonyms)

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        texts = (column for column in table.columns if column.type == pa.string())
        hits = (pc.match_substring_regex(text, self.pattern).fill_null(False) for text in texts)
        return functools.reduce(pc.or_, hits)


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

    `clean` names segments already known to hold none. The intent is committed first, so that
    `resume_erasure` finishes the job after a kill.
    """
    with store.transaction():
        holding = Holding(sorted({*pseudonyms, *_pending(store)}))
        if not holding.pseudonyms:
            return 0
        clean = () if len(holding.pseudonyms) > len(set(pseudonyms)) else set(clean)
        store.set_state({_PENDING: json.dumps(holding.pseudonyms)})
        store.sql.execute(
            "delete from fragments where event_id in "
            "(select event_id from fragments where regexp_matches(body, ?))",
            [holding.pattern],
        )
    seal(store)
    erased = _rewrite(store, [s for s in store.segments if s.name not in clean], holding, mapper)
    store.delete_unlisted()
    store.rebuild()
    with store.transaction():
        store.set_state({_PENDING: ""})
    store.rebuild()  # the note of the intent held the pseudonyms too
    return erased


def resume_erasure(store: Store) -> None:
    if _pending(store):
        erase(store, [])


def expire(store: Store, cutoff: datetime) -> None:
    """Remove the records from before `cutoff`. After a kill, the next call finishes the job."""
    old = Before(cutoff)
    if any(pc.any(old(store.hot(stream))).as_py() for stream in STREAMS):
        seal(store)
    touched = [segment for segment in store.segments if segment.first_ts < cutoff]
    if not (touched or store.state(_EXPIRING)):
        return
    with store.transaction():
        store.set_state({_EXPIRING: "yes"})
        store.swap_segments([segment for segment in touched if segment.last_ts < cutoff], [])
        store.sql.execute("delete from fragments where arrived < ?", [cutoff])
        # The epoch stands for records that had no time of their own.
        store.sql.execute("delete from seen where ts > timestamp 'epoch' and ts < ?", [cutoff])
    _rewrite(store, [segment for segment in touched if segment.last_ts >= cutoff], old, in_process)
    store.delete_unlisted()
    store.rebuild()
    with store.transaction():
        store.set_state({_EXPIRING: ""})


def _pending(store: Store) -> list[str]:
    pending: list[str] = json.loads(store.state(_PENDING).get(_PENDING, "[]"))
    return pending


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
    kept = without(read_parquet(segment.path(data)), doomed)
    if len(kept) == segment.rows:
        return [segment]
    return [write_segment(data, segment.stream, kept)] if len(kept) else []
