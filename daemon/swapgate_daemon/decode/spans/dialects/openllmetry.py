"""OpenLLMetry's numbered `gen_ai.prompt.N` attributes, which many other emitters copy."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.parts import are_parts
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_PROPERTIES = "traceloop.association.properties."


def _messages(items: list[Any]) -> list[Any]:
    """Content that is a list of parts is written as JSON text."""
    for item in items:
        content = item.get("content") if type(item) is dict else None
        if type(content) is str and content[:2] == "[{" and are_parts(parts := maybe_json(content)):
            item["content"] = parts
    return items


def _prompts(items: list[Any]) -> list[Any]:
    """A text completion's prompt is `gen_ai.prompt.0.user`."""
    return _messages([item.get("user", item) if type(item) is dict else item for item in items])


DIALECT = Dialect(
    rank=20,
    operation_keys=["llm.request.type", "traceloop.span.kind"],
    calls=["chat", "completion", "response"],
    sources={
        "model": ["llm.request.model"],
        "session_id": [_PROPERTIES + "session_id", _PROPERTIES + "thread_id"],
        "user_id": [_PROPERTIES + "user_id", "llm.user", "gen_ai.user"],
        "messages": [Via("gen_ai.prompt.N", _prompts), Via("llm.prompts.N", _prompts)],
        "tools": ["llm.request.functions.N"],
        "answers": [Via("gen_ai.completion.N", _messages), Via("llm.completions.N", _messages)],
        "finish_reason": ["llm.response.finish_reason", "llm.response.stop_reason"],
        "input_tokens": ["llm.usage.prompt_tokens"],
        "output_tokens": ["llm.usage.completion_tokens"],
        "reasoning_tokens": ["llm.usage.reasoning_tokens"],
        "prompt_name": ["traceloop.prompt.key"],
    },
    param_prefixes=["llm.", "llm.request.", "llm.chat."],
    namespaces=["traceloop."],
    tag_prefixes=[_PROPERTIES],
    tags={"traceloop.prompt.version": "prompt_version", "traceloop.workflow.name": "workflow"},
)
