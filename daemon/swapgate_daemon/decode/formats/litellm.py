"""LiteLLM's standard logging payload, its spend logs, and the minimal `{messages, response}`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec

from swapgate_core.chat import to_reply
from swapgate_core.chat.values import as_integer, as_name, as_number, as_object, as_text, first
from swapgate_core.event import TraceEvent
from swapgate_daemon.decode import gaps, repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin, stable_id
from swapgate_daemon.decode.call import RawCall, fingerprint, set_times, to_event
from swapgate_daemon.decode.documents import row_by_row
from swapgate_daemon.decode.faults import EMBEDDING, LITELLM_CALLS, NOT_A_CALL, skip_reason
from swapgate_daemon.decode.shapes import has_choices, maybe_json, prompt_or_messages, split_example
from swapgate_daemon.decode.stamps import TRACE_DIGITS, hex_id, nanoseconds
from swapgate_daemon.decode.tags import LITELLM_TAGS, Tag, add_tags, tags_in

_RESPONSE_KEYS = frozenset({"choices", "candidates", "object", "usage", "role"})
_EXAMPLE_KEYS = {"messages", "tools", "functions", "parallel_tool_calls", "metadata", "id"}
_FAILED = ("failure", "failed", "error")


class _Payload(msgspec.Struct, gc=False):
    """The fields that are used. Most of a payload is others, which are skipped undecoded."""

    call_type: Any = None
    id: Any = None
    litellm_call_id: Any = None
    trace_id: Any = None
    session_id: Any = None
    end_user: Any = None
    user: Any = None
    start: Any = msgspec.field(default=None, name="startTime")
    end: Any = msgspec.field(default=None, name="endTime")
    status: Any = None
    error_str: Any = None
    model: Any = None
    custom_llm_provider: Any = None
    messages: Any = None
    model_parameters: Any = None
    response: Any = None
    prompt_tokens: Any = None
    completion_tokens: Any = None
    response_cost: Any = None
    metadata: Any = None
    request_tags: Any = None


_PAYLOAD = msgspec.json.Decoder(_Payload | list[Any] | str | float | bool | None)


def read(record: bytes, origin: Origin, batch: Batch) -> None:
    payload = repair.decode(record, _PAYLOAD)
    if isinstance(payload, _Payload) and _is_standard(payload):
        _add(payload, {}, origin, batch)
    else:
        _read_other(record, origin, batch)


def _read_row(row: dict[str, Any], origin: Origin, batch: Batch) -> None:
    fields = _lowered(row)
    if payload := _from_minimal(fields):
        _add(payload, fields, origin, batch)
    else:
        batch.skipped[UNRECOGNISED] += 1


_read_other = row_by_row(_read_row)


def _add(payload: _Payload, extras: dict[str, Any], origin: Origin, batch: Batch) -> None:
    if reason := _why_skipped(payload):
        batch.skipped[reason] += 1
    else:
        batch.events.append(_event(payload, extras, origin))


def _is_standard(payload: _Payload) -> bool:
    return None not in (payload.call_type, payload.model_parameters, payload.start)


def _lowered(document: dict[str, Any]) -> dict[str, Any]:
    """The record's fields, with those that hand-written callbacks nest lifted to the top."""
    fields = {key.lower(): value for key, value in document.items()}
    for key in ("kwargs", "standard_logging_object", "proxy_server_request", "request"):
        inner = {name.lower(): value for name, value in as_object(fields.get(key)).items()}
        fields |= {name: value for name, value in inner.items() if not fields.get(name)}
    return fields


def _from_minimal(fields: dict[str, Any]) -> _Payload | None:
    response = first(fields, "response", "response_obj", "output", "completion")
    if response is None and "choices" in fields:
        response = {"choices": fields["choices"]}
    messages = fields.get("messages")
    if messages is None and fields.get("model") and response is not None:
        messages = first(fields, "input", "prompt")
    if isinstance(messages, list) and fields.keys() <= _EXAMPLE_KEYS:
        messages, response = split_example(messages)
    start = first(fields, "starttime", "start_time", "timestamp", "ts", "time", "created_at")
    error = _error(fields, response)
    signs = (fields.get("model"), messages, response, fields.get("error_str"))
    is_typed = fields.get("call_type") and (start or fields.get("model"))
    if not (isinstance(messages, list) or is_typed or sum(s is not None for s in signs) > 1):
        return None
    metadata = as_object(fields.get("metadata"))
    return _Payload(
        call_type=fields.get("call_type"),
        id=first(fields, "id", "request_id"),
        litellm_call_id=fields.get("litellm_call_id"),
        trace_id=fields.get("trace_id"),
        session_id=first(metadata | fields, "session_id", "litellm_session_id"),
        end_user=first(metadata | fields, "end_user", "user", "user_api_key_end_user_id")
        or fields.get("user_id"),
        start=start or fields.get("created"),
        end=first(fields, "endtime", "end_time"),
        status=fields.get("status"),
        error_str=error,
        model=fields.get("model"),
        custom_llm_provider=first(fields, "custom_llm_provider", "provider"),
        messages=messages,
        model_parameters=first(fields, "model_parameters", "optional_params", "params"),
        response=as_text(response) if _is_data(response) and not error else response,
        prompt_tokens=first(fields, "prompt_tokens", "input_tokens"),
        completion_tokens=first(fields, "completion_tokens", "output_tokens"),
        response_cost=first(fields, "response_cost", "cost", "cost_usd", "spend"),
        metadata=metadata,
        request_tags=first(fields, "request_tags", "tags"),
    )


def _error(fields: dict[str, Any], response: Any) -> Any:
    error = (
        first(fields, "error_str", "error", "exception")
        or as_object(fields.get("error_information")).get("error_message")
        or (isinstance(response, dict) and response.get("error"))
    )
    code = as_integer(first(fields, "status_code", "status")) or 0
    return as_object(error).get("message") or error or (f"HTTP {code}" if code >= 400 else None)


def _is_data(response: Any) -> bool:
    """A structured answer that was logged after it was parsed."""
    if not (isinstance(response, dict) and response) or response.keys() & _RESPONSE_KEYS:
        return False
    return to_reply(response).output is None


def _why_skipped(payload: _Payload) -> str | None:
    if payload.call_type in LITELLM_CALLS:
        return None
    if not payload.call_type:
        is_embedding = as_object(payload.response).get("object") == "list"
        return EMBEDDING if is_embedding else None
    call_type = str(payload.call_type).lower()
    if reason := skip_reason(call_type):
        return reason
    is_chat = call_type in LITELLM_CALLS or call_type.endswith(("chat", "completions"))
    return None if is_chat or "choices" in as_object(payload.response) else NOT_A_CALL


def _event(payload: _Payload, extras: dict[str, Any], origin: Origin) -> TraceEvent:
    lost: list[str] = []
    metadata = as_object(payload.metadata)
    failed = str(payload.status).lower() in _FAILED
    call = RawCall(
        model=payload.model,
        response_id=payload.id,
        provider=payload.custom_llm_provider,
        session_id=payload.session_id,
        user_id=payload.end_user or payload.user or metadata.get("user_api_key_end_user_id"),
        messages=_messages(payload.messages, lost),
        options=extras | as_object(payload.model_parameters),
        response=_response(payload.response),
        input_tokens=payload.prompt_tokens,
        output_tokens=payload.completion_tokens,
        usage=extras.get("usage") or metadata.get("usage_object"),
        cost=payload.response_cost,
        error=payload.error_str or ("error" if failed else None),
        prompt_name=as_object(metadata.get("prompt_management_metadata")).get("prompt_id")
        or extras.get("prompt_name"),
        lost=lost,
    )
    event = to_event(call, "litellm")
    start = nanoseconds(payload.start) or nanoseconds(as_object(call.response).get("created"))
    set_times(event, start, nanoseconds(payload.end))
    if extras and not event.latency_ms:
        latency = as_number(extras.get("latency_ms")) or 0
        event.latency_ms = latency if latency > 0 else None
    event.trace_id = hex_id(payload.trace_id, TRACE_DIGITS) or None
    # Response ids repeat on some servers, and a retry keeps the call id of its first attempt.
    if (call_id := as_name(payload.litellm_call_id)) and start:
        event.id = stable_id("litellm", call_id, f"{event.response_id} {event.ts} {event.status}")
    else:
        mark = "" if event.response_id or start else origin.mark
        event.id = stable_id("litellm", mark, fingerprint(event))
    add_tags(event, _tags(payload, metadata))
    return gaps.mark_gaps(event, lost)


def _tags(payload: _Payload, metadata: dict[str, Any]) -> Iterator[Tag]:
    for key, name in LITELLM_TAGS.items():
        if value := metadata.get(key):
            yield name, value
    if isinstance(tags := maybe_json(payload.request_tags), list):
        yield "tags", [tag for tag in tags if not str(tag).startswith("User-Agent:")]
    if "user_api_key_alias" not in metadata:  # else it is the proxy's, with the sender's inside
        yield from metadata.items()
    for key in ("requester_metadata", "spend_logs_metadata"):
        yield from tags_in(metadata.get(key))


def _messages(value: Any, lost: list[str]) -> Any:
    """LiteLLM shortens a long conversation by cutting its Python repr."""
    if isinstance(value, str) and value.startswith("[{'"):
        lost.append(gaps.TRUNCATED)
    return (value if type(value) is list else prompt_or_messages(value)) or None


def _response(value: Any) -> Any:
    """Text is the answer itself, unless it is a whole response written as JSON."""
    if isinstance(value, str) and isinstance(body := maybe_json(value), dict):
        is_whole = body.get("role") == "assistant" or body.get("object") == "response"
        return body if is_whole or has_choices(body) else value
    return value
