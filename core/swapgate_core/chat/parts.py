"""The parts of one message: text, media, tool calls and tool results."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.shape import Message, ToolCall, tool_call
from swapgate_core.chat.values import as_name, as_object, as_text, first, shallow

Part = dict[str, Any]

OPENAI_PARTS = frozenset({"text", "image_url", "input_audio", "file"})
"""A part of any other type had no equivalent in OpenAI chat, and is kept as it came."""

_TEXT = frozenset({"text", "input_text", "output_text", "refusal"})
_CALL = frozenset({"tool_call", "tool_use", "tool-call", "function_call"})
_RESULT = frozenset({"tool_call_response", "tool_result", "tool-result", "function_call_output"})
_MEDIA = frozenset(
    {"image_url", "image", "input_image", "file", "input_file", "document", "blob", "uri", "binary"}
)
_UNSPOKEN = frozenset({"reasoning", "thinking", "redacted_thinking", "reasoning_text"})
_KNOWN = OPENAI_PARTS | _TEXT | _CALL | _RESULT | _MEDIA | _UNSPOKEN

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
    "cachePoint": "reasoning",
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
    content, calls, results = [], [], []
    for item in parts:
        part = _typed(item) if isinstance(item, dict) else {"type": "text", "text": item}
        kind = part["type"]
        if kind in _TEXT:
            if (text := first(part, "text", "content", "refusal")) is not None:
                content.append({"type": "text", "text": as_text(text)})
        elif kind in _CALL:
            calls.append(to_call(part))
        elif kind in _RESULT:
            result, media = _result(part)
            results.append(result)
            content += media  # a `tool` message cannot hold images, so they follow it
        elif kind not in _UNSPOKEN:
            content.append((_media(part) if kind in _MEDIA else None) or shallow(part))
    return content, calls, results


def to_call(call: dict[str, Any]) -> ToolCall:
    function = as_object(call.get("function")) or call
    return tool_call(
        first(call, "call_id", "id", "toolCallId", "toolUseId"),
        first(function, "name", "toolName"),
        first(function, "arguments", "input", "args"),
    )


def _typed(part: Part) -> Part:
    if isinstance(part.get("type"), str):
        return part
    if part.get("text") is not None:
        return {"type": "reasoning" if part.get("thought") else "text", "text": part["text"]}
    for key, kind in _TYPE_OF_KEY.items():
        if isinstance(part.get(key), dict):
            return {**part[key], "type": kind}
    return {**part, "type": "unknown"}


def _result(part: Part) -> tuple[Message, list[Part]]:
    value = first(part, "response", "result", "output", "content")
    if part["type"] == "tool-result" and isinstance(value, dict) and "type" in value:
        value = value.get("value", value)
    media = []
    if isinstance(value, list):
        blocks = [_json_block(block) for block in value]
        if are_parts(blocks):
            content = sort_parts(shallow(blocks))[0]
            value = "".join(block["text"] for block in content if block["type"] == "text")
            media = [block for block in content if block["type"] != "text"]
    call_id = first(part, "tool_use_id", "call_id", "tool_call_id", "toolCallId", "toolUseId", "id")
    text = "" if value is None else as_text(value)
    return {"role": "tool", "content": text, "tool_call_id": as_name(call_id)}, media


def _json_block(block: Any) -> Any:
    """Bedrock wraps a structured tool result as `{"json": value}`."""
    is_wrapped = isinstance(block, dict) and block.keys() == {"json"}
    return {"text": as_text(block["json"])} if is_wrapped else block


def _media(part: Part) -> Part | None:
    """An image, sound or document in OpenAI's shape, if its bytes or address are there."""
    fields = dict(part)
    for key in ("source", "image_url", "image", "file"):
        if isinstance(part.get(key), dict):
            fields |= part[key]
    mime = as_name(first(fields, "mime_type", "media_type", "mediaType", "mimeType")) or ""
    places = ("url", "uri", "fileUri", "file_uri", "file_data", "data", "content", "image_url")
    place = first(fields, *places, "image")
    if not place or not isinstance(place, str):
        return None
    if fields.get("type") == "text":
        return {"type": "text", "text": place}
    if place.startswith("data:"):
        mime = place[5:100].partition(";")[0]
    elif "://" not in place[:16]:
        if not mime:
            return None
        place = f"data:{mime};base64,{place}"
    if mime.startswith("image") or "image" in part["type"] or part.get("modality") == "image":
        return {"type": "image_url", "image_url": {"url": place} | _texts(fields, "detail")}
    if not place.startswith("data:") or mime.startswith("video"):
        return None
    if mime.startswith("audio"):
        encoding = "mp3" if mime == "audio/mpeg" else mime.rpartition("/")[2]
        audio = {"data": place.partition(",")[2], "format": encoding}
        return {"type": "input_audio", "input_audio": audio}
    return {"type": "file", "file": {"file_data": place} | _texts(fields, "filename")}


def _texts(fields: Part, key: str) -> dict[str, str]:
    return {key: fields[key]} if isinstance(fields.get(key), str) else {}
