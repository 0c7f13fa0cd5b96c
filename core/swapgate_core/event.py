"""The records that the store holds."""

from __future__ import annotations

from typing import Any, Literal

import msgspec

from swapgate_core.chat import Message, Tool, ToolCall

NO_CONTENT = "no content"
"""The `incomplete` reason of a call whose messages did not come with it."""

TOOLS_LOST = "tool definitions lost"
"""The `incomplete` reason of a call that used tools without saying what they are."""


class TraceEvent(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """One model call or tool-policy record: a row of the `traces` view."""

    id: str
    ts: int | None = None  # microseconds since 1970; the store stamps a record that has no time
    source: str
    service: str | None = None
    trace_id: str | None = None
    span_id: str | None = None
    session_id: str | None = None
    user_id: str | None = None
    response_id: str | None = None
    model: str | None = None
    response_model: str | None = None
    provider: str | None = None
    status: Literal["ok", "error"] = "ok"
    error: str | None = None
    messages: list[Message] | None = None
    tools: list[Tool] | None = None
    params: dict[str, Any] | None = None
    output: str | None = None
    tool_calls: list[ToolCall] | None = None
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    policy_action: Literal["allow", "deny"] | None = None
    policy_probability: float | None = None
    incomplete: str | None = None
    parent_span_id: str | None = None
    prompt_name: str | None = None
    cached_tokens: int | None = None  # the part of `input_tokens` that was read from a cache
    reasoning_tokens: int | None = None  # the part of `output_tokens` that was reasoning
    attributes: dict[str, Any] | None = None  # the sender's own tags


class Feedback(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """A rating of one answer: a row of the `feedback` view.

    It names its call by `span_id` and `trace_id`, by `response_id`, or by `trace_id` alone for
    every call of a trace. The call may arrive later, or never.
    """

    id: str  # stable across resends
    ts: int | None = None
    source: str
    response_id: str | None = None
    trace_id: str | None = None
    span_id: str | None = None
    user_id: str | None = None
    name: str  # what was rated, such as `thumbs` or `correctness`
    score: float | None = None
    label: str | None = None
    comment: str | None = None


class Reject(msgspec.Struct, kw_only=True, gc=False):
    """A record that could not be read: a row of the `rejects` view."""

    id: str
    ts: int | None = None
    source: str
    place: str
    reason: str
    content: str


class Fragment(msgspec.Struct, gc=False):
    """Content that travels apart from its span, and waits for it.

    A plain exchange, which is texts and their answer with nothing missing, has fields of its own
    and no body, so that it can be joined without being decoded.
    """

    id: str  # stable across resends
    event_id: str  # the `TraceEvent.id` of its span
    sequence: int  # fragments of one span are joined in this order
    body: Any = None  # fields of an event
    messages: list[Message] | None = None
    output: str | None = None
    finish_reason: str | None = None


STREAMS: dict[str, type[TraceEvent | Reject | Feedback]] = {
    "traces": TraceEvent,
    "rejects": Reject,
    "feedback": Feedback,
}
"""Each stream is a table `hot_NAME`, segments under `segments/NAME`, and a view `NAME` of both."""
