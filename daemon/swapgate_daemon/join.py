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

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, Fragment, Reject, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import replace_events
from swapgate_core.tables import from_table, to_table
from swapgate_core.times import utc_now
from swapgate_daemon.dialects.faults import UNREADABLE
from swapgate_daemon.dialects.logs import complete

SETTLE = timedelta(minutes=1)
"""How long a bare span is kept out of segments. Content that comes later costs a rewrite."""

LONGEST_WAIT = timedelta(days=7)
MOST_WAITING = 250_000
"""Past either limit, a span stays bare and a record moves to the rejects."""

_MOST_UNSETTLED = 8192
_SPAN = "span:"  # starts the id of the fragment that is a bare span
_SPANS = f"select event_id from fragments where starts_with(id, '{_SPAN}')"


class Joiner:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Event ids with the time they got here, oldest first. Losing either costs only work.
        self._unsettled: dict[str, float] = {}
        self._finished: dict[str, float] = {}

    @property
    def unsettled(self) -> Collection[str]:
        """The events that should stay hot for now."""
        oldest = time.monotonic() - SETTLE.total_seconds()
        recent = itertools.islice(reversed(self._unsettled.items()), _MOST_UNSETTLED)
        self._unsettled = dict(reversed([entry for entry in recent if entry[1] > oldest]))
        return self._unsettled

    @property
    def expects_more(self) -> bool:
        return bool(self._unsettled)

    def add(self, events: pa.Table | None, fragments: pa.Table | None) -> list[str]:
        """Take in newly appended events and new records, inside the transaction of both.

        Returns the ids of the events that are now whole, for `finish`.
        """
        arrivals = [] if fragments is None else [fragments]
        if events is not None and events["incomplete"].null_count < len(events):
            bare = from_table(TraceEvent, events.filter(is_bare(events)))
            self._unsettled.update((span.id, time.monotonic()) for span in bare)
            arrivals.append(to_table(Fragment, [_as_fragment(span) for span in bare]))
        if any(map(len, arrivals)) and (joined := self._join(pa.concat_tables(arrivals))):
            replace_events(self._store, to_table(TraceEvent, joined))
            whole = [event.id for event in joined if not event.incomplete]
            for event_id in whole:
                self._unsettled.pop(event_id, None)
            return whole
        return []

    def finish(self, ids: Collection[str]) -> None:
        """Let these events' records be swept. Only after the commit: it may fail."""
        self._finished.update(dict.fromkeys(ids, time.monotonic()))

    def _join(self, arrivals: pa.Table) -> list[TraceEvent]:
        sql = self._store.sql
        sql.register("batch", arrivals)
        added = sql.execute(
            "insert into fragments select distinct on (id) *, ? "
            "from batch anti join fragments using (id) returning event_id",
            [utc_now()],
        ).fetchall()
        sql.register("batch", pa.table({"id": pa.array([row[0] for row in added], pa.string())}))
        waiting = sql.sql(
            f"""from fragments where event_id in (
                    select event_id from fragments where event_id in (from batch) group by all
                    having bool_or(starts_with(id, '{_SPAN}')) and count(*) > 1)
                order by sequence, id"""
        ).to_arrow_table()
        spans, records = [], defaultdict(list)
        for fragment in from_table(Fragment, waiting):
            if fragment.id.startswith(_SPAN):
                spans.append(TraceEvent(**fragment.body))
            else:
                records[fragment.event_id].append(fragment)
        return [_completed(span, records[span.id]) for span in spans]

    def sweep(self) -> None:
        """Clear out what has been used, or has waited too long."""
        store, now = self._store, utc_now()
        store.recover()
        if store.sql.execute("select count(*) from fragments").fetchall() == [(0,)]:
            return
        oldest = time.monotonic() - SETTLE.total_seconds()
        finished = [event_id for event_id, at in self._finished.items() if at < oldest]
        with store.transaction():
            store.sql.execute(
                "delete from fragments where event_id in (select unnest(?::varchar[]))", [finished]
            )
            store.sql.execute(  # records whose span brought its own content, and late resends
                f"delete from fragments where arrived < ? and event_id not in ({_SPANS}) "
                "and md5_number(event_id) in (select key from seen)",
                [now - SETTLE],
            )
            self._give_up(now - LONGEST_WAIT)
        for event_id in finished:
            del self._finished[event_id]

    def _give_up(self, before: datetime) -> None:
        sql = self._store.sql
        overflow = sql.execute(
            "select arrived from fragments order by arrived desc limit 1 offset ?", [MOST_WAITING]
        ).fetchall()
        before = max([before, *(row[0] for row in overflow)])
        # All of an event's fragments go together: a rebuild from only some would lose content.
        overdue = "event_id in (select event_id from fragments where arrived <= ?)"
        orphans = sql.execute(
            "select id, event_id, body from fragments "
            f"where {overdue} and event_id not in ({_SPANS})",
            [before],
        ).fetchall()
        rejects = [
            Reject(id=id_, source="otel", place=span, reason="its span never came", content=body)
            for id_, span, body in orphans
        ]
        self._store.append("rejects", to_table(Reject, rejects))
        sql.execute(f"delete from fragments where {overdue}", [before])


def is_bare(events: pa.Table) -> pa.ChunkedArray:
    """A mask of the spans that came without content."""
    return pc.and_(pc.starts_with(events["incomplete"], NO_CONTENT), events["span_id"].is_valid())


def _as_fragment(span: TraceEvent) -> Fragment:
    body = msgspec.structs.asdict(span)
    return Fragment(id=_SPAN + span.id, event_id=span.id, sequence=0, body=body)


def _completed(span: TraceEvent, records: list[Fragment]) -> TraceEvent:
    try:
        return complete(span, records)
    except UNREADABLE:
        return msgspec.structs.replace(span, incomplete="its log records could not be read")
