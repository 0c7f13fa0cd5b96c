"""From what a record says about a model call, in any shape, to an event."""

from __future__ import annotations

import re
from typing import Any

import msgspec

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
from swapgate_core.chat.parts import to_call
from swapgate_core.chat.values import as_count, as_name, as_number, as_object, as_text, first
from swapgate_core.event import TOOLS_LOST, TraceEvent
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.memo import Memo
from swapgate_daemon.decode.plain_texts import plain_answer, plain_messages
from swapgate_daemon.decode.shapes import maybe_json, structured
from swapgate_daemon.decode.tags import add_tags, tags_in

_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction")
_NO_ID = "__fake_id__"  # what the OpenAI Agents SDK puts on a response that it assembled itself
_CALL_TYPES = ("function", "function_call", "tool_call", "tool_use")
_KEPT_ELSEWHERE = (
    "previous_response_id",
    "previous_interaction_id",
    "conversation",
    "cached_content",
    "cachedContent",
)


class RawCall(msgspec.Struct, gc=False):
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
    cached_tokens: Any = None
    reasoning_tokens: Any = None
    prompt_name: Any = None
    metadata: Any = None  # an object of the sender's tags
    params: dict[str, Any] = {}  # request parameters that came one by one
    lost: list[str] = []  # reasons for `incomplete` that only the reader can see


def to_event(call: RawCall, source: str) -> TraceEvent:
    """An event without its ids, times and `incomplete`, for which it adds to `call.lost`."""
    params, lost = call.params, call.lost
    if call.options or call.request:
        params = _open_request(call, params)
    messages = plain_messages(call.messages) or _messages(call.messages, lost)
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
        response_id=as_name(call.response_id) or (reply.id if reply.id != _NO_ID else None),
        model=as_name(call.model) or served,
        response_model=served,
        provider=_PROVIDERS[call.provider] if type(call.provider) is str else None,
        messages=messages or None,
        tools=_tools(call.tools, lost) if call.tools else None,
        params=to_params(params) or None,
        output=reply.output,
        tool_calls=reply.tool_calls,
        finish_reason=reply.finish_reason,
        input_tokens=as_count(call.input_tokens) or reply.input_tokens,
        output_tokens=as_count(call.output_tokens) or reply.output_tokens,
        cost_usd=cost if cost and cost > 0 else None,
        prompt_name=as_name(call.prompt_name) if call.prompt_name else None,
        cached_tokens=reply.cached_tokens,
        reasoning_tokens=reply.reasoning_tokens,
    )
    # Instrumentation writes `stop` on a message when it knows no better.
    if call.finish_reason and event.finish_reason in (None, "stop"):
        reason = to_finish_reason(call.finish_reason)
        if not event.finish_reason or reason in ("error", "content_filter", "length"):
            event.finish_reason = reason
    if call.cached_tokens or call.reasoning_tokens:
        _count_details(call, event)
    if event.output and event.output[0] in "[{" and not event.tool_calls:
        _find_calls_in_text(event)
    if call.session_id or call.user_id:
        event.session_id, event.user_id = as_name(call.session_id), as_name(call.user_id)
    if call.error:
        event.status, event.error = "error", as_text(call.error)
    if call.metadata:
        add_tags(event, tags_in(call.metadata))
    return event


def _count_details(call: RawCall, event: TraceEvent) -> None:
    """A part that is larger than its total was counted apart from it."""
    event.cached_tokens = cached = as_count(call.cached_tokens) or event.cached_tokens
    event.reasoning_tokens = reasoning = as_count(call.reasoning_tokens) or event.reasoning_tokens
    if cached and event.input_tokens and cached > event.input_tokens:
        event.input_tokens += cached
    if reasoning and event.output_tokens and reasoning > event.output_tokens:
        event.output_tokens += reasoning


def _find_calls_in_text(event: TraceEvent) -> None:
    """Some instrumentation writes the tool calls, as JSON, where the answer's text belongs.

    A model can write the same by mistake, so the finish reason or a call id must confirm it.
    """
    if event.finish_reason not in (None, "tool_calls"):
        return
    found = maybe_json(event.output)
    items = found if isinstance(found, list) else as_object(found).get("tool_calls", [found])
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        return
    calls = list(map(to_call, items))
    is_typed = all(item.get("type") in _CALL_TYPES and "id" in item for item in items)
    if all(call["function"]["name"] for call in calls) and (event.finish_reason or is_typed):
        event.output, event.tool_calls = "", calls


def fingerprint(event: TraceEvent) -> bytes:
    """What to hash for the id of a call that has none. A file keeps its ids across versions."""
    if event.cached_tokens or event.reasoning_tokens or event.prompt_name or event.attributes:
        added = dict.fromkeys(("cached_tokens", "reasoning_tokens", "prompt_name", "attributes"))
        event = msgspec.structs.replace(event, **added)
    return msgspec.json.encode(event)


def set_times(event: TraceEvent, start: int | None, end: int | None) -> None:
    """From nanoseconds since 1970."""
    if time := start or end:
        event.ts = time // 1000
    if start and end and end > start:
        event.latency_ms = (end - start) / 1e6


def _open_request(call: RawCall, params: dict[str, Any]) -> dict[str, Any]:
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
    call.metadata = call.metadata or request.get("metadata")
    call.previous_response = call.previous_response or any(map(config.get, _KEPT_ELSEWHERE))
    return params | body


def _messages(value: Any, lost: list[str]) -> list[Message]:
    return [] if value is None else to_messages(structured(value, lost))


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


def _reply(call: RawCall, lost: list[str]) -> Reply:
    reply = Reply() if call.response is None else to_reply(call.response)
    if reply.output is None and call.answers is not None:
        answered = plain_answer(call.answers) or to_reply(structured(call.answers, lost))
        if call.response is None:
            reply = answered
        else:
            reply.output, reply.tool_calls = answered.output, answered.tool_calls
    if reply.output is None and call.output is not None:
        reply.output = as_text(call.output)
    if call.tool_calls and not reply.tool_calls:
        message = {"role": "assistant", "tool_calls": structured(call.tool_calls, lost)}
        reply.output, reply.tool_calls = reply.output or "", to_reply([message]).tool_calls
    return reply


def _tools(value: Any, lost: list[str]) -> list[Tool] | None:
    tools, reasons = _TOOLS[value] if type(value) is str else _read_tools(value)
    lost += reasons
    return tools or None


def _read_tools(value: Any) -> tuple[list[Tool], list[str]]:
    reasons: list[str] = []
    left_out: list[Any] = []
    tools = to_tools(structured(value, reasons), left_out)
    reasons += [gaps.PROVIDER_TOOLS if entry else TOOLS_LOST for entry in left_out]
    return tools, reasons


def _provider(name: str) -> str | None:
    """`OpenAI` and `openai.chat` are `openai`."""
    return re.sub(r"\.(chat|responses|messages|completion)$", "", name.lower()) or None


_TOOLS = Memo(_read_tools)  # an application sends the same definitions with every call
_PROVIDERS = Memo(_provider)
