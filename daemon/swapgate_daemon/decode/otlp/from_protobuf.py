"""OTLP/protobuf."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from google.protobuf.message import DecodeError

from swapgate_core.chat.values import MAX_ITEMS, as_text, few
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import stable_id
from swapgate_daemon.decode.memo import Memo
from swapgate_daemon.decode.otlp.protobuf_columns import decode_all
from swapgate_daemon.decode.otlp.protobuf_values import (
    NAMES,
    from_columns,
    to_attributes,
    to_id,
    to_text,
    to_value,
    to_values,
)
from swapgate_daemon.decode.otlp.records import (
    STATUS_ERROR,
    Attributes,
    Group,
    LogRecord,
    Span,
    SpanEvent,
    check_count,
)
from swapgate_daemon.decode.otlp.wire import parse
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, nanoseconds


def groups(body: bytes, *, logs: bool) -> list[Group]:
    """Split an export request. Raises InputError if it is not one."""
    try:
        request = parse("Request", body)
    except DecodeError as error:
        raise InputError(
            "The body is not an OTLP export request in protobuf",
            "Check the exporter's protocol, content type and compression.",
        ) from error
    decode = _log_record if logs else _span
    show = functools.partial(_show, "LogPairs" if logs else "SpanPairs")
    at_once = functools.partial(decode_all, logs=logs)
    found: list[Group] = []
    check_count(len(request.resources))
    for resource in request.resources:
        check_count(len(found) + len(resource.scopes))
        shared = _RESOURCES[resource.resource]
        for scope in resource.scopes:
            check_count(len(scope.records))
            found.append(Group(scope.records[:], decode, shared, show, at_once))
    return found


def _resource(raw: bytes) -> Attributes:
    with contextlib.suppress(InputError, DecodeError):
        return to_attributes(parse("Pairs", raw).pairs)
    return {}


def _span(record: bytes, resource: Attributes) -> Span:
    span = parse("Span", record)
    columns = span.attributes
    keys, values = few(columns.keys, "attributes")[:], columns.values[:]
    if len(keys) != len(values):  # an attribute has no value, so the columns are out of step
        pairs = few(parse("SpanPairs", record).pairs, "attributes")
        keys, values = [pair.key for pair in pairs], [pair.value for pair in pairs]
    found = Span(
        to_id(span.trace_id, TRACE_DIGITS),
        to_id(span.span_id, SPAN_DIGITS),
        nanoseconds(span.start),
        nanoseconds(span.end),
        _KEYS[tuple(keys)],
        to_values(values),
        resource,
        None,
        (),
        span.dropped_attributes > 0,
        False,
        to_id(parent, SPAN_DIGITS) if (parent := span.parent_id) else "",
    )
    if span.HasField("links"):
        found.link = _only_link(span.links)
    if span.HasField("status") and span.status.code == STATUS_ERROR:
        found.failure = to_text(span.status.message)
    if events := span.events:
        found.events = [
            SpanEvent(to_text(event.name), to_attributes(event.pairs))
            for event in few(events, "events")
        ]
        found.dropped_events = span.dropped_events > 0
    return found


def _only_link(links: Any) -> tuple[str, str] | None:
    if len(links.span_ids) != 1 or len(links.trace_ids) != 1:
        return None
    return to_id(links.trace_ids[0], TRACE_DIGITS), to_id(links.span_ids[0], SPAN_DIGITS)


def _log_record(record: bytes, resource: Attributes) -> LogRecord:
    log = parse("LogRecord", record)
    attributes = from_columns(log.attributes, 0) if log.HasField("attributes") else {}
    body = from_columns(log.body.object.columns, 1)
    if attributes is None or body is None:
        plain = parse("LogPairs", record)
        attributes, body = to_attributes(plain.pairs), to_value(plain.body)
    return LogRecord(
        to_id(log.trace_id, TRACE_DIGITS),
        to_id(log.span_id, SPAN_DIGITS),
        nanoseconds(log.time) or nanoseconds(log.observed),
        NAMES[log.name],
        body,
        attributes,
        resource,
    )


_RESOURCES = Memo(_resource, 2**16)  # a sender repeats its own in every request
_KEYS: Memo[tuple[bytes, ...], tuple[str, ...]] = Memo(lambda keys: tuple(map(to_text, keys)))


def _show(kind: str, record: bytes) -> str:
    """The attributes that can be read. Raw bytes would glue lengths to text, and hide PII."""
    shown: Attributes = {"digest": stable_id(record)}
    with contextlib.suppress(InputError, DecodeError):
        for pair in parse(kind, record).pairs[:MAX_ITEMS]:
            shown[to_text(pair.key)] = "(unreadable)"
            with contextlib.suppress(InputError, DecodeError):
                shown[to_text(pair.key)] = to_value(pair.value, depth=2)
    return as_text(shown)
