"""The one shape."""

from __future__ import annotations

from typing import Any

import msgspec

Message = dict[str, Any]
"""`role` and `content` (text, None, or a list of parts), and `tool_calls` or `tool_call_id`."""

ToolCall = dict[str, Any]
"""`id`, `type` and `function`, which holds `name` and `arguments` as JSON text."""

Tool = dict[str, Any]
"""`type` and `function`, which holds `name`, `description` and `parameters`."""


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def tool_call(call_id: str | None, name: str | None, arguments: Any) -> ToolCall:
    function = {"name": name, "arguments": "{}" if arguments is None else as_text(arguments)}
    return {"id": call_id, "type": "function", "function": function}


def text_of(message: Message) -> str:
    """The text of a message, without its images and files."""
    content = message.get("content")
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
