"""One span or log record as a JSON object of its own, as console and file exporters write it."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_count, as_name, as_object, first
from swapgate_daemon.decode.otlp.from_json import attributes_of, failure_of
from swapgate_daemon.decode.otlp.records import LogRecord, Span, SpanEvent
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds


def record_of(document: dict[str, Any]) -> Span | LogRecord | None:
    """None if the object is neither."""
    # `traceId`, `trace_id` and `TraceId` are all in use.
    given = {key.replace("_", "").lower(): value for key, value in document.items()}
    ids = {k.replace("_", "").lower(): v for k, v in as_object(given.get("context")).items()}
    ids |= given
    listed = first(given, "attributes", "spanattributes")
    if listed is None and "body" in given and "eventname" in given:
        listed = {}
    if not isinstance(listed, (dict, list)):
        return None
    attributes = attributes_of(listed)
    if not (ids.keys() & {"spanid", "name", "eventname"} or any("." in key for key in attributes)):
        return None
    trace_id = hex_id(ids.get("traceid"), TRACE_DIGITS)
    span_id = hex_id(first(ids, "spanid", "id"), SPAN_DIGITS)
    resource = as_object(first(given, "resource", "resourceattributes"))
    resource = attributes_of(resource.get("attributes", resource))
    if "body" in given:
        time = nanoseconds(given.get("timestamp")) or nanoseconds(given.get("observedtimestamp"))
        name = as_name(given.get("eventname")) or ""
        return LogRecord(trace_id, span_id, time, name, given["body"], attributes, resource)
    events = given.get("events")
    return Span(
        trace_id,
        span_id,
        nanoseconds(first(given, "starttimeunixnano", "starttime", "timestamp")),
        nanoseconds(first(given, "endtimeunixnano", "endtime")),
        tuple(attributes),
        list(attributes.values()),
        resource,
        failure_of(
            given.get("status")
            or {"code": given.get("statuscode"), "message": given.get("statusmessage")}
        ),
        [_event(event) for event in map(as_object, events if isinstance(events, list) else [])],
        bool(as_count(given.get("droppedattributescount"))),
        bool(as_count(given.get("droppedeventscount"))),
    )


def _event(event: dict[str, Any]) -> SpanEvent:
    body = {"body": event["body"]} if "body" in event else {}
    return SpanEvent(str(event.get("name")), body | attributes_of(event.get("attributes")))
