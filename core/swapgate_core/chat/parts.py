"""The parts of one message: text, media, tool calls and tool results."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.media import MEDIA_TYPES, Part, to_media
from swapgate_core.chat.shape import (
    Message,
    ToolCall,
    cache_control_of,
    keep_cache_control,
    tool_call,
)
from swapgate_core.chat.values import as_name, as_object, as_text, first, shallow

OPENAI_PARTS = frozenset({"text", "image_url", "input_audio", "file"})
"""A part of any other type had no equivalent in OpenAI chat, and is kept as it came."""

_TEXT = frozenset({"text", "input_text", "output_text", "refusal"})
_CALL = frozenset({"tool_call", "tool_use", "tool-call", "function_call"})
_RESULT = frozenset({"tool_call_response", "tool_result", "tool-result", "function_call_output"})
_UNSPOKEN = frozenset({"reasoning", "thinking", "redacted_thinking", "reasoning_text"})
_KNOWN = OPENAI_PARTS | _TEXT | _CALL | _RESULT | MEDIA_TYPES | _UNSPOKEN | {"cachePoint"}
_MEDIA_SIGNS = ('"image', ";base64,", "application/pdf")

# Gemini and Bedrock parts have no `type`: their one key says what they are.
_TYPE_OF_KEY = {
    "toolUse": "tool_call",
    "functionCall": "tool_call",
    "function_call": "tool_call",
    "toolResult": "tool_result",
    "functionResponse": "tool_result",
    "function_response": "tool_result",
    "inlineData": "blob",
    "inline_data": "blob",
    "fileData": "uri",
    "file_data": "uri",
    "reasoningContent": "reasoning",
    "cachePoint": "cachePoint",
    "image": "image",
    "document": "document",
}


def are_parts(value: Any) -> bool:
    """Whether a value is a list of parts, and not some data that happens to be a list."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(part, dict) and _typed(part)["type"] in _KNOWN for part in value)
    )


def sort_parts(parts: list[Any]) -> tuple[list[Part], list[ToolCall], list[Message]]:
    """Split parts into content, tool calls and `tool` messages. Reasoning is left out."""
    content: list[Part] = []
    calls: list[ToolCall] = []
    results: list[Message] = []
    last: dict[str, Any] = {}
    for item in parts:
        part = _typed(item) if isinstance(item, dict) else {"type": "text", "text": item}
        kind = part["type"]
        if kind in _TEXT:
            if (text := first(part, "text", "content", "refusal")) is None:
                continue
            content.append(last := {"type": "text", "text": as_text(text)})
        elif kind in _CALL:
            calls.append(last := to_call(part))
        elif kind in _RESULT:
            last, media = to_result(part)
            results.append(last)
            content += media  # a `tool` message cannot hold images, so they follow it
        elif kind == "cachePoint":
            last["cache_control"] = cache_control_of(item)
        elif kind in _UNSPOKEN:
            continue
        else:
            content.append(last := (kind in MEDIA_TYPES and to_media(part)) or shallow(part))
        keep_cache_control(part, last)
    return content, calls, results


def to_call(call: dict[str, Any]) -> ToolCall:
    function = as_object(call.get("function")) or call
    made = tool_call(
        first(call, "call_id", "id", "toolCallId", "toolUseId"),
        first(function, "name", "toolName"),
        first(function, "arguments", "input", "args"),
    )
    return keep_cache_control(call, made)


def _typed(part: Part) -> Part:
    if isinstance(kind := part.get("type"), str):
        # Strands gives a Bedrock block its key as a type, and moves its fields to `content`.
        is_moved = kind in _TYPE_OF_KEY and isinstance(part.get("content"), dict)
        return {**part["content"], "type": _TYPE_OF_KEY[kind]} if is_moved else part
    if guarded := as_object(part.get("guardContent")):
        part = as_object(guarded.get("text")) or guarded
    if part.get("text") is not None:
        return {"type": "reasoning" if part.get("thought") else "text", "text": part["text"]}
    for key, kind in _TYPE_OF_KEY.items():
        if isinstance(part.get(key), dict):
            return {**part[key], "type": kind}
    return {**part, "type": "unknown"}


def to_result(part: Part) -> tuple[Message, list[Part]]:
    """A tool's result as a `tool` message, and the images and files that were in it."""
    value = first(part, "response", "result", "output", "content")
    if part.get("type") == "tool-result" and isinstance(value, dict) and "type" in value:
        value = value.get("value", value)
    call_id = first(part, "tool_use_id", "call_id", "tool_call_id", "toolCallId", "toolUseId", "id")
    message = {"role": "tool", "content": "", "tool_call_id": as_name(call_id)}
    blocks = list(map(_json_block, value)) if isinstance(value, list) else None
    if not (blocks and are_parts(blocks)):
        message["content"] = text = "" if value is None else as_text(value)
        if not (blocks := _serialised_media(text)):
            return keep_cache_control(part, message), []
    content = sort_parts(shallow(blocks))[0]
    message["content"] = "".join(block["text"] for block in content if block["type"] == "text")
    for marked in (*content, part):
        keep_cache_control(marked, message)
    return message, [block for block in content if block["type"] != "text"]


def _serialised_media(text: str) -> list[Part] | None:
    """The parts in a result with an image, which instrumentation wrote down as JSON text."""
    if not (text.startswith(("[", "{")) and any(sign in text for sign in _MEDIA_SIGNS)):
        return None
    value = as_object(f'{{"value": {text}}}').get("value")
    if isinstance(value, dict):  # an MCP result, or one part
        value = value.get("content", [value]) if "type" not in value else [value]
    if not are_parts(value):
        return None
    typed = list(map(_typed, value or ()))
    media = (to_media(part) for part in typed if part["type"] in MEDIA_TYPES)
    return typed if any(found and ";base64," in str(found)[:200] for found in media) else None


def _json_block(block: Any) -> Any:
    """Bedrock wraps a structured tool result as `{"json": value}`."""
    is_wrapped = isinstance(block, dict) and block.keys() == {"json"}
    return {"text": as_text(block["json"])} if is_wrapped else block
