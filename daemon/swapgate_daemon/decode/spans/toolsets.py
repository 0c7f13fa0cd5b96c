"""Tool definitions that are on another record than the call that they belong to."""

from __future__ import annotations

from typing import Any

from swapgate_core.event import Fragment
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.decode.call import RawCall, to_event
from swapgate_daemon.decode.otlp.records import Span

TOOLSET = "tools:"
"""The id of a fragment that holds them. It is applied to calls, and never stored."""

DEFINITIONS = "gen_ai.tool.definitions"


def add_toolset(span: Span, params: dict[str, Any], batch: Batch) -> None:
    if not (span.trace_id and span.span_id and span.start):
        return
    call = RawCall(tools=span.get(DEFINITIONS), params=params)
    described = to_event(call, batch.source)
    # Without content capture, some emitters list only the tools' names.
    if any("parameters" in tool["function"] for tool in described.tools or ()):
        seconds = round(((span.end or span.start) - span.start) / 1e9, 4)
        body = {
            "tools": described.tools,
            "params": described.params,
            "lost": call.lost,
            "seconds": seconds,
        }
        batch.fragments.append(Fragment(TOOLSET, span.trace_id + span.span_id, span.start, body))
