"""Telling a conversation from a bare text, in fields that can hold either, or JSON of either."""

from __future__ import annotations

import re
from typing import Any

import pydantic_core

from swapgate_core.chat.values import as_object, as_text
from swapgate_core.errors import InputError
from swapgate_daemon.decode import gaps, repair

_MESSAGE_KEYS = frozenset({"content", "parts", "text", "tool_calls", "function_call"})
_CHOICE_KEYS = frozenset({"message", "delta", "index", "finish_reason"})
_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*[{"\]]|\{\s*["}])').match


def maybe_json(value: Any) -> Any:
    """The list or object that a text holds, or else the text itself."""
    if isinstance(value, str) and _LOOKS_LIKE_JSON(value):
        try:
            return repair.decode(value, repair.ANY)
        except InputError:
            return value
    return value


def prompt_or_messages(value: Any) -> Any:
    """For a field that holds either a conversation or the bare text of a prompt."""
    decoded = maybe_json(value)
    if isinstance(decoded, dict) and isinstance(decoded.get("messages"), list):
        return decoded["messages"]
    if not isinstance(value, str):
        return value
    head = decoded[0] if isinstance(decoded, list) and decoded else decoded
    if _is_message(head):
        return decoded
    is_cut_short = isinstance(decoded, str) and _LOOKS_LIKE_JSON(value) and '"role"' in value[:200]
    return value if is_cut_short else [value]


def text_or_answers(value: Any) -> Any:
    """For a field that holds either output messages or the bare answer, which may be JSON too."""
    decoded = maybe_json(value)
    if isinstance(decoded, dict) and has_choices(decoded):
        return decoded
    head = decoded[0] if isinstance(decoded, list) and decoded else decoded
    if isinstance(head, dict) and (_is_answer(head) or _is_answer(as_object(head.get("message")))):
        return decoded if isinstance(decoded, list) else [decoded]
    return [as_text(value)]


def split_example(messages: list[Any]) -> tuple[list[Any], Any]:
    """A fine-tuning example is a conversation whose last message is the answer."""
    if len(messages) > 1 and as_object(messages[-1]).get("role") == "assistant":
        return messages[:-1], messages[-1]
    return messages, None


def has_choices(body: dict[str, Any]) -> bool:
    """Whether an object is a whole response, and not an answer with a field of that name."""
    choices = body.get("choices")
    return isinstance(choices, list) and any(as_object(c).keys() & _CHOICE_KEYS for c in choices)


def _is_message(item: Any) -> bool:
    """Data about a person has a `role` too."""
    return isinstance(item, dict) and "role" in item and bool(item.keys() & _MESSAGE_KEYS)


def _is_answer(item: dict[str, Any]) -> bool:
    is_item = item.get("type") in ("function_call", "reasoning") and "id" in item
    is_message = _is_message(item) and item["role"] in ("assistant", "model")
    return is_item or is_message or "finish_reason" in item


def structured(value: Any, lost: list[str]) -> Any:
    """Decode JSON text. A length limit on attributes cuts it short: keep what came before."""
    if type(value) is not str:
        is_texts = type(value) is list and value and type(value[0]) is str
        return [_message_or_text(item) for item in value] if is_texts else value
    try:
        return repair.decode(value, repair.ANY)
    except InputError:
        if not value.strip():
            return []
        if not value.lstrip().startswith(("[", "{")):
            return value
        if not _LOOKS_LIKE_JSON(value):
            raise
        try:
            start = pydantic_core.from_json(value, allow_partial="trailing-strings")
        except ValueError:
            raise InputError("A list of messages or tools is text, but not valid JSON") from None
        lost.append(gaps.TRUNCATED)
        return [item for item in start if item] if isinstance(start, list) else start


def _message_or_text(item: Any) -> Any:
    """Where an attribute can hold only texts, each message is JSON text of its own."""
    return decoded if _is_message(decoded := maybe_json(item)) else item
