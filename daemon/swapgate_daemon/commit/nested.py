"""One event a call, when a framework and the client under it each give the call a span.

Two spans are one call if one is the other's parent or runs within it, and their content agrees.
A shared response id is not enough: some servers draw it from a thousand values. In doubt both
stay. Such spans end together, so only hot rows are searched.
"""

from __future__ import annotations

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.tables import from_table, has_id, to_table

REASON = "second span of one call"

_DEEPEST = 4
# What the span that is kept takes from the other, where it has none of its own.
_FILLED = (
    *("session_id", "user_id", "response_id", "response_model", "prompt_name", "finish_reason"),
    *("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "cost_usd"),
)

_SAME_QUESTION = "(inside.messages->'$[#-1].content') = (outside.messages->'$[#-1].content')"
_SAME_ANSWER = """inside.output = outside.output
    and (inside.tool_calls->>'$[*].function.name')
        is not distinct from (outside.tool_calls->>'$[*].function.name')"""
_EITHER_IS_EMPTY = "inside.messages is null or outside.messages is null"

# The one with more of the content is kept, or else the inner one, which saw the real request.
_PAIR = """
select inside.id, outside.id, inside.latency_ms,
    (inside.messages is null, inside.incomplete is not null)
        <= (outside.messages is null, outside.incomplete is not null)
"""

_PARENT_AND_CHILD = f"""
{_PAIR} or count(inside.messages) over (partition by outside.id) > 1
from hot_traces inside join hot_traces outside
  on inside.parent_span_id = outside.span_id and inside.trace_id = outside.trace_id
where inside.status = outside.status and inside.id != outside.id and (
    {_EITHER_IS_EMPTY} or {_SAME_QUESTION} or ({_SAME_ANSWER})
    or (inside.input_tokens = outside.input_tokens and inside.output_tokens = outside.output_tokens)
)
"""

# They start in the same second or the next, which keeps the join small in a storm of errors.
_WITHIN = f"""
{_PAIR} from hot_traces inside
join (select *, epoch_ms(ts) // 1000 + unnest([0, 1]) as second from hot_traces) outside
  on epoch_ms(inside.ts) // 1000 = second and inside.service is not distinct from outside.service
 and inside.status = outside.status and {{}}
where inside.span_id != outside.span_id and inside.ts >= outside.ts
  and inside.latency_ms < outside.latency_ms
  and epoch_us(inside.ts) - epoch_us(outside.ts)
      <= (outside.latency_ms - inside.latency_ms + 5) * 1000
"""

# A provider's SDK may report the call by itself, without content and in a trace of its own.
_REPORTED_AGAIN = (
    "inside.model = outside.model and inside.messages is null and outside.messages is not null"
)

_SAME_RESPONSE_ID = f"""
{_WITHIN.format("inside.response_id = outside.response_id")} and (
    ({_REPORTED_AGAIN})
    or inside.trace_id = outside.trace_id
    and ({_EITHER_IS_EMPTY} or ({_SAME_QUESTION} and {_SAME_ANSWER}))
    and (inside.trace_id, inside.response_id)
        in (select (trace_id, response_id) from hot_traces group by all having count(*) = 2
            or count(*) = 3 and count(distinct parent_span_id) > 1)
)
"""

_SAME_FAILURE = _WITHIN.format(
    f"inside.status = 'error' and outside.status = 'error' and {_REPORTED_AGAIN}"
)

# One instrumentation gives all its calls a response id or none, so these come from two.
_ONLY_ONE_HAS_AN_ID = "(inside.response_id is null) = (outside.response_id is not null)"
_ONE_RESPONSE_ID = f"""
{_WITHIN.format(f"inside.output = outside.output and {_ONLY_ONE_HAS_AN_ID}")}
  and inside.status = 'ok' and coalesce(inside.input_tokens = outside.input_tokens, true)
  and {_SAME_QUESTION} and {_SAME_ANSWER}
"""


class Merge(NamedTuple):
    dropped: TraceEvent
    kept: TraceEvent


def merge_nested(store: Store, new: pa.Table) -> list[Merge]:
    """Merge the spans of one call that these newly written events reveal."""
    merges: list[Merge] = []
    for _ in range(_DEEPEST):
        queries = _worth_asking(store.hot("traces"), new)
        pairs = [row for query in queries for row in store.sql.execute(query).fetchall()]
        if not pairs:
            break
        ids = {event_id for pair in pairs for event_id in pair[:2]}
        hot = store.hot("traces")
        events = {event.id: event for event in from_table(TraceEvent, hot.filter(has_id(hot, ids)))}
        done: set[str] = set()
        kept = []
        for inside, outside, _latency, keep_inside in sorted(pairs, key=lambda pair: pair[2] or 0):
            if done.isdisjoint((inside, outside)):
                done.update((inside, outside))
                merges.append(_merge(events[inside], events[outside], keep_inside=keep_inside))
                kept.append(merges[-1].kept)
        store.remove_hot("traces", done)
        store.append("traces", new := to_table(TraceEvent, kept))
    return merges


def _worth_asking(hot: pa.Table, new: pa.Table) -> list[str]:
    """Most traffic has no such spans, and these tests show that far sooner than a query."""
    ids, all_ids = new["response_id"].drop_null().combine_chunks(), hot["response_id"]
    has_family = hot["parent_span_id"].null_count < len(hot) and (
        _matches(hot["parent_span_id"], new["span_id"])
        or _matches(hot["span_id"], new["parent_span_id"])
    )
    has_failure = pc.any(pc.equal(new["status"], "error")).as_py()
    worth = {
        _PARENT_AND_CHILD: has_family,
        _SAME_RESPONSE_ID: _matches(all_ids, ids) > len(ids.unique()),
        _SAME_FAILURE: has_failure and 0 < hot["messages"].null_count < len(hot),
        _ONE_RESPONSE_ID: 0 < all_ids.null_count < len(hot) and _has_answer_without_id(hot),
    }
    return [query for query, is_possible in worth.items() if is_possible]


def _matches(column: pa.ChunkedArray, values: pa.ChunkedArray | pa.Array) -> int:
    return int(pc.sum(pc.is_in(column, values, skip_nulls=True)).as_py() or 0)


def _has_answer_without_id(hot: pa.Table) -> bool:
    is_answered_span = pc.and_(hot["output"].is_valid(), hot["span_id"].is_valid())
    return bool(pc.any(pc.and_(hot["response_id"].is_null(), is_answered_span)).as_py())


def _merge(inside: TraceEvent, outside: TraceEvent, *, keep_inside: bool) -> Merge:
    kept, dropped = (inside, outside) if keep_inside else (outside, inside)
    for name in _FILLED:
        if getattr(kept, name) is None:
            setattr(kept, name, getattr(dropped, name))
    if dropped.attributes:
        kept.attributes = dropped.attributes | (kept.attributes or {})
    if kept.parent_span_id == dropped.span_id:  # so that a third span around both is found
        kept.parent_span_id = dropped.parent_span_id
    return Merge(dropped, kept)
