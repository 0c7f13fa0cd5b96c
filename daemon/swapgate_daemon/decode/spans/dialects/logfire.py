"""Logfire's instrumentation of model SDKs and of the OpenAI Agents SDK, and Pydantic AI.

Its attribute names are ordinary words, so a value is used only if it has the expected shape.
"""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.decode.faults import REPEATED
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans import events
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_OUTCOME_KEYS = {"response_data", "gen_ai.output.messages", "gen_ai.usage.input_tokens"}


def _unfinished(span: Span) -> str | None:
    """A stream gives a span when it starts, and a second one with everything when it ends."""
    kind = span.get("logfire.span_type")
    has_outcome = span.failure is not None or not _OUTCOME_KEYS.isdisjoint(span.keys)
    is_start = kind == "span" and "request_data" in span.keys and not has_outcome
    return REPEATED if is_start or kind == "pending_span" else None


def _objects(value: Any) -> list[dict[str, Any]]:
    items = maybe_json(value)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _messages(value: Any) -> Any:
    return [item for item in _objects(value) if "role" in item or "call_id" in item] or None


def _requested_messages(value: Any) -> Any:
    return as_object(value).get("messages")


def _turns(value: Any) -> Any:
    return [item for item in _objects(value) if item.get("event.name") in events.ROLES] or None


def _choices(value: Any) -> Any:
    return [item for item in _objects(value) if item.get("event.name") == events.CHOICE] or None


def _responses_body(value: Any) -> Any:
    """It repeats the instructions, tools and parameters of its request."""
    body = as_object(value)
    return body if body.get("object") == "response" else None


def _output_options(value: Any) -> Any:
    given = as_object(value)
    if given.get("output_mode") == "native" and (output := as_object(given.get("output_object"))):
        return {"response_format": {"json_schema": output | {"schema": output.get("json_schema")}}}
    return {"tool_choice": "required"} if given.get("allow_text_output") is False else None


DIALECT = Dialect(
    rank=50,
    namespaces=["logfire.", "pydantic_ai.", "async", "duration", "model_", "response_id", "name"],
    skips={"logfire.span_type": _unfinished},
    sources={
        "messages": [
            Via("raw_input", _messages),
            Via("events", _turns),
            Via("input", _messages),
            Via("request_data", _requested_messages),
        ],
        "options": [
            Via("model_request_parameters", _output_options),
            Via("response", _responses_body),
            "request_data",
        ],
        "answers": [Via("events", _choices), Via("output", _messages)],
        "response": [Via("response_data", as_object), Via("response", _responses_body)],
        "cost": ["operation.cost"],
    },
)
