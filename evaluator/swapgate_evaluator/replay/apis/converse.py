"""Amazon Bedrock Converse."""

from __future__ import annotations

import importlib.util
import itertools
import mimetypes
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar
from urllib.parse import quote

from swapgate_core.chat import Message, Tool, as_text, text_of
from swapgate_core.chat.values import as_object
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.anthropic import thinking_and_effort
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


class Converse(Api):
    hosts: ClassVar[Mapping[str, Host]] = {
        "bedrock": Host(
            "https://bedrock-runtime.{region}.amazonaws.com", "AWS_BEARER_TOKEN_BEDROCK", "aws"
        )
    }
    params = frozenset(
        {"temperature", "top_p", "top_k", "stop", "tool_choice", "response_format"}
        | {"reasoning_effort", "thinking", "service_tier"}
    )

    @property
    def can_stream(self) -> bool:
        """Its streams are binary, and botocore reads them."""
        return importlib.util.find_spec("botocore") is not None

    def path(self, model: str, *, stream: bool) -> str:
        return f"/model/{quote(model, safe='')}/converse{'-stream' if stream else ''}"

    def rewrites(self, model: str) -> Iterable[str]:
        caches = "anthropic" in model or "nova" in model
        return (
            *(() if caches else ("cache_marks",)),
            *("tool_names", "call_ids", "undeclared_tools", "allowed_tools", "closed_schemas"),
            *("text_files", "blank_stops", "system_first", "user_first"),
        )

    def carries(self, name: str, value: Any, *, as_recorded: bool) -> bool:
        match name:
            case "response_format":
                schema = schema_of({name: value})
                return schema is not None and can_be_closed(schema)
            case "temperature":
                return bool(value <= 1)
            case "tool_choice":
                return bool(value != "none")
            case "thinking":
                return bool(value != {"type": "enabled"})
            case "service_tier":
                return value in ("priority", "default", "flex", "reserved")
        return name in self.params

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        given = request.params
        inference = without_none(
            maxTokens=cap,
            temperature=given.get("temperature"),
            topP=given.get("top_p"),
            stopSequences=stops_of(given) or None,
        )
        thinking, effort = thinking_and_effort(given)
        output = without_none(effort=effort, textFormat=_text_format(schema_of(given)))
        tools = [block for tool in request.tools for block in _cached(tool, _tool(tool))]
        choice = _tool_choice(given.get("tool_choice"))
        system, rest = split_system(request.messages)
        numbers = itertools.count(1)
        spoken = turns(rest, lambda message: _blocks(message, numbers))
        return without_none(
            messages=[{"role": role, "content": blocks} for role, blocks in spoken],
            system=[block for message in system for block in _blocks(message, numbers)] or None,
            inferenceConfig=inference or None,
            toolConfig=without_none(tools=tools, toolChoice=choice) if tools else None,
            outputConfig=output or None,
            serviceTier={"type": given["service_tier"]} if "service_tier" in given else None,
            additionalModelRequestFields=without_none(thinking=thinking, top_k=given.get("top_k"))
            or None,
        )

    def read(self, reply: Json) -> Completion:
        content = reply["output"]["message"]["content"]
        return Completion(
            answer_in(reply, reply["stopReason"]),
            _usage(reply["usage"]) if reply.get("usage") else None,
            reasoned=any("reasoningContent" in block for block in content),
        )

    def delta(self, event: Json) -> Delta:
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        answer = delta.get("text") or delta.get("toolUse", {}).get("input", "")
        return Delta(answer, delta.get("reasoningContent", {}).get("text", ""))

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        calls: dict[int, Json] = {}
        deltas: dict[int, list[Delta]] = {}
        for event in events:
            match event:
                case {"contentBlockStart": {"contentBlockIndex": at, "start": {"toolUse": call}}}:
                    calls[at], deltas[at] = call, []
                case {"contentBlockDelta": {"contentBlockIndex": at}}:
                    deltas.setdefault(at, []).append(self.delta(event))
                case {"messageStop": fields} | {"metadata": fields}:
                    reply |= fields
        content: list[Json] = []
        for at, pieces in deltas.items():
            text = "".join(piece.answer for piece in pieces)
            if at in calls:
                content.append({"toolUse": calls[at] | {"input": text}})
            else:
                content.append({"text": text} if text else {"reasoningContent": {}})
        return reply | {"output": {"message": {"role": "assistant", "content": content}}}


def _usage(usage: Json) -> Usage:
    read = int(usage.get("cacheReadInputTokens") or 0)
    written = int(usage.get("cacheWriteInputTokens") or 0)
    for_an_hour = sum(d["inputTokens"] for d in usage.get("cacheDetails") or () if d["ttl"] == "1h")
    asked = int(usage["inputTokens"]) + read + written
    details = counted(cache_write_1h_tokens=for_an_hour)
    return Usage(asked, int(usage["outputTokens"]), read, written, details)


def _blocks(message: Message, numbers: Iterator[int]) -> list[Json]:
    blocks: list[Json] = []
    if message["role"] == "tool":
        content = [{"text": text if (text := text_of(message)).strip() else "(empty)"}]
        blocks.append({"toolResult": {"toolUseId": message["tool_call_id"], "content": content}})
    else:
        for part in parts_of(message):
            blocks += _cached(part, _block(part, numbers))
    for call in message.get("tool_calls") or ():
        name, arguments = call["function"]["name"], as_object(call["function"]["arguments"])
        use = {"toolUseId": call["id"], "name": name, "input": arguments}
        blocks += _cached(call, {"toolUse": use})
    return _cached(message, *blocks)


def _cached(item: Json, *blocks: Json) -> list[Json]:
    """A cache mark is a block of its own, after what it marks."""
    if not (mark := item.get("cache_control")):
        return list(blocks)
    return [*blocks, {"cachePoint": without_none(type="default", ttl=mark.get("ttl"))}]


def _block(part: Json, numbers: Iterator[int]) -> Json:
    if part["type"] == "text":
        return {"text": part["text"]}
    media = require_media(part)
    if media.url and not media.url.startswith("s3://"):
        raise ValueError("it links to media, and this API does not fetch links")
    source = {"s3Location": {"uri": media.url}} if media.url else {"bytes": media.data}
    if media.kind != "document":
        return {media.kind: {"format": media.subtype.replace("jpg", "jpeg"), "source": source}}
    extension = (mimetypes.guess_extension(media.mime_type) or ".txt")[1:]
    # Names must differ, and may hold few characters.
    return {
        "document": {"format": extension, "name": f"document-{next(numbers)}", "source": source}
    }


def _tool(tool: Tool) -> Json:
    function = tool["function"]
    spec = without_none(
        name=function["name"],
        description=function.get("description") or None,
        inputSchema={"json": {"type": "object"} | (function.get("parameters") or {})},
        strict=function.get("strict") or None,
    )
    return {"toolSpec": spec}


def _tool_choice(choice: Any) -> Json | None:
    if isinstance(choice, dict):
        return {"tool": {"name": choice["function"]["name"]}}
    return {"any": {}} if choice == "required" else None  # some models refuse an explicit "auto"


def _text_format(schema: Json | None) -> Json | None:
    if schema is None:
        return None
    described = {"name": "response", "schema": as_text(schema)}
    return {"type": "json_schema", "structure": {"jsonSchema": described}}


API = Converse()
