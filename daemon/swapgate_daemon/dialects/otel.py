"""GenAI spans: message blobs, and flattened `gen_ai.prompt.N` keys."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import msgspec

from swapgate_core.chat import text_of, to_messages, to_tools
from swapgate_core.event import NO_CONTENT, TraceEvent
from swapgate_daemon.batch import Batch, Origin
from swapgate_daemon.dialects.faults import UNREADABLE
from swapgate_daemon.otlp import wire
from swapgate_daemon.otlp.span import Attributes, Span

_PARAMS = ("temperature", "top_p", "max_tokens", "seed")


def read(request: dict[str, Any], origin: Origin, batch: Batch) -> None:
    read_spans(wire.spans_from_json(request), origin, batch)


def read_spans(spans: Iterable[Span], origin: Origin, batch: Batch) -> None:
    for span in spans:
        get = span.attributes.get
        if (get("gen_ai.operation.name") or get("llm.request.type")) != "chat":
            batch.skipped["not a model call"] += 1
            continue
        try:
            batch.events.append(_event(span))
        except UNREADABLE as error:
            batch.reject(origin, str(error), msgspec.json.encode(span).decode())


def _event(span: Span) -> TraceEvent:
    get = span.attributes.get
    messages = to_messages(_items(span.attributes, "gen_ai.input.messages", "gen_ai.prompt."))
    answers = to_messages(_items(span.attributes, "gen_ai.output.messages", "gen_ai.completion."))
    tools = _items(span.attributes, "gen_ai.tool.definitions", "llm.request.functions.")
    if system := get("gen_ai.system_instructions"):
        messages[:0] = to_messages([{"role": "system", "parts": msgspec.json.decode(system)}])
    params = {
        name: get(key) for name in _PARAMS if get(key := f"gen_ai.request.{name}") is not None
    }
    return TraceEvent(
        id=span.trace_id + span.span_id,
        ts=span.start_ns // 1000,
        source="otel",
        service=span.service,
        trace_id=span.trace_id,
        span_id=span.span_id,
        response_id=get("gen_ai.response.id"),
        model=get("gen_ai.request.model"),
        response_model=get("gen_ai.response.model"),
        provider=get("gen_ai.provider.name") or get("gen_ai.system"),
        status="error" if span.failed else "ok",
        error=span.status_message or get("error.type"),
        messages=messages or None,
        tools=to_tools(tools) or None,
        params=params or None,
        output=text_of(answers[0]) if answers else None,
        tool_calls=answers[0].get("tool_calls") if answers else None,
        finish_reason=(get("gen_ai.response.finish_reasons") or [None])[0],
        input_tokens=get("gen_ai.usage.input_tokens") or get("gen_ai.usage.prompt_tokens"),
        output_tokens=get("gen_ai.usage.output_tokens") or get("gen_ai.usage.completion_tokens"),
        latency_ms=(span.end_ns - span.start_ns) / 1e6,
        incomplete=None if messages else NO_CONTENT,
    )


def _items(attributes: Attributes, blob: str, prefix: str) -> list[dict[str, Any]]:
    """A list of objects that is either one JSON attribute or spread over `prefix.N.*` keys."""
    if blob in attributes:
        return msgspec.json.decode(attributes[blob], type=list[dict[str, Any]])
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, leaf = key.removeprefix(prefix).split(".")
            node = tree
            for step in path:
                node = node.setdefault(step, {})
            node[leaf] = msgspec.json.decode(value) if leaf == "parameters" else value
    items = _in_order(tree)
    for item in items:
        item["tool_calls"] = _in_order(item.get("tool_calls", {}))
    return [{key: value for key, value in item.items() if value} for item in items]


def _in_order(numbered: dict[str, Any]) -> list[dict[str, Any]]:
    return [numbered[index] for index in sorted(numbered, key=int)]
