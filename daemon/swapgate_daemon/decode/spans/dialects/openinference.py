"""OpenInference, the conventions of Arize Phoenix."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans.dialect import Dialect, Via


def _messages(items: list[Any]) -> list[Any]:
    for item in (item for item in items if isinstance(item, dict)):
        if "contents" in item:
            parts = [_part(part) for part in _unwrapped(item.pop("contents"), "message_content")]
            item["content"] = parts or item.get("content")
        if "tool_calls" in item:
            item["tool_calls"] = _unwrapped(maybe_json(item["tool_calls"]), "tool_call")
        elif "function_call_name" in item:
            arguments = item.get("function_call_arguments_json")
            item["tool_calls"] = [{"name": item["function_call_name"], "arguments": arguments}]
    return items


def _unwrapped(entries: Any, key: str) -> list[Any]:
    """What each entry holds under `key`. One that lacks that level is taken as it is."""
    listed = entries if isinstance(entries, list) else [entries] if entries else []
    return [entry.get(key, entry) if isinstance(entry, dict) else entry for entry in listed]


def _part(part: Any) -> Any:
    if isinstance(part, dict) and "image" in part:
        return {"type": "image_url", "image_url": as_object(part["image"]).get("image")}
    return part


def _api_request(value: Any) -> Any:
    """Instrumented SDKs put the API's body here, and frameworks their own objects."""
    body = as_object(maybe_json(value))
    return body if "model" in body and body.keys() & {"messages", "input", "contents"} else None


def _api_response(value: Any) -> Any:
    body = maybe_json(value)
    if isinstance(body, list) and len(body) == 1:  # the OpenAI Agents SDK, after a stream
        body = body[0]
    body = as_object(body)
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
        "cached_tokens": ["llm.token_count.prompt_details.cache_read"],
        "reasoning_tokens": ["llm.token_count.completion_details.reasoning"],
        "cost": ["llm.cost.total"],
        "metadata": ["metadata"],
    },
    namespaces=[
        *("openinference.", "llm.", "input.", "output.", "tool.", "graph.", "agent."),
        *("annotations.", "evaluations.", "trace."),
    ],
    tags={"tag.tags": "tags", "llm.prompt_template.version": "prompt_version"},
)
