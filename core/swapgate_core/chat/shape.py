"""The one shape."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_name, as_object, as_text, shallow

Message = dict[str, Any]
"""`role` and `content` (text, None, or a list of parts), and `tool_calls` or `tool_call_id`.

A message, a part, a tool call and a tool may each have a `cache_control`.
"""

ToolCall = dict[str, Any]
"""`id`, `type` and `function`, which holds `name` and `arguments` as JSON text."""

Tool = dict[str, Any]
"""`type` and `function`, which holds `name`, `description` and `parameters`."""


def tool_call(call_id: Any, name: Any, arguments: Any) -> ToolCall:
    text = "{}" if arguments is None or arguments == "" else as_text(arguments)
    function = {"name": as_name(name) or "", "arguments": text}
    return {"id": as_name(call_id), "type": "function", "function": function}


def keep_cache_control(given: dict[str, Any], made: dict[str, Any]) -> dict[str, Any]:
    """Copy the mark up to which a prompt is cached. It changes the bill, and nothing else."""
    if "cache_control" in given and (mark := as_object(given["cache_control"])):
        made["cache_control"] = shallow(mark)
    return made


def cache_control_of(block: dict[str, Any]) -> dict[str, str]:
    """The mark that a Bedrock `cachePoint` block puts on what precedes it."""
    ttl = as_name(as_object(block.get("cachePoint")).get("ttl"))
    return {"type": "ephemeral"} | ({"ttl": ttl} if ttl else {})


def text_of(message: Message) -> str:
    """The text of a message, without its images and files."""
    content = message.get("content")
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
