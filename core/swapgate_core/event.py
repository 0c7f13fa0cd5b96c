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


class Reject(msgspec.Struct, kw_only=True, gc=False):
    """A record that could not be read: a row of the `rejects` view."""

    id: str
    ts: int | None = None
    source: str
    place: str
    reason: str
    content: str


class Fragment(msgspec.Struct, gc=False):
    """Content that travels apart from its span, and waits for it."""

    id: str  # stable across resends
    event_id: str  # the `TraceEvent.id` of its span
    sequence: int  # fragments of one span are joined in this order
    body: Any  # fields of an event
