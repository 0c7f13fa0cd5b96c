"""Calls as each kind of sender encodes them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.traffic import Call

BATCH = 512
"""The OpenTelemetry SDKs' default."""

_START = 1_767_225_600
_MODEL = "gpt-4o-mini"


class Request(NamedTuple):
    signal: str  # traces, logs or litellm
    body: bytes
    content_type: str = "application/x-protobuf"


Encoding = Callable[[Sequence[Call]], list[Request]]
Attributes = dict[str, str | int]


def batches(calls: Iterable[Call], encode: Encoding, size: int = BATCH) -> Iterator[Request]:
    remaining = iter(calls)
    while batch := list(itertools.islice(remaining, size)):
        yield from encode(batch)


def blob(calls: Sequence[Call]) -> list[Request]:
    return [_spans(calls, _blob_content)]


def flattened(calls: Sequence[Call]) -> list[Request]:
    return [_spans(calls, _flattened_content)]


def log_records(calls: Sequence[Call]) -> list[Request]:
    """A record for each message, and then the spans without content."""
    request = ExportLogsServiceRequest()
    records = request.resource_logs.add().scope_logs.add().log_records
    for call in calls:
        named = [(f"gen_ai.{role}.message", text) for role, text in call.messages]
        for place, (name, text) in enumerate([*named, ("gen_ai.choice", call.answer)]):
            trace_id, span_id = _ids(call)
            time = _nanoseconds(call) + place
            record = records.add(
                trace_id=trace_id, span_id=span_id, time_unix_nano=time, event_name=name
            )
            fields = record.body.kvlist_value.values
            if name == "gen_ai.choice":
                fields.add(key="finish_reason").value.string_value = "stop"
                fields = fields.add(key="message").value.kvlist_value.values
            fields.add(key="content").value.string_value = text
    return [Request("logs", request.SerializeToString()), _spans(calls, lambda _: {})]


def otlp_json(calls: Sequence[Call]) -> list[Request]:
    def span(call: Call) -> dict[str, Any]:
        trace_id, span_id = _ids(call)
        return {
            "traceId": trace_id.hex(),
            "spanId": span_id.hex(),
            "name": "chat",
            "startTimeUnixNano": str(_nanoseconds(call)),
            "endTimeUnixNano": str(_nanoseconds(call) + 10**9),
            "attributes": [
                {"key": k, "value": {"stringValue" if isinstance(v, str) else "intValue": str(v)}}
                for k, v in (_metadata(call) | _blob_content(call)).items()
            ],
        }

    export = {"resourceSpans": [{"scopeSpans": [{"spans": [span(call) for call in calls]}]}]}
    return [Request("traces", msgspec.json.encode(export), "application/json")]


def litellm(calls: Sequence[Call]) -> list[Request]:
    return [Request("litellm", b"[%b]" % b",".join(map(litellm_line, calls)), "application/json")]


def litellm_line(call: Call) -> bytes:
    message = {"role": "assistant", "content": call.answer}
    payload = {
        "id": _response_id(call),
        "call_type": "acompletion",
        "status": "success",
        "model": _MODEL,
        "startTime": _nanoseconds(call) / 1e9,
        "endTime": _nanoseconds(call) / 1e9 + 1,
        "prompt_tokens": 300,
        "completion_tokens": len(call.answer) // 4,
        "model_parameters": {"max_tokens": 512},
        "messages": [{"role": role, "content": text} for role, text in call.messages],
        "response": {"choices": [{"message": message, "finish_reason": "stop"}]},
    }
    return msgspec.json.encode(payload) + b"\n"


def _spans(calls: Sequence[Call], content: Callable[[Call], Attributes]) -> Request:
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for call in calls:
        trace_id, span_id = _ids(call)
        add = spans.add(
            trace_id=trace_id,
            span_id=span_id,
            name="chat",
            start_time_unix_nano=_nanoseconds(call),
            end_time_unix_nano=_nanoseconds(call) + 10**9,
        ).attributes.add
        for key, value in (_metadata(call) | content(call)).items():
            if isinstance(value, str):
                add(key=key).value.string_value = value
            else:
                add(key=key).value.int_value = value
    return Request("traces", request.SerializeToString())


def _metadata(call: Call) -> Attributes:
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": _MODEL,
        "gen_ai.request.max_tokens": 512,
        "gen_ai.response.model": _MODEL,
        "gen_ai.response.id": _response_id(call),
        "gen_ai.usage.input_tokens": 300,
        "gen_ai.usage.output_tokens": len(call.answer) // 4,
    }


def _blob_content(call: Call) -> Attributes:
    def encoded(messages: list[tuple[str, str]]) -> str:
        shaped = [{"role": r, "parts": [{"type": "text", "content": t}]} for r, t in messages]
        return msgspec.json.encode(shaped).decode()

    return {
        "gen_ai.input.messages": encoded(call.messages),
        "gen_ai.output.messages": encoded([("assistant", call.answer)]),
    }


def _flattened_content(call: Call) -> Attributes:
    places = [(f"gen_ai.prompt.{n}", message) for n, message in enumerate(call.messages)]
    places.append(("gen_ai.completion.0", ("assistant", call.answer)))
    return {
        f"{place}.{field}": value
        for place, (role, text) in places
        for field, value in (("role", role), ("content", text))
    }


def _ids(call: Call) -> tuple[bytes, bytes]:
    """Distinct, and scattered as real ids are: counting up would flatter deduplication."""
    scattered = ((call.number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128).to_bytes(16)
    return scattered, scattered[8:]


def _response_id(call: Call) -> str:
    return f"chatcmpl-{_ids(call)[1].hex()}"


def _nanoseconds(call: Call) -> int:
    return _START * 10**9 + call.number * 10**7
