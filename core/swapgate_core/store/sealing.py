"""Moving rows between the hot table and segments."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.erasure.clock import future
from swapgate_core.event import STREAMS, TraceEvent
from swapgate_core.parquet import Encoder
from swapgate_core.store.live import Store
from swapgate_core.store.segments import Segment, write_segment
from swapgate_core.tables import has_id, only, schema_of

SEGMENT_BYTES = 16 * 2**20
"""About 8,000 ordinary calls, measured in memory."""

_SMALL_BYTES = SEGMENT_BYTES // 2
_ROW_GROUP_ROWS = 2048
_MERGE_AT = 8


class IncrementalEncoder:
    """Compresses hot events as they come, in a thread, so that no sender waits for a whole seal."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "encoder")
        self._restart()

    def _restart(self) -> None:
        self._encoder = Encoder(schema_of(TraceEvent))
        self._tables: list[pa.Table] = []
        self._steps: list[Future[None]] = []

    def _has_begun(self, hot: Sequence[pa.Table]) -> bool:
        """Whether what is encoded so far is the start of these very tables."""
        return len(self._tables) <= len(hot) and all(map(operator.is_, self._tables, hot))

    def _encode_rest(self, hot: Sequence[pa.Table]) -> None:
        if rest := hot[len(self._tables) :]:
            self._steps.append(self._thread.submit(self._encoder.write, pa.concat_tables(rest)))
            self._tables += rest

    def advance(self, store: Store) -> None:
        if not self._has_begun(hot := store.hot_tables("traces")):
            self._restart()
        if sum(map(len, hot[len(self._tables) :])) >= _ROW_GROUP_ROWS:
            self._encode_rest(hot)

    def finish(self, store: Store) -> memoryview | None:
        """All the hot events as Parquet, unless some have changed since they were compressed."""
        try:
            if not self._has_begun(hot := store.hot_tables("traces")):
                return None
            self._encode_rest(hot)
            for step in self._steps:
                step.result()
            return self._encoder.finish()
        finally:
            self._restart()


def seal(
    store: Store,
    keep: Collection[str] = (),
    incremental: IncrementalEncoder | None = None,
    first: Callable[[], None] = lambda: None,
) -> None:
    """Seal the hot rows, except those whose ids are in `keep`. `first` runs in the transaction.

    A file is flushed before the transaction that lists it, so a kill leaves the rows hot.
    """
    with store.transaction():
        first()
        hot = {stream: store.hot(stream) for stream in STREAMS}
        encoded = {"traces": incremental.finish(store)} if incremental and not keep else {}
        store.clear_hot()
        for stream, table in hot.items():
            if keep:
                kept = has_id(table, keep)
                store.append(stream, table.filter(kept).combine_chunks())
                table = table.filter(pc.invert(kept))
            parts = _by_clock(table)
            content = encoded.get(stream) if len(parts) == 1 else None
            store.swap_segments([], [write_segment(store.data, stream, p, content) for p in parts])
        if store.seen.overfull:
            store.seen.trim()
    store.checkpoint()


def _by_clock(table: pa.Table) -> list[pa.Table]:
    """Rows from the future get a segment of their own, whose age tells when they expire."""
    if not len(table):
        return []
    ahead = pc.greater(table["ts"], pa.scalar(future(), table["ts"].type))
    return [part for mask in (pc.invert(ahead), ahead) if len(part := only(table, mask))]


def merge_small(store: Store, skip: Collection[Segment] = ()) -> None:
    """Keep the number of files in proportion to the data, however slowly it arrives."""
    for stream in STREAMS:
        small = [s for s in store.segments if s.stream == stream and s.bytes < _SMALL_BYTES]
        small = [s for s in small if s not in store.in_transit and s not in skip]
        small = [segment for segment in small if segment.last_ts <= future()]
        if len(small) < _MERGE_AT:
            continue
        merged: list[Segment] = []
        while small and sum(segment.bytes for segment in merged) < SEGMENT_BYTES:
            merged.append(small.pop(0))
        with store.transaction():
            table = pa.concat_tables(segment.read(store.data) for segment in merged)
            store.swap_segments(merged, [write_segment(store.data, stream, table)])


def replace_events(store: Store, events: pa.Table) -> None:
    """Inside a transaction, put new versions of events wherever the old ones lie.

    An event that is no longer in the store stays out of it.
    """
    _edit(store, events, keep=True)


def remove_events(store: Store, events: pa.Table) -> None:
    """Inside a transaction, take events out of wherever they lie. This is no erasure."""
    _edit(store, events, keep=False)


def stored_events(store: Store, events: pa.Table) -> pa.Table:
    """The stored rows with the ids and times of these, wherever they lie."""
    hot, ids = store.hot("traces"), events["id"].combine_chunks()
    found = hot.filter(pc.is_in(hot["id"], ids))
    sealed = events.filter(pc.invert(pc.is_in(ids, found["id"])))
    tables = (segment.read(store.data) for segment, _ in _segments_with(store, sealed))
    return pa.concat_tables([found, *(t.filter(pc.is_in(t["id"], ids)) for t in tables)])


def _edit(store: Store, events: pa.Table, *, keep: bool) -> None:
    hot_ids = store.hot("traces")["id"]  # far more than the events, so only those are hashed
    is_hot = pc.is_in(events["id"], hot_ids.filter(pc.is_in(hot_ids, events["id"])))
    if len(hot := only(events, is_hot)):
        store.remove_hot("traces", hot["id"].to_pylist())
        store.append("traces", hot if keep else hot[:0])
    for segment, here in _segments_with(store, events.filter(pc.invert(is_hot))):
        table = segment.read(store.data)
        others = table.filter(pc.invert(pc.is_in(table["id"], here["id"])))
        rows = pa.concat_tables([others, here]) if keep else others
        new = [write_segment(store.data, "traces", rows)] if len(rows) else []
        store.swap_segments([segment], new)


def _segments_with(store: Store, events: pa.Table) -> Iterator[tuple[Segment, pa.Table]]:
    """Each segment that holds some of these events, with those events."""
    times = events["ts"].to_pylist()
    for segment in list(store.segments) if times else ():
        if segment.stream == "traces" and any(not t or segment.spans(t) for t in times):
            ids = segment.read(store.data, ["id"])["id"]
            if len(here := events.filter(pc.is_in(events["id"], ids))):
                yield segment, here
