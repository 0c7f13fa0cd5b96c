"""Requests and answers as a page shows them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from swapgate_core.chat import Message, ToolCall, text_of
from swapgate_core.escape import printable
from swapgate_evaluator.case import Request
from swapgate_evaluator.checks.tools import read_call

View = dict[str, Any]


def shown_answer(output: str | None, calls: Sequence[ToolCall]) -> View:
    return {"text": _visible(output or ""), "calls": [_call(call) for call in calls]}


def shown_message(message: Message) -> View:
    parts = content if isinstance(content := message.get("content"), list) else []
    media = "".join(f"\n[{part.get('type')}]" for part in parts if part.get("type") != "text")
    calls = [call for call in message.get("tool_calls") or [] if isinstance(call, dict)]
    return {"role": message["role"], **shown_answer(text_of(message) + media, calls)}


def shown_request(request: Request) -> View:
    return {
        "messages": [shown_message(message) for message in request.messages],
        "tools": [_visible(json.dumps(t.get("function", t), **_LAYOUT)) for t in request.tools],
    }


_LAYOUT: dict[str, Any] = {"indent": 2, "ensure_ascii": False}


def _call(call: ToolCall) -> str:
    """Without its id, and in one spacing and order, since those give a provider away."""
    name, arguments = read_call(call)
    if arguments is None:
        return _visible(f"{name}({call['function']['arguments']})")
    return _visible(f"{name}({json.dumps(arguments, sort_keys=True, **_LAYOUT)})")


def _visible(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))
