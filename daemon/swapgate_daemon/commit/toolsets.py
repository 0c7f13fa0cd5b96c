"""Giving calls the tool definitions that their emitter puts on another record.

Several frameworks list the tools once, on the agent's span, which ends after the calls in it.
OpenLIT lists them on the call's log record. They are kept in memory only: after a restart, a call
that misses them stays marked as incomplete.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import TOOLS_LOST, Fragment, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.tables import from_table, to_table
from swapgate_daemon.decode.gaps import recheck_gaps
from swapgate_daemon.decode.stamps import SPAN_DIGITS

_MOST_TRACES = 1024
_MOST_IN_A_TRACE = 64


class _Toolset(NamedTuple):
    span_id: str
    start: int  # microseconds since 1970
    body: dict[str, Any]

    def covers(self, call: TraceEvent) -> bool:
        """Further down than a child, a call may be a tool's own, so it must use these tools."""
        if self.span_id in (call.span_id, call.parent_span_id):
            return True
        is_within = 0 <= (call.ts or 0) - self.start <= self.body["seconds"] * 1e6
        turns = [call.tool_calls, *(message.get("tool_calls") for message in call.messages or ())]
        used = {each["function"]["name"] for calls in turns for each in calls or ()}
        offered = {tool["function"]["name"] for tool in self.body["tools"]}
        return is_within and bool(used) and used <= offered


class Toolsets:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_trace: dict[str, list[_Toolset]] = {}

    def waiting(self, events: pa.Table) -> list[str]:
        """The ids of the calls that may yet get their tools, once any sender has sent some."""
        if not self._by_trace:
            return []
        lost = pc.match_substring(events["incomplete"], TOOLS_LOST)
        may_have_some = pc.or_kleene(lost, events["parent_span_id"].is_valid())
        ids: list[str] = (
            events["id"].filter(pc.and_(_lack_tools(events), may_have_some)).to_pylist()
        )
        return ids

    def apply(self, events: pa.Table, arrivals: pa.Table) -> None:
        """Inside a transaction, once `events` are written, fill the calls that either concerns."""
        for trace_id in list(
            itertools.islice(self._by_trace, max(len(self._by_trace) - _MOST_TRACES, 0))
        ):
            del self._by_trace[trace_id]
        traces = set(map(self._remember, from_table(Fragment, arrivals)))
        if not self._by_trace:
            return
        new = events["trace_id"].filter(_lack_tools(events)).to_pylist()
        if not (traces := traces.union(new) & self._by_trace.keys()):
            return
        hot = self._store.hot("traces")
        wanted = pc.and_(pc.is_in(hot["trace_id"], pa.array(traces)), _lack_tools(hot))
        if filled := list(filter(self._fill, from_table(TraceEvent, hot.filter(wanted)))):
            self._store.remove_hot("traces", [call.id for call in filled])
            self._store.append("traces", to_table(TraceEvent, filled))

    def _remember(self, fragment: Fragment) -> str:
        trace_id, span_id = fragment.event_id[:-SPAN_DIGITS], fragment.event_id[-SPAN_DIGITS:]
        known = [
            *self._by_trace.pop(trace_id, ()),
            _Toolset(span_id, fragment.sequence // 1000, fragment.body),
        ]
        # An agent within another starts later, and comes first.
        self._by_trace[trace_id] = sorted(known[-_MOST_IN_A_TRACE:], key=lambda each: -each.start)
        return trace_id

    def _fill(self, call: TraceEvent) -> bool:
        found = next(
            (each for each in self._by_trace[call.trace_id or ""] if each.covers(call)), None
        )
        if found:
            call.tools = found.body["tools"]
            call.params = (found.body["params"] or {}) | (call.params or {}) or None
            recheck_gaps(call, found.body["lost"])
        return bool(found)


def _lack_tools(events: pa.Table) -> pa.ChunkedArray:
    return pc.and_(events["tools"].is_null(), events["messages"].is_valid())
