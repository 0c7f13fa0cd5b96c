"""A whole response, out of the chunks of a stream that were logged one by one."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from swapgate_core.chat.values import as_integer, as_object, as_text, few, first

Chunk = dict[str, Any]


class _Answer:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.calls: dict[Any, Chunk] = defaultdict(dict)
        self.arguments: dict[Any, list[str]] = defaultdict(list)
        self.usage: Chunk = {}
        self.facts: Chunk = {}

    def note(self, part: Chunk) -> None:
        """What any part of a chunk may say, whichever API sent it."""
        self.usage |= {k: v for k, v in as_object(part.get("usage")).items() if v is not None}
        reason = first(part, "stop_reason", "stopReason", "finish_reason", "completionReason")
        said = {"stop_reason": reason, "model": part.get("model"), "metrics": part.get("metrics")}
        self.facts |= {name: value for name, value in said.items() if value}
        if isinstance(text := first(part, "text", "content", "generation", "outputText"), str):
            self.texts.append(text)

    def note_call(self, index: Any, call: Chunk, arguments: Any) -> None:
        named = {"id": first(call, "id", "toolUseId"), "name": call.get("name")}
        self.calls[index] |= {key: value for key, value in named.items() if value}
        if arguments:
            self.arguments[index].append(as_text(arguments))


def assembled(chunks: list[Any]) -> Chunk:
    """Read the streams of Anthropic, Converse, OpenAI chat, Llama, Mistral and Titan."""
    answer = _Answer()
    for chunk in map(as_object, few(chunks, "chunks")):
        for key in ("contentBlockStart", "contentBlockDelta", "messageStop", "metadata"):
            chunk = as_object(chunk.get(key)) or chunk
        choices = first(chunk, "choices", "outputs")
        choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
        delta = as_object(chunk.get("delta") or choice.get("delta") or chunk.get("start"))
        for part in (chunk, as_object(chunk.get("message")), choice, delta):
            answer.note(part)
        _note_calls(answer, chunk, delta)
    calls = [call | {"arguments": "".join(answer.arguments[n])} for n, call in answer.calls.items()]
    message = {"role": "assistant", "content": "".join(answer.texts), "tool_calls": calls}
    # A stream that broke off has no last chunk, with its reason for stopping.
    return {"stop_reason": "error"} | answer.facts | message | {"usage": answer.usage}


def _note_calls(answer: _Answer, chunk: Chunk, delta: Chunk) -> None:
    index = as_integer(first(chunk, "index", "contentBlockIndex"))
    if (block := as_object(chunk.get("content_block"))).get("type") == "tool_use":
        answer.note_call(index, block, None)
    elif "partial_json" in delta and index in answer.calls:
        answer.note_call(index, {}, delta["partial_json"])
    elif use := as_object(delta.get("toolUse")):
        answer.note_call(index, use, use.get("input"))
    for call in map(as_object, delta.get("tool_calls") or ()):
        function = as_object(call.get("function"))
        answer.note_call(as_integer(call.get("index")), call | function, function.get("arguments"))
