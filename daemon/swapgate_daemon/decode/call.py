"""From what a record says about a model call, in any shape, to an event."""

from __future__ import annotations

import re
from typing import Any

import msgspec
import pydantic_core

from swapgate_core.chat import (
    Message,
    Reply,
    Tool,
    to_finish_reason,
    to_messages,
    to_params,
    to_reply,
    to_tools,
)
from swapgate_core.chat.values import as_count, as_name, as_number, as_object, as_text, first
from swapgate_core.errors import InputError
from swapgate_core.event import TOOLS_LOST, TraceEvent
from swapgate_daemon.decode import gaps, repair
from swapgate_daemon.decode.memo import Memo

_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
_KEPT_ELSEWHERE = (
    "previous_response_id",
    "previous_interaction_id",
    "conversation",
    "cached_content",
    "cachedContent",
)
_MESSAGE_KEYS = frozenset({"content", "parts", "text", "tool_calls", "function_call"})
_CHOICE_KEYS = frozenset({"message", "delta", "index", "finish_reason"})
_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*[{"\]]|\{\s*["}])').match


class Call(msgspec.Struct, gc=False):
    """Raw values by meaning. Each may have any type, and lists and objects may be JSON text."""

    model: Any = None
    response_model: Any = None
    response_id: Any = None
    provider: Any = None
    session_id: Any = None
    user_id: Any = None
    system: Any = None
    messages: Any = None
    tools: Any = None
    options: Any = None  # an object of request parameters, among other things
    request: Any = None  # the whole body sent to the API; it wins over the fields above
    answers: Any = None  # output messages or choices
    output: Any = None  # the answer as bare text
    tool_calls: Any = None
    response: Any = None  # the whole body from the API; it wins over the three above
    finish_reason: Any = None
    input_tokens: Any = None
    output_tokens: Any = None
    usage: Any = None
    cost: Any = None
    error: Any = None
    previous_response: Any = None


def to_event(call: Call, source: str, params: dict[str, Any], lost: list[str]) -> TraceEvent:
    """An event without its ids and times. `params` holds parameters that came one by one."""
    if call.options or call.request:
        params = _open_request(call, params)
    messages = [] if call.messages is None else to_messages(_structured(call.messages, lost))
    if call.system:
        _put_first(_system(call.system), messages)
    reply = _reply(call, lost)
    if call.usage:
        reply.count(call.usage)
    if call.previous_response:
        lost.append(gaps.HISTORY_ELSEWHERE)
    cost = call.cost and as_number(call.cost)
    served = as_name(call.response_model) or reply.model
    event = TraceEvent(
        id="",
        source=source,
        response_id=as_name(call.response_id) or reply.id,
        model=as_name(call.model) or served,
        response_model=served,
        provider=_PROVIDERS[call.provider] if type(call.provider) is str else None,
        messages=messages or None,
        tools=_tools(call.tools, lost) if call.tools else None,
        params=to_params(params) or None,
        output=reply.output,
        tool_calls=reply.tool_calls,
        finish_reason=_finish_reason(reply.finish_reason, to_finish_reason(call.finish_reason)),
        input_tokens=as_count(call.input_tokens) or reply.input_tokens,
        output_tokens=as_count(call.output_tokens) or reply.output_tokens,
        cost_usd=cost if cost and cost > 0 else None,
    )
    if call.session_id or call.user_id:
        event.session_id, event.user_id = as_name(call.session_id), as_name(call.user_id)
    if call.error:
        event.status, event.error = "error", as_text(call.error)
    return event


def _finish_reason(of_answer: str | None, of_call: str | None) -> str | None:
    """Instrumentation writes `stop` on a message when it knows no better."""
    if of_answer == "stop" and of_call in ("error", "content_filter", "length"):
        return of_call
    return of_answer or of_call


def set_times(event: TraceEvent, start: int | None, end: int | None) -> None:
    """From nanoseconds since 1970."""
    if time := start or end:
        event.ts = time // 1000
    if start and end and end > start:
        event.latency_ms = (end - start) / 1e6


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


def _structured(value: Any, lost: list[str]) -> Any:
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


def _open_request(call: Call, params: dict[str, Any]) -> dict[str, Any]:
    """Fill the call from the API's own request fields, and return those for their parameters."""
    request = as_object(call.request)
    body = as_object(call.options) | request
    config = as_object(body.get("config")) | body
    if (messages := first(request, "messages", "input", "contents", "prompt")) is not None:
        call.messages = [messages] if isinstance(messages, str) else messages
        call.system = None
    call.system = call.system or first(config, *_SYSTEM_KEYS)
    call.tools = request.get("tools") or call.tools or first(config, "tools", "functions")
    call.tools = call.tools or as_object(body.get("toolConfig")).get("tools")
    call.model = call.model or first(body, "model", "model_name", "modelId")
    call.user_id = call.user_id or first(body, "user", "safety_identifier")
    call.user_id = call.user_id or as_object(body.get("metadata")).get("user_id")
    call.previous_response = call.previous_response or any(map(config.get, _KEPT_ELSEWHERE))
    return params | body


def _system(value: Any) -> list[Message]:
    decoded = maybe_json(value)
    if isinstance(decoded, dict) and "parts" in decoded:
        decoded = decoded["parts"]
    if not isinstance(decoded, list):
        decoded = [as_text(value)]
    elif decoded and isinstance(decoded[0], dict) and "role" in decoded[0]:
        return to_messages(decoded)
    return to_messages([{"role": "system", "parts": decoded}]) if decoded else []


def _put_first(system: list[Message], messages: list[Message]) -> None:
    if messages and messages[: len(system)] != system:  # some senders give it in both places
        messages[:0] = system


def _reply(call: Call, lost: list[str]) -> Reply:
    reply = Reply() if call.response is None else to_reply(call.response)
    if reply.output is None and call.answers is not None:
        answered = to_reply(_structured(call.answers, lost))
        if call.response is None:
            reply = answered
        else:
            reply.output, reply.tool_calls = answered.output, answered.tool_calls
    if reply.output is None and call.output is not None:
        reply.output = as_text(call.output)
    if call.tool_calls and not reply.tool_calls:
        message = {"role": "assistant", "tool_calls": _structured(call.tool_calls, lost)}
        reply.output, reply.tool_calls = reply.output or "", to_reply([message]).tool_calls
    return reply


def _tools(value: Any, lost: list[str]) -> list[Tool] | None:
    tools, reasons = _TOOLS[value] if type(value) is str else _read_tools(value)
    lost += reasons
    return tools or None


def _read_tools(value: Any) -> tuple[list[Tool], list[str]]:
    reasons: list[str] = []
    left_out: list[Any] = []
    tools = to_tools(_structured(value, reasons), left_out)
    reasons += [gaps.PROVIDER_TOOLS if entry else TOOLS_LOST for entry in left_out]
    return tools, reasons


def _provider(name: str) -> str | None:
    """`OpenAI` and `openai.chat` are `openai`."""
    return re.sub(r"\.(chat|responses|messages|completion)$", "", name.lower()) or None


_TOOLS = Memo(_read_tools)  # an application sends the same definitions with every call
_PROVIDERS = Memo(_provider)
