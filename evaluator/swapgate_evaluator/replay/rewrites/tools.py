"""Rewrites of tools, and of the calls to them earlier in a conversation."""

from __future__ import annotations

import copy
import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from swapgate_core.chat import Message, ToolCall, text_of
from swapgate_core.chat.messages import pair_calls
from swapgate_evaluator.case import Request

Messages = list[Message]

# What OpenAI, Anthropic, Gemini and Bedrock all accept.
_is_valid_name = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII).fullmatch
_is_valid_id = re.compile(r"[\w-]{1,40}", re.ASCII).fullmatch


def with_call_ids(messages: Messages) -> Messages:
    """Give ids to tool calls that were recorded without."""
    if any(not call.get("id") for m in messages for call in m.get("tool_calls") or ()):
        messages = copy.deepcopy(messages)
        pair_calls(messages)
    return messages


def valid_names(request: Request) -> dict[str, str]:
    """A new name for each tool whose own some API refuses."""
    calls = (call for m in request.messages for call in m.get("tool_calls") or ())
    taken = {each["function"]["name"] for each in (*request.tools, *calls)}
    renamed = {}
    for name in sorted(name for name in taken if not _is_valid_name(name)):
        new = re.sub(r"[^A-Za-z0-9_-]|^(?=[\d-])", "_", name)
        if new in taken or not _is_valid_name(new):
            new = f"{new[:54]}_{_hashed(name)}"
        renamed[name] = new
        taken.add(new)
    return renamed


def renamed(item: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    """A tool, a call to it or the choice of it, under its name in `names`."""
    function = item["function"]
    return item | {"function": function | {"name": names.get(function["name"], function["name"])}}


def with_valid_names(request: Request) -> Request:
    if not (names := valid_names(request)):
        return request
    params = dict(request.params)
    match choice := params.get("tool_choice", {}):
        case {"function": _}:
            params["tool_choice"] = renamed(choice, names)
        case {"allowed_tools": allowed}:
            tools = [renamed(tool, names) for tool in allowed["tools"]]
            params["tool_choice"] = choice | {"allowed_tools": allowed | {"tools": tools}}
    messages = _each_call(request.messages, lambda call: renamed(call, names))
    return Request(messages, [renamed(tool, names) for tool in request.tools], params)


def with_valid_ids(messages: Messages) -> Messages:
    return _with_ids(messages, _is_valid_id)


def with_short_ids(messages: Messages) -> Messages:
    return _with_ids(messages, re.compile(r"[A-Za-z0-9]{9}").fullmatch)


def with_thought_signatures(messages: Messages) -> Messages:
    extra = {"google": {"thought_signature": FOREIGN_SIGNATURE}}
    return _each_call(messages, lambda call: call | {"extra_content": extra})


FOREIGN_SIGNATURE = "skip_thought_signature_validator"
"""Gemini's marker for a tool call that it did not make itself."""


def with_reasoning_content(messages: Messages) -> Messages:
    return [{"reasoning_content": " "} | m if m.get("tool_calls") else m for m in messages]


def without_thinking_after_calls(request: Request) -> Request:
    said = [m for m in request.messages if m["role"] == "assistant"]
    if not (said and said[-1].get("tool_calls") and "thinking" in request.params):
        return request
    return replace(request, params=request.params | {"thinking": {"type": "disabled"}})


def only_allowed_tools(request: Request) -> Request:
    match request.params.get("tool_choice"):
        case {"allowed_tools": {"mode": mode, "tools": allowed}}:
            names = [tool["function"]["name"] for tool in allowed]
            tools = [tool for tool in request.tools if tool["function"]["name"] in names]
            return Request(request.messages, tools, request.params | {"tool_choice": mode})
    return request


def undeclared_calls_as_text(request: Request) -> Request:
    def as_text(message: Message) -> Message:
        if message["role"] == "tool":
            return {"role": "user", "content": f"Tool result: {text_of(message)}"}
        calls = [call["function"] for call in message.get("tool_calls") or ()]
        lines = [text_of(message), *(f"Tool call: {c['name']}({c['arguments']})" for c in calls)]
        return {"role": "assistant", "content": "\n".join(lines).strip()} if calls else message

    if request.tools:
        return request
    return replace(request, messages=list(map(as_text, request.messages)))


def _with_ids(messages: Messages, is_valid: Callable[[str], object]) -> Messages:
    """Some senders number the calls of each turn from zero, so an id can also be repeated."""
    used: set[str] = set()
    due: dict[str, list[str]] = {}

    def with_id(call: ToolCall) -> ToolCall:
        old = new = str(call["id"])
        if old in used or not is_valid(old):
            new = _hashed(f"{old}/{len(used)}")
        used.add(new)
        due.setdefault(old, []).append(new)
        return call | {"id": new}

    result = []
    for message in messages:
        if message.get("tool_calls"):
            due.clear()
            result += _each_call([message], with_id)
        elif ids := due.get(message.get("tool_call_id", "")):
            result.append(message | {"tool_call_id": ids.pop(0)})
        else:
            result.append(message)
    return result


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:9]


def _each_call(messages: Messages, change: Callable[[ToolCall], ToolCall]) -> Messages:
    return [
        m | {"tool_calls": list(map(change, m["tool_calls"]))} if m.get("tool_calls") else m
        for m in messages
    ]
