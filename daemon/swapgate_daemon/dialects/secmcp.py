"""sec-MCP v1 tool-policy records; `schemas/secmcp-log-v1.json` is the contract."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec

from swapgate_core.chat import to_messages, tool_call
from swapgate_core.errors import InputError
from swapgate_core.event import TraceEvent
from swapgate_daemon.batch import Batch, Origin, stable_id


class _Decision(msgspec.Struct):
    action: Literal["allow", "deny"] | None = None
    probability: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None


class _Llm(msgspec.Struct):
    model: str | None = None
    messages: list[dict[str, Any]] | None = None
    output: str | None = None


class _Record(msgspec.Struct):
    tool: str
    id: str | None = None
    ts: datetime | None = None
    session: str | None = None
    args: dict[str, Any] | None = None
    arguments: dict[str, Any] | None = None
    latency_ms: float | None = None
    policy_decision: _Decision | None = None
    llm: _Llm | None = None


def read(value: dict[str, Any], origin: Origin, batch: Batch) -> None:
    if value.get("v") != 1:
        raise InputError(f"sec-MCP version {value.get('v')!r} is not supported", "Send v 1.")
    record = msgspec.convert(value, _Record)
    decision, llm = record.policy_decision or _Decision(), record.llm or _Llm()
    when = record.ts and record.ts.replace(tzinfo=record.ts.tzinfo or UTC)
    mark = "" if record.id else origin.mark
    batch.events.append(
        TraceEvent(
            id=stable_id("secmcp", mark, msgspec.json.encode(value, order="sorted")),
            ts=round(when.timestamp() * 1e6) if when else None,
            source="secmcp",
            session_id=record.session,
            response_id=record.id,
            model=llm.model,
            messages=to_messages(llm.messages) if llm.messages else None,
            output=llm.output,
            tool_calls=[tool_call(record.id, record.tool, record.args or record.arguments)],
            latency_ms=record.latency_ms,
            policy_action=decision.action,
            policy_probability=decision.probability,
        )
    )
