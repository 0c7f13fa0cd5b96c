"""Logfire's instrumentation of model SDKs, and Pydantic AI."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.dialects.spans.dialect import Dialect, Via


def _options(value: Any) -> dict[str, Any] | None:
    given = as_object(value)
    if given.get("output_mode") == "native" and (output := as_object(given.get("output_object"))):
        return {
            "response_format": output | {"schema": output.get("json_schema"), "json_schema": None}
        }
    return {"tool_choice": "required"} if given.get("allow_text_output") is False else None


DIALECT = Dialect(
    rank=30,
    sources={
        "options": [Via("model_request_parameters", _options)],
        "request": ["request_data"],
        "response": [Via("response_data", as_object)],
        "cost": ["operation.cost"],
    },
)
