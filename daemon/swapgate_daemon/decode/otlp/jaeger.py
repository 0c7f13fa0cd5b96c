"""The spans of a trace that was downloaded from Jaeger."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_integer, as_name, as_object, few
from swapgate_daemon.decode.otlp.from_json import failure_of
from swapgate_daemon.decode.otlp.records import Attributes, Span, SpanEvent
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds


def span_of(span: dict[str, Any], processes: Any) -> Span:
    tags = _tags(span.get("tags"))
    process = as_object(span.get("process") or as_object(processes).get(str(span.get("processID"))))
    start = nanoseconds(span.get("startTime"))
    failed = str(tags.pop("error", None)).lower() == "true"
    code = "ERROR" if failed else tags.get("otel.status_code")
    parents = [ref for ref in _objects(span.get("references")) if ref.get("refType") == "CHILD_OF"]
    events = [_tags(log.get("fields")) for log in _objects(span.get("logs"))]
    return Span(
        _id(span.get("traceID"), TRACE_DIGITS),
        _id(span.get("spanID"), SPAN_DIGITS),
        start,
        start and start + 1000 * (as_integer(span.get("duration")) or 0),
        tuple(tags),
        list(tags.values()),
        _tags(process.get("tags")) | {"service.name": process.get("serviceName")},
        failure_of({"code": code, "message": tags.get("otel.status_description")}),
        [SpanEvent(str(fields.pop("event", "")), fields) for fields in events],
        parent_id=_id(parents[0].get("spanID"), SPAN_DIGITS) if parents else "",
    )


def _id(value: Any, digits: int) -> str:
    """Jaeger leaves out leading zeros."""
    return hex_id((as_name(value) or "").zfill(digits), digits)


def _objects(items: Any) -> list[dict[str, Any]]:
    return list(map(as_object, few(items, "attributes"))) if isinstance(items, list) else []


def _tags(items: Any) -> Attributes:
    return {str(tag.get("key")): tag.get("value") for tag in _objects(items)}
