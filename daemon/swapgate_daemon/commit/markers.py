"""The fragment that a bare span leaves, by which later log records find its stored event.

Its sequence is the event's time. It has a body only to give another `id` and `ts`: those of the
event that has taken the span's place.
"""

from __future__ import annotations

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import Fragment, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import stored_events
from swapgate_core.tables import only, schema_of, to_table, values_of
from swapgate_daemon.commit.completion import completed

MARKER = "span:"
"""Starts its id."""


def markers_of(spans: pa.Table) -> pa.Table:
    schema, ids = schema_of(Fragment), spans["id"]
    given = [pc.binary_join_element_wise(MARKER, ids, ""), ids, spans["ts"].cast(pa.int64())]
    rest = [pa.nulls(len(spans), kind) for kind in schema.types[len(given) :]]
    return pa.table([*given, *rest], schema=schema)


def redirect(store: Store, successors: Mapping[str, TraceEvent]) -> None:
    """Point the markers of these span ids at other events."""
    markers = [
        Fragment(MARKER + span_id, span_id, 0, {"id": event.id, "ts": event.ts})
        for span_id, event in successors.items()
    ]
    if markers:
        store.sql.register("batch", to_table(Fragment, markers))
        store.sql.execute(
            "update fragments set body = batch.body from batch where fragments.id = batch.id"
        )


def complete_marked(store: Store, markers: pa.Table, records: pa.Table) -> pa.Table:
    """New versions of the stored events whose markers have some of these records."""
    if len(markers):
        markers = only(markers, pc.is_in(markers["event_id"], records["event_id"]))
    if not len(markers):
        return to_table(TraceEvent, [])
    times = markers["sequence"].cast(pa.timestamp("us"))
    keys = pa.table({"id": markers["event_id"], "ts": times})
    if markers["body"].null_count < len(markers):
        keys = _redirected(keys, markers)
        # Two spans of one call may each have records, which would double its turns.
        first = pc.index_in(keys["id"].unique(), keys["id"])
        owners = pc.index_in(records["event_id"], markers["event_id"].take(first))
        records = records.set_column(1, "event_id", keys["id"].take(first).take(owners))
        records = records.filter(owners.is_valid())
    return completed(stored_events(store, keys), records)


def _redirected(keys: pa.Table, markers: pa.Table) -> pa.Table:
    bodies = [body or {} for body in values_of(markers, "body")]
    given = pa.Table.from_pylist(bodies, keys.schema)
    return pa.table({name: pc.coalesce(given[name], keys[name]) for name in keys.column_names})
