"""The Langfuse SDKs."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.decode.shapes import maybe_json, prompt_or_messages, text_or_answers
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_OBSERVATION = "langfuse.observation."


def _is_definition(item: Any) -> bool:
    """The LangChain callback appends each tool definition to the messages."""
    is_tool = isinstance(item, dict) and item.get("role") == "tool" and "tool_call_id" not in item
    return is_tool and isinstance(item.get("content"), dict)


def _messages(value: Any) -> Any:
    given = as_object(value)
    found = prompt_or_messages(given["input"] if {"input", "tools"} <= given.keys() else value)
    return [m for m in found if not _is_definition(m)] if isinstance(found, list) else found


def _tools(value: Any) -> Any:
    given = maybe_json(value)
    if isinstance(given, list):
        return [item["content"] for item in given if _is_definition(item)] or None
    return as_object(given).get("tools")


def _unquoted(value: Any) -> str:
    """Metadata values are JSON."""
    return str(value).strip('"')


def _total(value: Any) -> Any:
    return as_object(value).get("total")


DIALECT = Dialect(
    rank=40,
    operation_keys=[_OBSERVATION + "type"],
    calls=["generation"],
    sources={
        "model": [Via(_OBSERVATION + "metadata.ls_model_name", _unquoted)],
        "response_model": [_OBSERVATION + "model.name"],
        "provider": [Via(_OBSERVATION + "metadata.ls_provider", _unquoted)],
        "session_id": ["langfuse.session.id"],
        "user_id": ["langfuse.user.id"],
        "messages": [Via(_OBSERVATION + "input", _messages)],
        "tools": [Via(_OBSERVATION + "input", _tools)],
        "options": [_OBSERVATION + "model.parameters"],
        "answers": [Via(_OBSERVATION + "output", text_or_answers)],
        "usage": [_OBSERVATION + "usage_details"],
        "cost": [Via(_OBSERVATION + "cost_details", _total)],
        "prompt_name": [_OBSERVATION + "prompt.name"],
        "metadata": [_OBSERVATION + "metadata"],
    },
    namespaces=["langfuse."],
    tag_prefixes=[_OBSERVATION + "metadata.", "langfuse.trace.metadata."],
    tags={
        _OBSERVATION + "prompt.version": "prompt_version",
        "langfuse.environment": "environment",
        "langfuse.release": "release",
        "langfuse.version": "version",
        "langfuse.trace.tags": "tags",
    },
)
