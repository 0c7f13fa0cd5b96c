"""The one shape."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_name, as_text

Message = dict[str, Any]
"""`role` and `content` (text, None, or a list of parts), and `tool_calls` or `tool_call_id`."""

ToolCall = dict[str, Any]
"""`id`, `type` and `function`, which holds `name` and `arguments` as JSON text."""

Tool = dict[str, Any]
"""`type` and `function`, which holds `name`, `description` and `parameters`."""


def tool_call(call_id: Any, name: Any, arguments: Any) -> ToolCall:
    text = "{}" if arguments is None or arguments == "" else as_text(arguments)
    function = {"name": as_name(name) or "", "arguments": text}
    return {"id": as_name(call_id), "type": "function", "function": function}


def text_of(message: Message) -> str:
    """The text of a message, without its images and files."""
    content = message.get("content")
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
