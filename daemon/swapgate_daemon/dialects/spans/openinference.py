"""OpenInference, the conventions of Arize Phoenix."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.dialects.call import maybe_json
from swapgate_daemon.dialects.spans.dialect import Dialect, Via


def _messages(items: list[Any]) -> list[Any]:
    for item in items:
        if "contents" in item:
            parts = [_part(entry["message_content"]) for entry in item.pop("contents")]
            item["content"] = parts or item.get("content")
        if "tool_calls" in item:
            item["tool_calls"] = [entry["tool_call"] for entry in item["tool_calls"]]
        elif "function_call_name" in item:
            arguments = item.get("function_call_arguments_json")
            item["tool_calls"] = [{"name": item["function_call_name"], "arguments": arguments}]
    return items


def _part(part: dict[str, Any]) -> dict[str, Any]:
    if "image" in part:
        return {"type": "image_url", "image_url": part["image"].get("image")}
    return part


def _api_request(value: Any) -> Any:
    """Instrumented SDKs put the API's body here, and frameworks their own objects."""
    body = as_object(maybe_json(value))
    return body if "model" in body and body.keys() & {"messages", "input", "contents"} else None


def _api_response(value: Any) -> Any:
    body = as_object(maybe_json(value))
    is_known = body.keys() & {"choices", "candidates", "stop_reason", "output"}
    return body if is_known and body.keys() & {"model", "model_version"} else None


DIALECT = Dialect(
    rank=15,
    operation_keys=["openinference.span.kind"],
    calls=["llm"],
    sources={
        "model": ["llm.request.model_name"],
        "response_model": ["llm.response.model_name", "llm.model_name"],
        "provider": ["llm.provider", "llm.system"],
        "messages": [Via("llm.input_messages.N.message", _messages), "llm.prompts.N.prompt"],
        "tools": ["llm.tools.N.tool.json_schema"],
        "options": ["llm.invocation_parameters"],
        "request": [Via("input.value", _api_request)],
        "answers": [Via("llm.output_messages.N.message", _messages), "llm.choices.N.completion"],
        "response": [Via("output.value", _api_response)],
        "finish_reason": ["llm.finish_reason"],
        "input_tokens": ["llm.token_count.prompt"],
        "output_tokens": ["llm.token_count.completion"],
        "cost": ["llm.cost.total"],
    },
)
