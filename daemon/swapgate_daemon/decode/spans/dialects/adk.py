"""Google's GenAI instrumentation, and its ADK, whose `call_llm` span holds both API bodies."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object, first
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_ADK = "gcp.vertex.agent."


def _body(value: Any) -> Any:
    """It is `{}` when content capture is off."""
    return as_object(value) or None


def _error(value: Any) -> Any:
    """A blocked answer has an `error_code` too, but that one is a finish reason."""
    body = as_object(value)
    return None if body.get("finish_reason") else first(body, "error_message", "error_code")


DIALECT = Dialect(
    rank=30,
    namespaces=["gcp."],
    param_prefixes=["gcp.gen_ai.operation.config."],
    sources={
        "session_id": [_ADK + "session_id"],
        "request": [Via(_ADK + "llm_request", _body)],
        "response": [Via(_ADK + "llm_response", _body)],
        "error": [Via(_ADK + "llm_response", _error)],
    },
)
