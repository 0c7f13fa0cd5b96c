"""Anthropic Messages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from swapgate_core.chat import Message, Tool, text_of
from swapgate_core.chat.values import as_object
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.base import (
    Api,
    Completion,
    Delta,
    Host,
    Json,
    answer_in,
    counted,
    parts_of,
    turns,
    without_none,
)
from swapgate_evaluator.replay.media import require_media
from swapgate_evaluator.replay.prices import Usage
from swapgate_evaluator.replay.rewrites.messages import split_system, stops_of
from swapgate_evaluator.replay.rewrites.schemas import can_be_closed, schema_of

VERSION = "2026-10-21"  # has no temperature, top_p or top_k
_SAME_NAME = ("cache_control", "speed", "inference_geo", "context_management", "service_tier")


class Anthropic(Api):
    hosts: ClassVar[Mapping[str, Host]] = {
        "anthropic": Host("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    }
    needs_cap = True
    params = frozenset(
        {*_SAME_NAME, "stop", "tool_choice", "parallel_tool_calls", "response_format"}
        | {"reasoning_effort", "thinking"}
    )

    def path(self, model: str, *, stream: bool) -> str:
        return "/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": VERSION} | ({"x-api-key": key} if key else {})

    def rewrites(self, model: str) -> Iterable[str]:
        return (
            *("tool_names", "call_ids", "allowed_tools", "closed_schemas"),
            *("text_files", "blank_stops", "system_first", "user_first"),
        )

    def carries(self, name: str, value: Any, *, as_recorded: bool) -> bool:
        match name:
            case "response_format":  # there is no JSON mode without a schema
                schema = schema_of({name: value})
                return schema is not None and can_be_closed(schema)
            case "thinking":  # DeepSeek's parameter of this name has no budget
                return bool(value != {"type": "enabled"})
            case "context_management":  # and that of Responses is a list
                return isinstance(value, dict)
            case "service_tier":
                return value in ("auto", "standard_only")
        return name in self.params

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        given = request.params
        schema = schema_of(given)
        thinking, effort = thinking_and_effort(given)
        output = without_none(
            effort=effort, format={"type": "json_schema", "schema": schema} if schema else None
        )
        system, rest = split_system(request.messages)
        messages: list[Json] = [
            {"role": role, "content": blocks} for role, blocks in turns(rest, _blocks)
        ]
        match messages[-1:]:
            case [{"role": "assistant", "content": [*_, {"text": str(text)} as prefill]}]:
                prefill["text"] = text.rstrip()  # it may not end in white space
        return without_none(
            model=model,
            max_tokens=cap,
            stream=stream or None,
            system=_system([block for message in system for block in _blocks(message)]),
            messages=messages,
            tools=list(map(_tool, request.tools)) or None,
            tool_choice=_tool_choice(given),
            stop_sequences=stops_of(given) or None,
            thinking=thinking,
            output_config=output or None,
            **{name: given.get(name) for name in _SAME_NAME},
        )

    def read(self, reply: Json) -> Completion:
        content = list(reply["content"])
        return Completion(
            answer_in(reply | {"content": content}),
            _usage(reply["usage"]) if reply.get("usage") else None,
            reply.get("model"),
            any("thinking" in block["type"] for block in content),
        )

    def delta(self, event: Json) -> Delta:
        delta = event.get("delta") or {}
        return Delta(
            delta.get("text") or delta.get("partial_json") or "", delta.get("thinking", "")
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, tuple[Json, list[str]]] = {}
        for event in events:
            match event["type"]:
                case "message_start":
                    reply = event["message"]
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"], []
                case "content_block_delta":
                    blocks[event["index"]][1].append(self.delta(event).answer)
                case "message_delta":
                    usage = (reply.get("usage") or {}) | without_none(**event.get("usage") or {})
                    reply |= event["delta"] | {"usage": usage}
        if not reply["stop_reason"]:
            raise ValueError("the stream has no end")
        for block, pieces in blocks.values():
            if block["type"] == "text":
                block["text"] += "".join(pieces)
            elif any(pieces):
                block["input"] = "".join(pieces)
        return reply | {"content": [block for block, _ in blocks.values()]}


def thinking_and_effort(given: Json) -> tuple[Json | None, str | None]:
    """Claude's least effort is "low". For none, its thinking is turned off."""
    thinking, effort = given.get("thinking"), given.get("reasoning_effort")
    if effort == "none":
        return thinking or {"type": "disabled"}, None
    return thinking, "low" if effort == "minimal" else effort


def _usage(usage: Json) -> Usage:
    read = int(usage.get("cache_read_input_tokens") or 0)
    written = int(usage.get("cache_creation_input_tokens") or 0)
    details = counted(
        cache_write_1h_tokens=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens"),
        output_reasoning_tokens=(usage.get("output_tokens_details") or {}).get("thinking_tokens"),
    )
    asked = int(usage["input_tokens"]) + read + written
    return Usage(asked, int(usage["output_tokens"]), read, written, details)


def _system(blocks: list[Json]) -> str | list[Json] | None:
    if any("cache_control" in block for block in blocks):
        return blocks
    return "\n\n".join(block["text"] for block in blocks) or None


def _blocks(message: Message) -> list[Json]:
    if message["role"] == "tool":
        call_id = message["tool_call_id"]
        blocks = [{"type": "tool_result", "tool_use_id": call_id, "content": text_of(message)}]
    else:
        blocks = [_block(part) | _cache_mark(part) for part in parts_of(message)]
    for call in message.get("tool_calls") or ():
        name, arguments = call["function"]["name"], as_object(call["function"]["arguments"])
        block = {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}
        blocks.append(block | _cache_mark(call))
    if blocks:
        blocks[-1] |= _cache_mark(message)
    return blocks


def _cache_mark(item: Json) -> Json:
    return without_none(cache_control=item.get("cache_control"))


def _block(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "text", "text": part["text"]}
    media = require_media(part)
    if media.kind not in ("image", "document"):
        raise ValueError(f"it has a part of type {part['type']}")
    inline = {"type": "base64", "media_type": media.mime_type, "data": media.data}
    return {
        "type": media.kind,
        "source": {"type": "url", "url": media.url} if media.url else inline,
    }


def _tool(tool: Tool) -> Json:
    function = tool["function"]
    return _cache_mark(tool) | without_none(
        name=function["name"],
        description=function.get("description"),
        input_schema={"type": "object"} | (function.get("parameters") or {}),
        strict=function.get("strict") or None,
    )


def _tool_choice(given: Json) -> Json | None:
    wanted, serial = given.get("tool_choice"), given.get("parallel_tool_calls") is False
    choice: Json
    if isinstance(wanted, dict):
        choice = {"type": "tool", "name": wanted["function"]["name"]}
    elif wanted or serial:
        choice = {"type": "any" if wanted == "required" else wanted or "auto"}
    else:
        return None
    return choice | {"disable_parallel_tool_use": True} if serial and wanted != "none" else choice


API = Anthropic()
