"""Turning other shapes into the one shape."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.shape import Message, Tool, ToolCall, as_text, tool_call


def to_messages(items: list[dict[str, Any]]) -> list[Message]:
    """Read OpenAI chat messages, or the `role` and `parts` messages of the GenAI conventions."""
    messages: list[Message] = []
    for item in items:
        if "parts" in item:
            messages += _from_parts(item["role"], item["parts"])
        else:
            messages.append(_from_chat(item))
    return messages


def to_tools(items: list[dict[str, Any]]) -> list[Tool]:
    functions = (item.get("function", item) for item in items)
    return [
        {"type": "function", "function": {k: v for k, v in function.items() if k != "type"}}
        for function in functions
    ]


def _from_chat(item: dict[str, Any]) -> Message:
    message = {"role": item["role"], "content": item.get("content")}
    if calls := item.get("tool_calls"):
        message["tool_calls"] = [
            _call(call.get("id"), call.get("function", call)) for call in calls
        ]
    if call_id := item.get("tool_call_id"):
        message["tool_call_id"] = call_id
    return message


def _call(call_id: str | None, function: dict[str, Any]) -> ToolCall:
    return tool_call(call_id, function.get("name"), function.get("arguments"))


def _from_parts(role: str, parts: list[dict[str, Any]]) -> list[Message]:
    texts, calls, messages = [], [], []
    for part in parts:
        match part["type"]:
            case "text":
                texts.append(part["content"])
            case "tool_call":
                calls.append(_call(part.get("id"), part))
            case "tool_call_response":
                result = as_text(part.get("response"))
                messages.append({"role": "tool", "content": result, "tool_call_id": part.get("id")})
    if calls:
        messages.append({"role": role, "content": "".join(texts) or None, "tool_calls": calls})
    elif texts or not messages:
        messages.append({"role": role, "content": "".join(texts)})
    return messages
