"""The GenAI conventions' named events, which travel on a span or as log records."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.parts import are_parts
from swapgate_core.chat.values import as_integer, as_object, as_text, first
from swapgate_daemon.decode.otlp.records import Attributes
from swapgate_daemon.decode.shapes import maybe_json

CHOICE = "gen_ai.choice"
ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
WITH_ATTRIBUTES = frozenset(
    {
        "gen_ai.client.inference.operation.details",
        "gen_ai.content.prompt",
        "gen_ai.content.completion",
    }
)
"""Events that carry attributes which could as well have been the span's own."""


def content_of(name: str, body: Any, attributes: Attributes) -> dict[str, Any] | None:
    """The message or first choice in an event. None if content was not captured."""
    if body is None or body == "":  # span events have no body
        body = first(attributes, "gen_ai.event.content", "body") or _decoded(attributes)
    fields = maybe_json(body)
    if not (isinstance(fields, dict) and (fields is body or fields.keys() & _FIELDS)):
        fields = {"content": body}
    if name != CHOICE:
        return {"role": ROLES[name], **fields} if _has_content(fields) else None
    message = fields.get("message", fields)
    if not isinstance(message, dict):
        message = {"content": message}
    message = {"tool_calls": fields.get("tool_calls"), **message, "role": "assistant"}
    if as_integer(fields.get("index")) or not _has_content(message):
        return None
    return message | {"finish_reason": fields.get("finish_reason")}


def moved_messages(side: Any) -> list[Any]:
    """The messages in half of an AgentCore record. Their content is an event's attributes."""
    messages = as_object(side).get("messages")
    found = []
    for message in map(as_object, messages if isinstance(messages, list) else []):
        content = message.get("content")
        fields = _decoded(content if isinstance(content, dict) else {"content": content})
        said = fields.pop("message", None)
        if said is not None:
            fields |= said if isinstance(said, dict) else {"content": said}
        found.append(fields | {"role": message.get("role")})
    return found


_FIELDS = frozenset({"content", "message", "tool_calls", "parts"})


def _decoded(attributes: Attributes) -> Attributes:
    """Attributes cannot nest, so a message is flattened, and its lists are JSON text."""
    fields = {key.removeprefix("message."): value for key, value in attributes.items()}
    for key in _FIELDS & fields.keys():
        value = maybe_json(fields[key])
        is_message = key == "message" and isinstance(value, dict) and value.keys() & _FIELDS
        if key == "tool_calls" or is_message or are_parts(value):
            fields[key] = value
    return fields


def _has_content(message: dict[str, Any]) -> bool:
    """With capture off, tool calls are still sent, but without their arguments."""
    if message.get("content") is not None or message.get("parts"):
        return True
    calls = message.get("tool_calls")
    return isinstance(calls, list) and any("arguments" in as_text(as_object(c)) for c in calls)
