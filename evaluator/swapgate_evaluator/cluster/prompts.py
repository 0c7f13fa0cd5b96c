"""The few pieces of a stored call that decide its cluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from swapgate_core.chat import Message, text_of

COLUMNS = ("messages", "tool_calls", "prompt_name")
"""What `Clusterer.assign` reads."""

BATCH = 512
"""Rows worked on at once: enough to pay for a numpy call, and few enough to stay in cache."""

# Authors write before and after what they insert, so a long message is read at its two ends.
_SYSTEM_ENDS = (1600, 800)
_USER_ENDS = (700, 500)


class Prompt(NamedTuple):
    system: str = ""
    opening: str = ""  # the first user message, which an agent loop or a chat repeats
    latest: str = ""  # the last user message, which follows any few-shot examples
    turns: int = 0  # user messages
    tool: str | None = None  # set only if there are no messages; empty if there is no call either
    name: str | None = None  # the sender's `prompt_name`

    @property
    def key(self) -> str | None:
        """What decides the template in place of the text, if anything does."""
        if self.name:
            return f"prompt {self.name}"
        return f"tool {self.tool}" if self.tool else None


class _Message(msgspec.Struct, gc=False):
    role: Any = None
    content: Any = None


_decode = msgspec.json.Decoder(list[_Message] | None).decode


def read_prompts(table: pa.Table) -> Iterator[list[Prompt]]:
    """The table's rows in order, a batch at a time."""
    for batch in table.select(COLUMNS).to_batches(BATCH):
        calls, names = batch["tool_calls"], batch["prompt_name"].to_pylist()
        yield [
            _prompt(messages, names[row])
            if text and (messages := _decode(text))
            else Prompt(tool=_tool(calls[row].as_py()), name=names[row])
            for row, text in enumerate(batch["messages"].to_pylist())
        ]


def request_prompt(messages: Sequence[Message]) -> Prompt:
    return _prompt([_Message(m.get("role"), m.get("content")) for m in messages], None)


def _prompt(messages: list[_Message], name: str | None) -> Prompt:
    if len(messages) == 2:  # the usual call, which is worth a shorter way
        first, second = messages
        if first.role == "system" and second.role == "user":
            text = _clip(_text(second), _USER_ENDS)
            return Prompt(_clip(_text(first).strip(), _SYSTEM_ENDS), text, text, 1, None, name)
    system, users = [], []
    for message in messages:
        if message.role == "user":
            users.append(message)
        elif message.role in ("system", "developer") and not users:
            system.append(_text(message))
    if not system:  # some applications put their instructions last
        system = [_text(m) for m in messages if m.role in ("system", "developer")][:1]
    opening = _clip(_text(users[0]), _USER_ENDS) if users else ""
    latest = _clip(_text(users[-1]), _USER_ENDS) if len(users) > 1 else opening
    instructions = _clip("\n".join(system).strip(), _SYSTEM_ENDS)
    return Prompt(instructions, opening, latest, len(users), None, name)


def _text(message: _Message) -> str:
    content = message.content
    return content if isinstance(content, str) else text_of({"content": content})


def _clip(text: str, ends: tuple[int, int]) -> str:
    head, tail = ends
    return text if len(text) <= head + tail else f"{text[:head]} … {text[-tail:]}"


def _tool(calls: str | None) -> str:
    called = msgspec.json.decode(calls or "null")
    return (called[0]["function"]["name"] or "") if called else ""
