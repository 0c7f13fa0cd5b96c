"""Changes to a conversation that some servers insist on, each with the complaint that cues it."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable
from typing import NamedTuple

from swapgate_core.chat import Message, ToolCall, text_of
from swapgate_core.chat.messages import pair_calls

Messages = list[Message]


class Rewrite(NamedTuple):
    note: str
    cue: str
    apply: Callable[[Messages], Messages]


def with_call_ids(messages: Messages) -> Messages:
    """Give ids to tool calls that were recorded without."""
    if any(not call.get("id") for m in messages for call in m.get("tool_calls") or ()):
        messages = copy.deepcopy(messages)
        pair_calls(messages)
    return messages


def _each_call(messages: Messages, change: Callable[[ToolCall], ToolCall]) -> Messages:
    return [
        m | {"tool_calls": list(map(change, m["tool_calls"]))} if m.get("tool_calls") else m
        for m in messages
    ]


def _short_ids(messages: Messages) -> Messages:
    def short(call_id: str) -> str:
        return hashlib.sha256(str(call_id).encode()).hexdigest()[:9]

    return [
        m | {"tool_call_id": short(m["tool_call_id"])} if "tool_call_id" in m else m
        for m in _each_call(messages, lambda call: call | {"id": short(call["id"])})
    ]


def _signed_calls(messages: Messages) -> Messages:
    extra = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    return _each_call(messages, lambda call: call | {"extra_content": extra})


def _no_nulls(messages: Messages) -> Messages:
    return [m | {"content": ""} if m.get("content") is None else m for m in messages]


def _plain_text(messages: Messages) -> Messages:
    def only_text(message: Message) -> bool:
        parts = message.get("content")
        return isinstance(parts, list) and all(part.get("type") == "text" for part in parts)

    return [m | {"content": text_of(m)} if only_text(m) else m for m in messages]


def _no_developer(messages: Messages) -> Messages:
    return [m | {"role": "system"} if m["role"] == "developer" else m for m in messages]


def _no_system(messages: Messages) -> Messages:
    rules = [text_of(m) for m in messages if m["role"] in ("system", "developer")]
    rest = [m for m in messages if m["role"] not in ("system", "developer")]
    if not rules:
        return messages
    if rest and rest[0]["role"] == "user" and isinstance(rest[0].get("content"), str):
        rules.append(rest.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(rules)}, *rest]


REWRITES = (
    Rewrite("marked earlier tool calls as another model's", r"thought.signature", _signed_calls),
    Rewrite(
        "renamed tool-call ids to nine letters and digits",
        r"tool.?(call|use)s?\W{0,6}\d*\W{0,3}ids?\b.{0,200}(length|long|pattern|alphanum|a-z|char)",
        _short_ids,
    ),
    Rewrite(
        "sent empty text in place of null content",
        r"content.{0,80}(null|none|required|string)|(null|none).{0,40}content",
        _no_nulls,
    ),
    Rewrite("sent text parts as one string", r"content.{0,80}\bstr(ing)?\b", _plain_text),
    Rewrite("sent developer messages as system messages", r"developer|\brole\b", _no_developer),
    Rewrite(
        "moved the system prompt into the first user message",
        r"(system|developer).{0,40}(not (supported|enabled|allowed)|unsupported)"
        r"|(not support|unsupported).{0,40}system|roles must alternate",
        _no_system,
    ),
)
