"""The Langfuse SDKs."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.dialects.call import prompt_or_messages, text_or_answers
from swapgate_daemon.dialects.spans.dialect import Dialect, Via

_OBSERVATION = "langfuse.observation."


def _tools(value: Any) -> Any:
    """With tools, the input is an object of `messages` and `tools`."""
    return as_object(value).get("tools")


def _total(value: Any) -> Any:
    return as_object(value).get("total")


DIALECT = Dialect(
    rank=40,
    operation_keys=[_OBSERVATION + "type"],
    calls=["generation"],
    sources={
        "model": [_OBSERVATION + "model.name"],
        "session_id": ["langfuse.session.id"],
        "user_id": ["langfuse.user.id"],
        "messages": [Via(_OBSERVATION + "input", prompt_or_messages)],
        "tools": [Via(_OBSERVATION + "input", _tools)],
        "options": [_OBSERVATION + "model.parameters"],
        "answers": [Via(_OBSERVATION + "output", text_or_answers)],
        "usage": [_OBSERVATION + "usage_details"],
        "cost": [Via(_OBSERVATION + "cost_details", _total)],
    },
)
