"""Anthropic Messages."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from swapgate_core.chat import Message, Tool, text_of
from swapgate_core.chat.values import as_object
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.base import (
    Api,
    Completion,
    Host,
    Json,
    answer_in,
    without_none,
)
from swapgate_evaluator.replay.prices import Usage

_VERSION = "2026-10-21"  # has no temperature, top_p or top_k
_SYSTEM_ROLES = ("system", "developer")
_LEAST_EFFORT = {"none": "low", "minimal": "low"}


class Anthropic(Api):
    path = "/messages"
    hosts: ClassVar[Mapping[str, Host]] = {
        "anthropic": Host("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY")
    }
    needs_cap = True
    params = frozenset(
        {"stop", "tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort"}
    )

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})

    def carries(self, name: str, value: object) -> bool:
        if name == "response_format":  # there is no JSON mode without a schema
            return "json_schema" in as_object(value)
        return super().carries(name, value)

    def body(self, model: str, request: Request, cap: int | None) -> Json:
        given = request.params
        stop, effort = given.get("stop"), given.get("reasoning_effort", "")
        schema = given.get("response_format", {}).get("json_schema", {}).get("schema")
        output = without_none(
            effort=_LEAST_EFFORT.get(effort, effort) or None,
            format={"type": "json_schema", "schema": schema} if schema else None,
        )
        system = [text_of(m) for m in request.messages if m["role"] in _SYSTEM_ROLES]
        return without_none(
            model=model,
            max_tokens=cap,
            system="\n\n".join(system) or None,
            messages=_turns(request.messages),
            tools=list(map(_tool, request.tools)) or None,
            tool_choice=_tool_choice(given),
            stop_sequences=[stop] if isinstance(stop, str) else stop,
            output_config=output or None,
        )

    def read(self, reply: Json) -> Completion:
        answer = answer_in(reply | {"content": list(reply["content"])})
        if not (usage := reply.get("usage")):
            return Completion(answer, None)
        read = int(usage.get("cache_read_input_tokens") or 0)
        written = int(usage.get("cache_creation_input_tokens") or 0)
        asked = int(usage["input_tokens"]) + read + written
        return Completion(answer, Usage(asked, int(usage["output_tokens"]), read, written))


def _turns(messages: list[Message]) -> list[Json]:
    """Tool results are the user's, and one speaker's neighbouring messages make one turn."""
    turns: list[Json] = []
    for message in messages:
        if message["role"] in _SYSTEM_ROLES or not (blocks := _blocks(message)):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[Json]:
    if message["role"] == "tool":
        call_id = message["tool_call_id"]
        return [{"type": "tool_result", "tool_use_id": call_id, "content": text_of(message)}]
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    blocks = [_block(part) for part in parts if part.get("text", "media").strip()]
    for call in message.get("tool_calls") or ():
        name, arguments = call["function"]["name"], as_object(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return blocks


def _block(part: Json) -> Json:
    match part["type"]:
        case "text":
            return {"type": "text", "text": part["text"]}
        case "image_url":
            return {"type": "image", "source": _source(part["image_url"]["url"])}
        case "file":
            return {"type": "document", "source": _source(part["file"]["file_data"])}
    raise ValueError(f"it has a part of type {part['type']}")


def _source(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "url", "url": url}
    head, _, data = url.removeprefix("data:").partition(",")
    return {"type": "base64", "media_type": head.partition(";")[0], "data": data}


def _tool(tool: Tool) -> Json:
    function = tool["function"]
    return without_none(
        name=function["name"],
        description=function.get("description"),
        input_schema={"type": "object"} | (function.get("parameters") or {}),
        strict=function.get("strict"),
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
