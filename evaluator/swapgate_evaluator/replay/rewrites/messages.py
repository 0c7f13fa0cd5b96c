"""Rewrites of roles, parts and stop sequences."""

from __future__ import annotations

import base64
import mimetypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from swapgate_core.chat import Message, text_of
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.media import media_in

Messages = list[Message]
Part = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")


def prefill_of(messages: Messages) -> str:
    """The start of the answer, if the request ends with it."""
    last = messages[-1] if messages else {}
    return text_of(last) if last.get("role") == "assistant" and not last.get("tool_calls") else ""


def stops_of(params: dict[str, Any]) -> list[str]:
    stop = params.get("stop") or []
    return [stop] if isinstance(stop, str) else stop


def split_system(messages: Messages) -> tuple[Messages, Messages]:
    """The system messages that open a conversation, and the rest of it."""
    others = (place for place, m in enumerate(messages) if m["role"] not in SYSTEM_ROLES)
    start = next(others, len(messages))
    return messages[:start], messages[start:]


def with_user_last(messages: Messages) -> Messages:
    """The words suit both a prefill and another agent's finished turn, which look the same."""
    follow_up = {"role": "user", "content": "Continue."}
    return [*messages, follow_up] if prefill_of(messages) else messages


def with_user_first(messages: Messages) -> Messages:
    system, rest = split_system(messages)
    if rest and rest[0]["role"] == "user":
        return messages
    return [*system, {"role": "user", "content": "Begin."}, *rest]


def with_system_first(messages: Messages) -> Messages:
    system, rest = split_system(messages)
    if not (later := [m for m in rest if m["role"] in SYSTEM_ROLES]):
        return messages
    text = "\n\n".join(map(text_of, system + later))
    return [{"role": "system", "content": text}, *(m for m in rest if m not in later)]


def without_null_content(messages: Messages) -> Messages:
    return [m | {"content": ""} if m.get("content") is None else m for m in messages]


def as_plain_text(messages: Messages) -> Messages:
    def only_text(message: Message) -> bool:
        parts = message.get("content")
        return isinstance(parts, list) and all(part.get("type") == "text" for part in parts)

    return [m | {"content": text_of(m)} if only_text(m) else m for m in messages]


def without_developer_role(messages: Messages) -> Messages:
    return [m | {"role": "system"} if m["role"] == "developer" else m for m in messages]


def without_system_role(messages: Messages) -> Messages:
    rules = [text_of(m) for m in messages if m["role"] in SYSTEM_ROLES]
    rest = [m for m in messages if m["role"] not in SYSTEM_ROLES]
    if not rules:
        return messages
    if rest and rest[0]["role"] == "user" and isinstance(rest[0].get("content"), str):
        rules.append(rest.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(rules)}, *rest]


def with_file_names(messages: Messages) -> Messages:
    def named(part: Part) -> Part:
        if part["type"] != "file" or not (media := media_in(part)) or media.name:
            return part
        name = "document" + (mimetypes.guess_extension(media.mime_type) or "")
        return part | {"file": part["file"] | {"filename": name}}

    return _each_part(messages, named)


def text_files_inline(messages: Messages) -> Messages:
    def inline(part: Part) -> Part:
        if part["type"] != "file" or not (media := media_in(part)) or not media.is_text:
            return part
        text = base64.b64decode(media.data).decode(errors="replace")
        return {"type": "text", "text": f"{media.name}:\n{text}" if media.name else text}

    return _each_part(messages, inline)


def without_cache_marks(request: Request) -> Request:
    def unmarked(item: dict[str, Any]) -> dict[str, Any]:
        item = {key: value for key, value in item.items() if key != "cache_control"}
        lists = (key for key in ("content", "tool_calls") if isinstance(item.get(key), list))
        return item | {key: list(map(unmarked, item[key])) for key in lists}

    # Most messages are a role and one text, and so have nowhere to keep a mark.
    plain = all(len(m) == 2 and isinstance(m.get("content"), str) for m in request.messages)
    messages = request.messages if plain else list(map(unmarked, request.messages))
    return Request(messages, list(map(unmarked, request.tools)), request.params)


def without_blank_stops(request: Request) -> Request:
    return _with_stops(request, [stop for stop in stops_of(request.params) if stop.strip()])


def with_four_stops(request: Request) -> Request:
    return _with_stops(request, stops_of(request.params)[:4])


def _with_stops(request: Request, stops: list[str]) -> Request:
    if stops == stops_of(request.params):
        return request
    others = {name: value for name, value in request.params.items() if name != "stop"}
    return replace(request, params=others | ({"stop": stops} if stops else {}))


def _each_part(messages: Messages, change: Callable[[Part], Part]) -> Messages:
    return [
        m | {"content": list(map(change, m["content"]))}
        if isinstance(m.get("content"), list)
        else m
        for m in messages
    ]
