"""Filling a table of spans with the content of their log records."""

from __future__ import annotations

from collections import defaultdict

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, Fragment, TraceEvent
from swapgate_core.tables import from_table, to_table
from swapgate_daemon.decode.faults import UNREADABLE
from swapgate_daemon.decode.spans.fragments import complete


def completed(spans: pa.Table, fragments: pa.Table) -> pa.Table:
    """The spans, in any order. Each has at least one fragment with its id as `event_id`."""
    exchanges = _sole_exchanges(fragments)
    places = pc.index_in(spans["id"], exchanges["event_id"])
    is_simple = pc.and_(places.is_valid(), _takes_any_exchange(spans))
    if pc.all(is_simple).as_py():
        return _by_column(spans, exchanges.take(places))
    simple = _by_column(spans.filter(is_simple), exchanges.take(places.filter(is_simple)))
    return pa.concat_tables([simple, _by_row(spans.filter(pc.invert(is_simple)), fragments)])


def _sole_exchanges(fragments: pa.Table) -> pa.Table:
    """The plain exchanges that are the only fragment of their span."""
    ids, counts = pc.value_counts(fragments["event_id"]).flatten()
    if len(ids) == len(fragments) and not fragments["messages"].null_count:
        return fragments
    is_sole = pc.is_in(fragments["event_id"], ids.filter(pc.equal(counts, 1)))
    return fragments.filter(pc.and_(is_sole, fragments["messages"].is_valid()))


def _takes_any_exchange(spans: pa.Table) -> pa.ChunkedArray:
    """The spans with nothing that `mark_gaps` would hold against their content."""
    is_empty = pc.and_(pc.equal(spans["incomplete"], NO_CONTENT), spans["output"].is_null())
    has_format = pc.match_substring(spans["params"], "response_format")
    ends_in_tools = pc.equal(spans["finish_reason"], "tool_calls")
    is_special = pc.or_kleene(has_format, ends_in_tools).fill_null(False)
    return pc.and_not(is_empty.fill_null(False), is_special)


def _by_column(spans: pa.Table, exchanges: pa.Table) -> pa.Table:
    filled = {
        "messages": exchanges["messages"],
        "output": exchanges["output"],
        "finish_reason": pc.coalesce(spans["finish_reason"], exchanges["finish_reason"]),
        "incomplete": pa.nulls(len(spans), pa.string()),
    }
    columns = dict(zip(spans.column_names, spans.columns, strict=True)) | filled
    return pa.table(list(columns.values()), schema=spans.schema)


def _by_row(spans: pa.Table, fragments: pa.Table) -> pa.Table:
    wanted = fragments.filter(pc.is_in(fragments["event_id"], spans["id"])).sort_by("sequence")
    own: dict[str, list[Fragment]] = defaultdict(list)
    for fragment in from_table(Fragment, wanted):
        own[fragment.event_id].append(fragment)
    events = [_complete(span, own[span.id]) for span in from_table(TraceEvent, spans)]
    return to_table(TraceEvent, events)


def _complete(span: TraceEvent, fragments: list[Fragment]) -> TraceEvent:
    try:
        return complete(span, fragments)
    except UNREADABLE:
        return msgspec.structs.replace(span, incomplete="its log records could not be read")
