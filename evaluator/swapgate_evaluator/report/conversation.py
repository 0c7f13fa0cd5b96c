"""Requests and answers as `page/conversation.html` shows them, in every page and screen."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from swapgate_core.chat import Message, Tool, ToolCall, as_text
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Request

_CODE = re.compile(r"\s*(?:[{[]|```|[\w.-]+\()")
_INLINE_PARAMETER = 60  # characters; a longer one, such as a schema, is folded


class Block(NamedTuple):
    kind: Literal["text", "code", "call", "image", "attachment"]
    text: str  # for an image, its data URL
    name: str = ""  # of the tool or the attachment


class Turn(NamedTuple):
    role: str
    blocks: list[Block]
    note: str = ""  # for a tool's result, the call that it answers


class Conversation(NamedTuple):
    turns: list[Turn]
    parameters: dict[str, str]
    definitions: list[Block]  # tools, schemas and other long parameters
    tools: list[str]


def conversation(request: Request, after: Sequence[Message] = ()) -> Conversation:
    """The request, then the messages that followed it."""
    written = {name: as_text(value) for name, value in request.params.items()}
    short = {name: text for name, text in written.items() if len(text) <= _INLINE_PARAMETER}
    tools = [_definition(tool) for tool in request.tools]
    long = [Block("code", indented(written[name]), name) for name in written if name not in short]
    turns = list(_turns([*request.messages, *after]))
    return Conversation(turns, short, [*tools, *long], [tool.name for tool in tools])


def as_message(output: str | None, calls: Sequence[ToolCall] | None, role: str) -> Message:
    """An answer, to be shown after its request under the heading `role`."""
    return {"role": role, "content": output, "tool_calls": calls}


def _call(call: ToolCall) -> Block:
    """Without its id, and in one spacing and order of keys, since those give a provider away."""
    function = call.get("function") if isinstance(call, dict) else None
    named = function if isinstance(function, dict) else {"name": "tool", "arguments": call}
    arguments = indented(as_text(named.get("arguments", "")), sort_keys=True)
    return Block("call", arguments, str(named.get("name")))


def is_code(text: str) -> bool:
    """Whether it opens as JSON, a code block or a call does, and so reads best in a fixed width."""
    return bool(_CODE.match(text))


def indented(text: str, sort_keys: bool = False) -> str:
    """JSON laid out for reading. Other text stays as it is."""
    try:
        laid_out = json.dumps(json.loads(text), indent=2, ensure_ascii=False, sort_keys=sort_keys)
    except (ValueError, RecursionError):
        return text
    return laid_out.encode(errors="backslashreplace").decode()  # JSON can hold half a character


def _turns(messages: Iterable[Message]) -> Iterator[Turn]:
    calls: dict[object, Block] = {}
    for message in messages:
        role, content = str(message.get("role")), message.get("content")
        parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
        blocks = [block for part in parts if (block := _part(part, role)).text or block.name]
        answered = calls.get(str(message.get("tool_call_id"))) if role == "tool" else None
        for call in message.get("tool_calls") or ():
            blocks.append(_call(call))
            calls[str(call.get("id")) if isinstance(call, dict) else ""] = blocks[-1]
        note = f"{answered.name}({one_line(answered.text, 80)})" if answered else ""
        yield Turn(role, blocks, note or str(message.get("name") or ""))


def _part(part: Mapping[str, Any], role: str) -> Block:
    kind = str(part.get("type"))
    if kind == "text":
        text = as_text(part.get("text") or "")
        return _text(indented(text) if role == "tool" else text)
    inner = part.get(kind)
    details = inner if isinstance(inner, dict) else {"url": inner}
    address = str(details.get("url") or details.get("filename") or "")
    if kind == "image_url" and address.startswith("data:image/"):
        return Block("image", address)
    names = {"image_url": "Image, not fetched", "input_audio": "Audio", "file": "File"}
    return Block("attachment", one_line(address, 200), names.get(kind, kind))


def _text(text: str) -> Block:
    return Block("code" if is_code(text) else "text", text)


def _definition(tool: Tool) -> Block:
    function = tool.get("function", tool)
    name = function.get("name") or tool.get("type") if isinstance(function, dict) else "tool"
    return Block("code", indented(as_text(function)), str(name))
