"""sec-MCP v1 tool-policy records; `schemas/secmcp-log-v1.json` is the contract."""

from __future__ import annotations

from typing import Any, Literal

import msgspec

from swapgate_core.chat import tool_call
from swapgate_core.chat.values import (
    as_name,
    as_number,
    as_object,
    as_text,
    first,
    shallow,
    wrong_type,
)
from swapgate_core.errors import InputError
from swapgate_core.event import TraceEvent
from swapgate_daemon.decode import gaps, repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin, stable_id
from swapgate_daemon.decode.call import RawCall, set_times, to_event
from swapgate_daemon.decode.stamps import nanoseconds

_ACTIONS: dict[str, Literal["allow", "deny"]] = {
    "allow": "allow",
    "allowed": "allow",
    "deny": "deny",
    "denied": "deny",
}


def read(record: bytes, origin: Origin, batch: Batch) -> None:
    fields = _lowered(repair.decode(record, repair.ANY))
    # Bunyan and pino put a `v` of their own on every ordinary log line.
    is_log_line = "msg" in fields and "tool" not in fields
    if is_log_line or not fields.keys() & {"v", "tool"}:
        batch.skipped[UNRECOGNISED] += 1
        return
    if "v" not in fields:
        raise InputError("The record has no sec-MCP version", 'Add "v": 1.')
    if as_number(fields["v"]) != 1:
        raise InputError(
            f"sec-MCP version {as_text(fields['v'])[:20]} is not supported",
            "Send version 1.",
        )
    event = _event(fields)
    mark = "" if event.response_id else origin.mark
    event.id = stable_id("secmcp", mark, msgspec.json.encode(event, order="sorted"))
    batch.events.append(event)


def _lowered(value: Any) -> dict[str, Any]:
    return {key.lower(): item for key, item in as_object(value).items()}


def _event(fields: dict[str, Any]) -> TraceEvent:
    tool = as_name(fields.get("tool"))
    if not tool:
        raise wrong_type("tool", fields.get("tool") or None, "the name of a tool")
    llm = _lowered(fields.get("llm"))
    call = RawCall(
        model=llm.get("model"),
        response_id=fields.get("id"),
        session_id=first(fields, "session", "session_id"),
        user_id=first(fields, "user", "user_id"),
        messages=llm.get("messages"),
        output=llm.get("output"),
    )
    event = to_event(call, "secmcp")
    event.tool_calls = [tool_call(event.response_id, tool, first(fields, "args", "arguments"))]
    if event.messages:
        gaps.mark_gaps(event, call.lost)
    else:
        event.incomplete = gaps.TOOL_ONLY
    if (result := fields.get("result")) is not None:
        event.params = {"result": shallow(result)}
    set_times(event, nanoseconds(fields.get("ts")), None)
    latency = as_number(fields.get("latency_ms"))
    event.latency_ms = latency if latency and latency > 0 else None
    _set_decision(event, fields.get("policy_decision"))
    return event


def _set_decision(event: TraceEvent, value: Any) -> None:
    """A decision that cannot be read rejects the record: stored without it, a denial is lost."""
    decision = _lowered(value) or {"action": None if value == {} else value}
    if not decision.keys() & {"action", "probability"}:
        raise InputError("policy_decision has no action")
    if (action := decision.get("action")) is not None:
        event.policy_action = _ACTIONS.get(str(action).strip().lower())
        if not event.policy_action:
            raise InputError("policy_decision.action is neither allow nor deny")
    probability = as_number(decision.get("probability"))
    if probability is not None and 0 <= probability <= 1:
        event.policy_probability = probability
