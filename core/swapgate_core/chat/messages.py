"""Conversations of any shape as OpenAI chat messages."""

from __future__ import annotations

import re
from collections import Counter, deque
from typing import Any

from swapgate_core.chat.media import Part
from swapgate_core.chat.parts import are_parts, sort_parts, to_call, to_result
from swapgate_core.chat.shape import Message, ToolCall, keep_cache_control, text_of
from swapgate_core.chat.values import as_name, as_object, as_text, few, first, wrong_type

_ROLES = {role: role for role in ("system", "developer", "user", "assistant", "tool")} | {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "chatbot": "assistant",
    "function": "tool",
}
_SPEAKERS = frozenset({"system", "user", "assistant"})
_is_made_up = re.compile(r"call_\d+_\d+").fullmatch


def to_messages(items: Any, role: str = "user") -> list[Message]:
    """Read a list of messages or Responses items, one message, or bare text.

    `role` is given to whatever names none. Each tool result becomes one `tool` message.
    """
    if type(items) is not list:
        if not isinstance(items, (str, dict)):
            raise wrong_type("The conversation", items, "an array of messages")
        items = [items]
    messages: list[Message] = []
    for item in few(items, "messages"):
        if text := only_text(item):
            messages.append({"role": item["role"], "content": text})
        else:
            _add(messages, item, role)
    return messages


def only_text(item: Any) -> str | None:
    """The text of a message that is one text and nothing more, as nearly all are."""
    try:
        if "parts" in item:
            (part,) = item["parts"]
            text = part["content"] if part["type"] == "text" and len(part) == 2 else None
        else:
            text = item["content"]
        has_more = len(item) > 2 and (
            item.get("tool_calls") or item.get("function_call") or item.get("cache_control")
        )
        return text if type(text) is str and item["role"] in _SPEAKERS and not has_more else None
    except (KeyError, TypeError, ValueError):
        return None


def pair_calls(messages: list[Message]) -> bool:
    """Give ids to tool calls and results that came without, pairing them in order.

    Returns False if a result follows no call, or a call has no result. Every API refuses both.
    """
    all_paired = True
    calls: deque[ToolCall] = deque()
    unanswered: Counter[str | None] = Counter()
    for position, message in enumerate(messages):
        if message["role"] == "tool":
            all_paired = _answer(message, calls, unanswered) and all_paired
        elif calls or unanswered or "tool_calls" in message:
            all_paired = all_paired and not unanswered.total()
            calls = deque(message.get("tool_calls") or ())
            for index, call in enumerate(calls):
                call["id"] = call["id"] or f"call_{position}_{index}"
            unanswered = Counter(call["id"] for call in calls)
    return all_paired and not unanswered.total()


def _answer(result: Message, calls: deque[ToolCall], unanswered: Counter[str | None]) -> bool:
    """Count off the call with the result's id or, if either came without one, the earliest."""
    given = result.get("tool_call_id")
    if unanswered[given]:
        unanswered[given] -= 1
        return True
    while calls and not unanswered[calls[0]["id"]]:
        calls.popleft()
    if not calls or (given and not _is_made_up(calls[0]["id"])):
        return False
    call = calls.popleft()
    unanswered[call["id"]] -= 1
    call["id"] = result["tool_call_id"] = given or call["id"]
    return True


def _extend(messages: list[Message], new: list[Message]) -> None:
    """Keep the calls of one turn in one message, and their results directly after it."""
    for message in new:
        last = messages[-1] if messages else {"role": None}
        if "tool_calls" in last and "tool_calls" in message and not message["content"]:
            last["tool_calls"] += message["tool_calls"]
        elif message["role"] == "tool" and _ends_with_media_of_a_result(messages):
            messages.insert(-1, message)
        else:
            messages.append(message)


def _ends_with_media_of_a_result(messages: list[Message]) -> bool:
    roles = [message["role"] for message in messages[-2:]]
    return roles == ["tool", "user"] and not text_of(messages[-1])


def _add(messages: list[Message], item: Any, default_role: str) -> None:
    if isinstance(item, str):
        messages.append({"role": default_role, "content": item})
    elif not isinstance(item, dict):
        if item is not None:
            raise wrong_type("A message", item, "an object")
    elif (role := _role(item)) or not ("type" in item or are_parts([item])):
        if not role and not item.keys() & {"content", "parts", "tool_calls", "function_call"}:
            raise wrong_type("A message", item, "one with a role or content")
        _extend(messages, _from_message(role or default_role, item))
    elif item.get("type") == "message":
        _extend(messages, _from_message(default_role, item))
    else:
        _add_loose_part(messages, item, default_role)


def _role(item: dict[str, Any]) -> str | None:
    if named := as_name(item.get("role")):
        named = named.strip().lower()
        return _ROLES.get(named, named)
    # LangChain's messages name their speaker in `type`.
    kind = as_name(item.get("type"))
    return _ROLES.get(kind) if kind and "content" in item else None


def _add_loose_part(messages: list[Message], part: Part, role: str) -> None:
    """Responses lists tool calls and their results beside the messages, not inside them."""
    content, calls, results = sort_parts([part])
    _extend(messages, results)
    if calls and messages and messages[-1]["role"] == "assistant":
        messages[-1].setdefault("tool_calls", []).extend(calls)
    elif calls or content:
        messages.append(_message("assistant" if calls else role, content, calls))


def _from_message(role: str, item: dict[str, Any]) -> list[Message]:
    body = first(item, "parts", "content", "text", "refusal")
    if isinstance(body, dict) and are_parts([body]):
        body = [body]
    if not isinstance(body, list) or (role == "tool" and not are_parts(body)):
        body = [] if body is None else [as_text(body)]
    content, calls, results = sort_parts(few(body, "parts"))
    calls = calls or _calls(item)
    if not (content or calls) and (results or (role == "assistant" and are_parts(body))):
        return results  # an assistant's message that held only reasoning is no turn
    if role == "tool" and not results:
        result, media = to_result(item | {"response": body if are_parts(body) else "".join(body)})
        return [result, _message("user", media, [])] if media else [result]
    message = _message("user" if role == "tool" else role, content, calls)
    return [*results, keep_cache_control(item, message)]


def _calls(item: dict[str, Any]) -> list[ToolCall]:
    calls = item.get("tool_calls") or item.get("function_call") or []
    if not isinstance(calls, (list, dict)):
        raise wrong_type("tool_calls", calls, "an array")
    objects = map(as_object, few(calls, "tool calls") if isinstance(calls, list) else [calls])
    return [to_call(call) for call in objects if call]


def _message(role: str, parts: list[Part], calls: list[ToolCall]) -> Message:
    content: str | list[Part] = parts
    # Several texts in a prompt stay apart: joined, the last word of one would run into the next.
    joinable = len(parts) < 2 or role == "assistant"
    if joinable and all(part["type"] == "text" and "cache_control" not in part for part in parts):
        content = "".join(part["text"] for part in parts)
    if calls:
        return {"role": role, "content": content or None, "tool_calls": calls}
    return {"role": role, "content": content}
