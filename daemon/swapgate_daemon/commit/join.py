"""Joining log records to their span, whichever comes first.

A span is stored at once, with or without content. A marker of a bare span waits in the `fragments`
table beside the (already redacted) records. Each arrival completes the event anew from all its
records so far, so the order of arrival cannot matter.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, Reject, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import replace_events
from swapgate_core.tables import only, to_table
from swapgate_core.times import utc_now
from swapgate_daemon.commit.completion import completed
from swapgate_daemon.commit.markers import MARKER, complete_marked, markers_of, redirect
from swapgate_daemon.commit.nested import Merge, merge_nested
from swapgate_daemon.commit.standalone import StandaloneRecords
from swapgate_daemon.commit.toolsets import Toolsets
from swapgate_daemon.commit.waiting import WaitingFragments, without_ids_of
from swapgate_daemon.decode.spans.logs import OF_ANY_SPAN, WHOLE_CALL

SETTLE = timedelta(minutes=1)
"""How long a bare span is kept out of segments. Content that comes later costs a rewrite."""

LONGEST_WAIT = timedelta(days=7)
MOST_WAITING = 250_000
"""Past either limit, a span stays bare and a record moves to the rejects."""

_MOST_UNSETTLED = 8192
MOST_FINISHED = 4096  # whole events whose records are kept, in case a straggler follows
_SPANS = f"select event_id from fragments where starts_with(id, '{MARKER}')"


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
        self._waiting = WaitingFragments(store)
        self._toolsets = Toolsets(store)
        self._has_nested = False
        self._latest: list[str] = []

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
        if events["incomplete"].null_count == len(events) and not len(fragments):
            return Joined(events, events, [])
        bare = only(events, is_bare(events))
        if not (len(bare) or len(fragments)):
            return Joined(events, events, [])
        self._unsettled.update(dict.fromkeys(bare["id"].to_pylist(), time.monotonic()))
        markers, records = self._keep(markers_of(bare), fragments)
        if len(earlier := complete_marked(self._store, markers, records)):
            replace_events(self._store, earlier)
        filled = only(bare, pc.is_in(bare["id"], records["event_id"]))
        if len(filled):
            others = without_ids_of(events, filled)
            events = pa.concat_tables([others, filled := completed(filled, records)])
        whole = _whole(filled) + _whole(earlier)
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
        redirect(self._store, {id_: kept for id_, kept in survivors.items() if not kept.messages})

    def finish(self, ids: Collection[str]) -> None:
        """Let these events' records be swept. Only after the commit: it may fail."""
        self._finished.update(dict.fromkeys(ids, time.monotonic()))

    def _keep(self, markers: pa.Table, records: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Store what has arrived. Returns its events' earlier markers, and all their records."""
        earlier = self._waiting.add(pa.concat_tables([records, markers]))
        if not len(earlier):
            return earlier, records
        is_marker = pc.starts_with(earlier["id"], MARKER)
        known = only(earlier, pc.invert(is_marker))
        return earlier.filter(is_marker), pa.concat_tables([known, without_ids_of(records, known)])

    def release(self) -> None:
        """Inside a transaction, drop the records of events that have been whole for a while."""
        oldest = time.monotonic() - SETTLE.total_seconds()
        surplus = len(self._finished) - MOST_FINISHED
        finished = enumerate(self._finished.items())
        if done := [id_ for n, (id_, at) in finished if n < surplus or at < oldest]:
            self._waiting.remove(done)
        for event_id in done:
            del self._finished[event_id]

    def sweep(self) -> None:
        """Clear out what has been used, or has waited too long."""
        store, now = self._store, utc_now()
        store.recover()
        if store.sql.execute("select count(*) from fragments").fetchall() == [(0,)]:
            return
        with store.transaction():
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
        self._waiting.reload()

    def _give_up(self, before: datetime) -> None:
        sql = self._store.sql
        # All of an event's fragments go together: a rebuild from only some would lose content.
        overdue = "event_id in (select event_id from fragments where arrived <= ?)"
        orphans = sql.execute(
            "select id, event_id, coalesce(body, json_object('turn', messages::json, "
            "'output', output, 'finish_reason', finish_reason)::varchar) from fragments "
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


def _whole(events: pa.Table) -> list[str]:
    """The ids of those with a request and its end. Some senders never say what tools it had."""
    if not len(events):
        return []
    has_ended = pc.or_(events["output"].is_valid(), pc.equal(events["status"], "error"))
    ids: list[str] = (
        events["id"].filter(pc.and_(events["messages"].is_valid(), has_ended)).to_pylist()
    )
    return ids
