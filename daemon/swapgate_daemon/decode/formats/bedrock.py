"""Amazon Bedrock's model invocation logs, from S3 or CloudWatch."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_count, as_name, as_number, as_object, first
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin, stable_id
from swapgate_daemon.decode.call import RawCall, set_times, to_event
from swapgate_daemon.decode.documents import row_by_row
from swapgate_daemon.decode.faults import skip_reason
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.stamps import nanoseconds
from swapgate_daemon.decode.streams import assembled

Row = dict[str, Any]


def _read_row(row: Row, origin: Origin, batch: Batch) -> None:
    row = as_object(row.get("message")) or row  # CloudWatch wraps each record
    model, request_id = as_name(row.get("modelId")), as_name(row.get("requestId"))
    if not (model and request_id):
        batch.skipped[UNRECOGNISED] += 1
        return
    if reason := skip_reason(model.rpartition("/")[2].replace("canvas", "image")):
        batch.skipped[reason] += 1
        return
    asked, answered = as_object(row.get("input")), as_object(row.get("output"))
    body = maybe_json(answered.get("outputBodyJson"))
    response = assembled(body) if isinstance(body, list) else as_object(body)
    cached, written = (
        as_count(asked.get(f"cache{way}InputTokenCount")) for way in ("Read", "Write")
    )
    call = RawCall(
        model=model,
        response_id=request_id,
        provider="aws.bedrock",
        request=_request(as_object(asked.get("inputBodyJson"))),
        response=_response(response),
        cached_tokens=cached,
        error=row.get("errorCode"),
        metadata=row.get("requestMetadata"),
    )
    event = to_event(call, "bedrock")
    event.input_tokens = event.input_tokens or as_count(
        sum(filter(None, (as_count(asked.get("inputTokenCount")), cached, written)))
    )
    event.output_tokens = event.output_tokens or as_count(answered.get("outputTokenCount"))
    event.id = stable_id("bedrock", request_id)
    set_times(event, nanoseconds(row.get("timestamp")), None)
    event.latency_ms = as_number(as_object(response.get("metrics")).get("latencyMs"))
    batch.events.append(gaps.mark_gaps(event, call.lost))


def _request(body: Row) -> Row:
    """InvokeModel passes on each maker's own body. Titan's and Llama's have no messages."""
    settings = as_object(body.get("textGenerationConfig")) | body
    own = {
        "prompt": first(body, "prompt", "inputText"),
        "max_tokens": first(settings, "max_tokens", "max_gen_len", "maxTokenCount"),
    }
    return settings | {name: value for name, value in own.items() if value is not None}


def _response(body: Row) -> Row | None:
    results = first(body, "results", "outputs")
    result = as_object(results[0]) if isinstance(results, list) and results else body
    if (text := first(result, "outputText", "generation", "text")) is None:
        return body or None
    return {"text": text, "stop_reason": first(result, "stop_reason", "completionReason")}


read = row_by_row(_read_row)
