"""Joining log records to their span, whichever comes first.

A span is stored at once, with or without content. A copy of a bare span waits in the `fragments`
table beside the (already redacted) records. Each arrival rebuilds the event from that copy and all
its records so far, so the order of arrival cannot matter.
"""

from __future__ import annotations

import itertools
import time
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, Fragment, Reject, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import replace_events
from swapgate_core.tables import from_table, has_id, only, to_table, values_of
from swapgate_core.times import utc_now
from swapgate_daemon.commit.nested import Merge, merge_nested
from swapgate_daemon.commit.standalone import StandaloneRecords
from swapgate_daemon.commit.toolsets import Toolsets
from swapgate_daemon.decode.faults import UNREADABLE
from swapgate_daemon.decode.spans.logs import OF_ANY_SPAN, WHOLE_CALL, complete

SETTLE = timedelta(minutes=1)
"""How long a bare span is kept out of segments. Content that comes later costs a rewrite."""

LONGEST_WAIT = timedelta(days=7)
MOST_WAITING = 250_000
"""Past either limit, a span stays bare and a record moves to the rejects."""

_MOST_UNSETTLED = 8192
MOST_FINISHED = 4096  # whole events whose records are kept, in case a straggler follows
_SPAN = "span:"  # starts the id of the fragment that is a bare span
_SPANS = f"select event_id from fragments where starts_with(id, '{_SPAN}')"
_read_span = msgspec.json.Decoder(TraceEvent).decode


class Joined(NamedTuple):
    events: pa.Table  # the new events, with the content that was waiting for them
    changed: pa.Table  # those, and the earlier events that have gained content
    whole: list[str]  # the ids of events, new or not, that expect no more records


class Joiner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.standalone = StandaloneRecords(store)
        # Event ids with the time they got here, oldest first. Losing either costs only work.
        self._unsettled: dict[str, float] = {}
        self._finished: dict[str, float] = {}
        self._waiting = self._read_waiting()  # may hold more than the table, never less
        self._toolsets = Toolsets(store)
        self._has_nested = False
        self._latest: list[str] = []

    def _read_waiting(self) -> set[str]:
        rows = self._store.sql.execute("select distinct event_id from fragments").fetchall()
        return {row[0] for row in rows}

    @property
    def unsettled(self) -> Collection[str]:
        """The events that should stay hot for now."""
        oldest = time.monotonic() - SETTLE.total_seconds()
        recent = itertools.islice(reversed(self._unsettled.items()), _MOST_UNSETTLED)
        self._unsettled = dict(reversed([entry for entry in recent if entry[1] > oldest]))
        return self._unsettled.keys() | self._latest

    @property
    def expects_more(self) -> bool:
        return bool(self._unsettled or self._latest)

    def add(self, events: pa.Table, fragments: pa.Table) -> Joined:
        """Take in new events and records inside their transaction, before the events are appended.

        Events that were stored earlier are replaced here.
        """
        bare = []
        if events["incomplete"].null_count < len(events):
            bare = from_table(TraceEvent, only(events, is_bare(events)))
        if not (bare or len(fragments)):
            return Joined(events, events, [])
        new = dict.fromkeys((span.id for span in bare), time.monotonic())
        self._unsettled.update(new)
        joined = self._join(bare, fragments)
        earlier = to_table(TraceEvent, [event for event in joined if event.id not in new])
        if len(earlier):
            replace_events(self._store, earlier)
        if filled := [event for event in joined if event.id in new]:
            others = events.filter(pc.invert(has_id(events, [event.id for event in filled])))
            events = pa.concat_tables([others, to_table(TraceEvent, filled)])
        whole = [event.id for event in joined if _is_whole(event)]
        for event_id in whole:
            self._unsettled.pop(event_id, None)
        return Joined(events, pa.concat_tables([events, earlier]), whole)

    def reconcile(self, changed: pa.Table, toolsets: pa.Table) -> list[TraceEvent]:
        """Once events are written, relate them to the other spans of their traces.

        Returns the events that were dropped as second spans of one call.
        """
        merges = merge_nested(self._store, changed) if len(changed) else []
        self._redirect(merges)
        self._toolsets.apply(changed, toolsets)
        self._has_nested = self._has_nested or bool(merges)
        # The other span of the latest calls may be in the next batch, after a seal.
        self._latest = changed["id"].to_pylist() if self._has_nested else []
        self._unsettled.update(dict.fromkeys(self._toolsets.waiting(changed), time.monotonic()))
        return [merge.dropped for merge in merges]

    def _redirect(self, merges: list[Merge]) -> None:
        """Where neither span had content, the log records of either now complete the kept one."""
        survivors: dict[str, TraceEvent] = {}
        for dropped, kept in reversed(merges):
            survivors[kept.id] = survivors[dropped.id] = survivors.get(kept.id, kept)
        copies = [
            Fragment(_SPAN + id_, id_, 0, e) for id_, e in survivors.items() if not e.messages
        ]
        if copies:
            sql = self._store.sql
            sql.register("batch", to_table(Fragment, copies))
            sql.execute(
                "update fragments set body = batch.body from batch where fragments.id = batch.id"
            )

    def finish(self, ids: Collection[str]) -> None:
        """Let these events' records be swept. Only after the commit: it may fail."""
        self._finished.update(dict.fromkeys(ids, time.monotonic()))

    def _join(self, bare: list[TraceEvent], records: pa.Table) -> list[TraceEvent]:
        """Add the arrivals to what waits, and rebuild each of their events that has both halves."""
        sql = self._store.sql
        copies = [Fragment(_SPAN + span.id, span.id, 0, span) for span in bare]
        arrivals = pa.concat_tables([records, to_table(Fragment, copies)])
        waiting = arrivals[:0]
        ids = arrivals["event_id"].to_pylist()
        if not self._waiting.isdisjoint(ids):
            query = "select * exclude arrived from fragments semi join arrivals using (event_id)"
            waiting = sql.sql(query).to_arrow_table()
            arrivals = only(arrivals, pc.invert(pc.is_in(arrivals["id"], waiting["id"])))
        self._waiting.update(ids)
        sql.execute("insert into fragments select *, ? from arrivals", [utc_now()])
        is_copy = pc.starts_with(waiting["id"], _SPAN)
        earlier = waiting.filter(is_copy)
        bodies = map(_read_span, earlier["body"].to_pylist())
        spans = dict(zip(earlier["event_id"].to_pylist(), bodies, strict=True))
        spans |= {span.id: span for span in bare}
        if not spans:
            return []
        content = _by_event(pa.concat_tables([only(waiting, pc.invert(is_copy)), records]), spans)
        joined = (_completed(spans[event_id], own) for event_id, own in content.items())
        return list({event.id: event for event in joined}.values())

    def release(self) -> None:
        """Drop the records of events that have been whole for a while."""
        oldest = time.monotonic() - SETTLE.total_seconds()
        surplus = len(self._finished) - MOST_FINISHED
        finished = enumerate(self._finished.items())
        if not (done := [id_ for n, (id_, at) in finished if n < surplus or at < oldest]):
            return
        with self._store.transaction():
            sql = self._store.sql
            sql.register("batch", pa.table({"id": done}))
            gone = sql.execute("delete from fragments where event_id in (from batch)").fetchall()
            # Deleted rows are scanned until their row group fills, so copy the rest if it is less.
            if sql.execute("select count(*) from fragments").fetchall() < gone:
                sql.execute("create or replace table fragments as from fragments")
        for event_id in done:
            del self._finished[event_id]
        self._waiting.difference_update(done)

    def sweep(self) -> None:
        """Clear out what has been used, or has waited too long."""
        store, now = self._store, utc_now()
        store.recover()
        if store.sql.execute("select count(*) from fragments").fetchall() == [(0,)]:
            return
        self.release()
        overflow = store.sql.execute(
            "select arrived from fragments order by arrived desc limit 1 offset ?", [MOST_WAITING]
        ).fetchall()
        overdue = max([now - LONGEST_WAIT, *(row[0] for row in overflow)])
        self.standalone.store_until(max(now - SETTLE, overdue))
        with store.transaction():
            store.sql.execute(  # records whose span brought its own content, and late resends
                f"delete from fragments where arrived < ? and event_id not in ({_SPANS}) "
                "and md5_number(event_id) in (select key from seen)",
                [now - SETTLE],
            )
            self._give_up(overdue)
        self._waiting = self._read_waiting()

    def _give_up(self, before: datetime) -> None:
        sql = self._store.sql
        # All of an event's fragments go together: a rebuild from only some would lose content.
        overdue = "event_id in (select event_id from fragments where arrived <= ?)"
        orphans = sql.execute(
            "select id, event_id, body from fragments "
            f"where {overdue} and event_id not in ({_SPANS}) "
            f"and not starts_with(id, '{OF_ANY_SPAN}') "
            f"and not starts_with(id, '{WHOLE_CALL}')",  # those are events by now
            [before],
        ).fetchall()
        rejects = [
            Reject(id=id_, source="otel", place=span, reason="its span never came", content=body)
            for id_, span, body in orphans
        ]
        self._store.append("rejects", self._store.claim(to_table(Reject, rejects))[0])
        sql.execute(f"delete from fragments where {overdue}", [before])


def is_bare(events: pa.Table) -> pa.ChunkedArray:
    """A mask of the spans that came without content."""
    return pc.and_(pc.starts_with(events["incomplete"], NO_CONTENT), events["span_id"].is_valid())


def _is_whole(event: TraceEvent) -> bool:
    """It may still be incomplete: some senders never say what tools a call had."""
    return bool(event.messages) and (event.output is not None or event.status == "error")


def _by_event(records: pa.Table, event_ids: Collection[str]) -> dict[str, list[Fragment]]:
    """The log records of these events, in order of time."""
    wanted = only(records, pc.is_in(records["event_id"], pa.array(list(event_ids), pa.string())))
    wanted = wanted.sort_by("sequence")
    columns = (values_of(wanted, name) for name in Fragment.__struct_fields__)
    found: dict[str, list[Fragment]] = defaultdict(list)
    for fragment in map(Fragment, *columns):
        found[fragment.event_id].append(fragment)
    return found


def _completed(span: TraceEvent, fragments: list[Fragment]) -> TraceEvent:
    try:
        return complete(span, fragments)
    except UNREADABLE:
        return msgspec.structs.replace(span, incomplete="its log records could not be read")
