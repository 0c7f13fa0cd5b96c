"""OTLP/protobuf."""

from __future__ import annotations

import base64
import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any

from google.protobuf.message import DecodeError

from swapgate_core.chat.values import MAX_ITEMS, MAX_NESTING, as_text, few, too_deep
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import stable_id
from swapgate_daemon.decode.memo import Memo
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
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds

_ZERO_IDS = ("0" * TRACE_DIGITS, "0" * SPAN_DIGITS)
_TEXT_TAG, _OBJECT_TAG = 0x0A, 0x32  # fields 1 and 6, length-delimited
_SHORT = 26  # values up to this many bytes (numbers, model names) mostly repeat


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
    found: list[Group] = []
    check_count(len(request.resources))
    for resource in request.resources:
        check_count(len(found) + len(resource.scopes))
        shared = {}
        with contextlib.suppress(InputError, DecodeError):
            shared = _attributes(parse("Pairs", resource.resource).pairs)
        for scope in resource.scopes:
            check_count(len(scope.records))
            found.append(Group(scope.records[:], decode, shared, show))
    return found


def _span(record: bytes, resource: Attributes) -> Span:
    span = parse("Span", record)
    columns = span.attributes
    keys, values = few(columns.keys, "attributes")[:], columns.values[:]
    if len(keys) != len(values):  # an attribute has no value, so the columns are out of step
        pairs = few(parse("SpanPairs", record).pairs, "attributes")
        keys, values = [pair.key for pair in pairs], [pair.value for pair in pairs]
    found = Span(
        _id(span.trace_id, TRACE_DIGITS),
        _id(span.span_id, SPAN_DIGITS),
        nanoseconds(span.start),
        nanoseconds(span.end),
        _KEYS[tuple(keys)],
        [_SHORT_VALUES[value] if len(value) <= _SHORT else _value(value) for value in values],
        resource,
        None,
        (),
        span.dropped_attributes > 0,
        False,
        _id(parent, SPAN_DIGITS) if (parent := span.parent_id) else "",
    )
    if span.HasField("links"):
        found.link = _only_link(span.links)
    if span.HasField("status") and span.status.code == STATUS_ERROR:
        found.failure = _text(span.status.message)
    if events := span.events:
        found.events = [
            SpanEvent(_text(event.name), _attributes(event.pairs))
            for event in few(events, "events")
        ]
        found.dropped_events = span.dropped_events > 0
    return found


def _only_link(links: Any) -> tuple[str, str] | None:
    if len(links.span_ids) != 1 or len(links.trace_ids) != 1:
        return None
    return _id(links.trace_ids[0], TRACE_DIGITS), _id(links.span_ids[0], SPAN_DIGITS)


def _log_record(record: bytes, resource: Attributes) -> LogRecord:
    log = parse("LogRecord", record)
    attributes = _from_columns(log.attributes, 0) if log.HasField("attributes") else {}
    body = _from_columns(log.body.object.columns, 1)
    if attributes is None or body is None:
        plain = parse("LogPairs", record)
        attributes, body = _attributes(plain.pairs), _value(plain.body)
    return LogRecord(
        _id(log.trace_id, TRACE_DIGITS),
        _id(log.span_id, SPAN_DIGITS),
        nanoseconds(log.time) or nanoseconds(log.observed),
        _NAMES[log.name],
        body,
        attributes,
        resource,
    )


def _from_columns(columns: Any, depth: int) -> Attributes | None:
    """None if there are none, or a key has no value, so that the columns are out of step."""
    keys, values = columns.keys, columns.values
    if (count := len(keys)) != len(values) or not count:
        return None
    if count == 1:
        return {_NAMES[keys[0]]: _value(values[0], depth)}
    found = {}
    for key, value in zip(few(keys, "attributes")[:], values[:], strict=False):
        found[_NAMES[key]] = _SHORT_VALUES[value] if len(value) <= _SHORT else _value(value, depth)
    return found


def _id(raw: bytes, digits: int) -> str:
    text = raw.hex()
    return text if len(text) == digits and text not in _ZERO_IDS else hex_id(text, digits)


def _text(raw: bytes) -> str:
    return raw.decode("utf-8", "replace")


def _attributes(pairs: Sequence[Any], depth: int = 0) -> Attributes:
    found = {}
    for pair in few(pairs, "attributes")[:]:  # a slice is quicker to walk than the container
        found[_NAMES[pair.key]] = _value(pair.value, depth)
    return found


def _value(raw: bytes, depth: int = 0) -> Any:
    if len(raw) > 2 and raw[0] == _TEXT_TAG:  # text under 16 KB: cut off the tag and the length
        if raw[1] < 0x80:
            return raw[2:].decode("utf-8", "replace")
        if raw[2] < 0x80:
            return raw[3:].decode("utf-8", "replace")
    if depth > MAX_NESTING:
        raise too_deep()
    if not raw:
        return None
    is_object = raw[0] == _OBJECT_TAG
    if is_object and (found := _from_columns(parse("Object", raw).object.columns, depth + 1)):
        return found
    return _any_value(raw, depth)


def _any_value(raw: bytes, depth: int) -> Any:
    for field, value in parse("Value", raw).ListFields():
        match field.name:
            case "text":
                return _text(value)
            case "array":
                return [_value(item, depth + 1) for item in few(value.values, "values")]
            case "object":
                return _attributes(value.pairs, depth + 1)
            case "binary":
                return base64.b64encode(value).decode()
        return value if math.isfinite(value) else None
    return None


_SHORT_VALUES, _NAMES = Memo(_value), Memo(_text)
_KEYS: Memo[tuple[bytes, ...], tuple[str, ...]] = Memo(lambda keys: tuple(map(_text, keys)))


def _show(kind: str, record: bytes) -> str:
    """The attributes that can be read. Raw bytes would glue lengths to text, and hide PII."""
    shown: Attributes = {"digest": stable_id(record)}
    with contextlib.suppress(InputError, DecodeError):
        for pair in parse(kind, record).pairs[:MAX_ITEMS]:
            shown[_text(pair.key)] = "(unreadable)"
            with contextlib.suppress(InputError, DecodeError):
                shown[_text(pair.key)] = _value(pair.value, depth=2)
    return as_text(shown)
