"""One span or log record as a JSON object of its own, as console and file exporters write it."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_count, as_name, as_object, few, first, folded
from swapgate_daemon.decode.otlp.from_json import attributes_of, failure_of, only_link
from swapgate_daemon.decode.otlp.records import Attributes, LogRecord, Span, SpanEvent
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds


def record_of(document: dict[str, Any]) -> Span | LogRecord | None:
    """None if the object is neither."""
    given = folded(document)
    ids = folded(given.get("context")) | given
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
        times = ("timestamp", "timeunixnano", "observedtimestamp", "observedtimeunixnano")
        time = next(filter(None, (nanoseconds(given.get(key)) for key in times)), None)
        name = as_name(given.get("eventname")) or ""
        return LogRecord(trace_id, span_id, time, name, given["body"], attributes, resource)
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
        span_events(given.get("events")),
        bool(as_count(given.get("droppedattributescount"))),
        bool(as_count(given.get("droppedeventscount"))),
        hex_id(first(given, "parentspanid", "parentid"), SPAN_DIGITS),
        only_link(given.get("links")),
    )


def exported_span(
    attributes: Attributes, ids: tuple[Any, Any, Any], times: tuple[Any, Any]
) -> Span:
    """The span behind a row of a tracing product's export. `ids` are trace, span and parent."""
    given = {key: value for key, value in attributes.items() if value is not None}
    return Span(
        hex_id(ids[0], TRACE_DIGITS),
        hex_id(ids[1], SPAN_DIGITS),
        nanoseconds(times[0]),
        nanoseconds(times[1]),
        tuple(given),
        list(few(given, "attributes").values()),
        {},
        parent_id=hex_id(ids[2], SPAN_DIGITS),
    )


def span_events(events: Any) -> list[SpanEvent]:
    return [_event(as_object(event)) for event in events] if isinstance(events, list) else []


def _event(event: dict[str, Any]) -> SpanEvent:
    body = {"body": event["body"]} if "body" in event else {}
    return SpanEvent(str(event.get("name")), body | attributes_of(event.get("attributes")))
