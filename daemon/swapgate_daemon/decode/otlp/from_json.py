"""OTLP/JSON. Scalars are declared as `Any` and converted one by one, so that none can fail."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar

import msgspec

from swapgate_core.chat.values import (
    MAX_NESTING,
    as_count,
    as_integer,
    as_number,
    as_object,
    folded,
    too_deep,
)
from swapgate_core.errors import InputError
from swapgate_daemon.decode import repair
from swapgate_daemon.decode.otlp.records import (
    STATUS_ERROR,
    Attributes,
    Group,
    LogRecord,
    Span,
    SpanEvent,
    check_count,
)
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds

Member = TypeVar("Member")


class _Wire(msgspec.Struct, rename="camel", gc=False):
    pass


class _Value(_Wire):
    string_value: Any = None
    int_value: Any = None
    double_value: Any = None
    bool_value: Any = None
    bytes_value: Any = None
    array_value: _Array | None = None
    kvlist_value: _Object | None = None


_Scalar = str | int | float | bool | None
_Loose = _Value | list[Any] | _Scalar  # some senders leave a value unwrapped


class _Pair(_Wire):
    key: str = ""
    value: _Loose = None


class _Array(_Wire):
    values: list[_Loose] | None = None


class _Object(_Wire):
    values: list[_Pair] | None = None


class _Attributed(_Wire):
    attributes: list[_Pair] | dict[str, Any] | None = None


class _Event(_Attributed):
    name: Any = ""


class _Span(_Attributed):
    trace_id: Any = None
    span_id: Any = None
    parent_span_id: Any = None
    links: Any = None
    start_time_unix_nano: Any = None
    end_time_unix_nano: Any = None
    status: Any = None
    events: list[_Event] | None = None
    dropped_attributes_count: Any = None
    dropped_events_count: Any = None


class _LogRecord(_Attributed):
    trace_id: Any = None
    span_id: Any = None
    time_unix_nano: Any = None
    observed_time_unix_nano: Any = None
    event_name: Any = ""
    body: _Loose = None


# The envelope admits wrong types, so that one damaged scope or resource fails alone.
_NoList = dict[str, Any] | _Scalar
_NoObject = list[Any] | _Scalar


class _Scope(_Wire):
    spans: list[msgspec.Raw] | _NoList = None
    log_records: list[msgspec.Raw] | _NoList = None


class _Resource(_Wire):
    resource: msgspec.Raw = msgspec.Raw(b"{}")
    scope_spans: list[_Scope | _NoObject] | _NoList = None
    scope_logs: list[_Scope | _NoObject] | _NoList = None
    instrumentation_library_spans: list[_Scope | _NoObject] | _NoList = None  # its name until 1.0


class _Request(_Wire):
    resource_spans: list[_Resource | _NoObject] | None = None
    resource_logs: list[_Resource | _NoObject] | None = None
    batches: list[_Resource | _NoObject] | _NoList = None  # Tempo's name for `resourceSpans`


_REQUEST = msgspec.json.Decoder(_Request)
_ATTRIBUTED = msgspec.json.Decoder(_Attributed)
_SPAN = msgspec.json.Decoder(_Span)
_LOG_RECORD = msgspec.json.Decoder(_LogRecord)


def groups(body: bytes) -> list[Group] | None:
    """Split an export request of either signal. None if it is JSON with neither's key."""
    try:
        request = repair.decode(body, _REQUEST)
    except msgspec.ValidationError as error:
        if " - at " not in str(error):  # not even an object
            return None
        raise InputError(f"Not an OTLP export request: {error}") from error
    if request.resource_spans is None and isinstance(request.batches, list):
        request.resource_spans = request.batches
    if request.resource_spans is None and request.resource_logs is None:
        return None
    found: list[Group] = []
    misplaced: list[Any] = []
    for resource in _members(_Resource, misplaced, request.resource_spans, request.resource_logs):
        shared = {}
        with contextlib.suppress(InputError, ValueError):
            shared = _attributes(repair.decode(resource.resource, _ATTRIBUTED).attributes)
        scopes = (resource.scope_spans, resource.instrumentation_library_spans, resource.scope_logs)
        for scope in _members(_Scope, misplaced, *scopes):
            for records, decode in ((scope.spans, _span), (scope.log_records, _log_record)):
                if isinstance(records, list):
                    found.append(Group(records, decode, shared, _show))
                elif records:
                    misplaced.append(records)
    return [*found, Group([msgspec.json.encode(item) for item in misplaced], _refuse, {}, _show)]


def _members(kind: type[Member], misplaced: list[Any], *lists: Any) -> Iterator[Member]:
    for items in lists:
        listed = items if isinstance(items, list) else [items]
        check_count(len(listed))
        for item in listed:
            if isinstance(item, kind):
                yield item
            elif item:
                misplaced.append(item)


def _refuse(record: bytes, resource: Attributes) -> NoReturn:
    raise InputError("A resource, a scope or a list of them or their records has the wrong type")


def attributes_of(listed: Any) -> Attributes:
    """Attributes that are already decoded, as OTLP's list of pairs or as a plain object."""
    return _attributes(msgspec.convert({"attributes": listed}, _Attributed).attributes)


def failure_of(status: Any) -> str | None:
    """The message of an error status, or None for any other."""
    given = status if isinstance(status, dict) else {"code": status}
    code = given.get("code") or given.get("status_code")
    if not code or str(code).upper() not in (str(STATUS_ERROR), "ERROR", "STATUS_CODE_ERROR"):
        return None
    return str(given.get("message") or given.get("description") or "")


def only_link(links: Any) -> tuple[str, str] | None:
    if not (isinstance(links, list) and len(links) == 1):
        return None
    ids = folded(as_object(links[0]).get("context") or links[0])
    return hex_id(ids.get("traceid"), TRACE_DIGITS), hex_id(ids.get("spanid"), SPAN_DIGITS)


def _span(record: msgspec.Raw, resource: Attributes) -> Span:
    span = repair.decode(record, _SPAN)
    attributes = _attributes(span.attributes)
    found = Span(
        hex_id(span.trace_id, TRACE_DIGITS),
        hex_id(span.span_id, SPAN_DIGITS),
        nanoseconds(span.start_time_unix_nano),
        nanoseconds(span.end_time_unix_nano),
        tuple(attributes),
        list(attributes.values()),
        resource,
        failure_of(span.status) if span.status else None,
    )
    if span.parent_span_id:
        found.parent_id = hex_id(span.parent_span_id, SPAN_DIGITS)
    if span.links:
        found.link = only_link(span.links)
    if span.dropped_attributes_count:
        found.dropped_attributes = bool(as_count(span.dropped_attributes_count))
    if span.events:
        found.events = [SpanEvent(str(e.name), _attributes(e.attributes)) for e in span.events]
        found.dropped_events = bool(as_count(span.dropped_events_count))
    return found


def _log_record(record: msgspec.Raw, resource: Attributes) -> LogRecord:
    log = repair.decode(record, _LOG_RECORD)
    return LogRecord(
        hex_id(log.trace_id, TRACE_DIGITS),
        hex_id(log.span_id, SPAN_DIGITS),
        nanoseconds(log.time_unix_nano) or nanoseconds(log.observed_time_unix_nano),
        str(log.event_name or ""),
        _value(log.body),
        _attributes(log.attributes),
        resource,
    )


def _attributes(pairs: list[_Pair] | Attributes | None, depth: int = 0) -> Attributes:
    if not isinstance(pairs, list):
        return pairs or {}
    return {
        pair.key: (type(value := pair.value) is _Value and value.string_value)
        or _value(value, depth)
        for pair in pairs
    }


def _value(value: _Loose, depth: int = 0) -> Any:
    if not isinstance(value, _Value):
        return value
    if value.string_value is not None:
        return value.string_value
    if value.int_value is not None:
        digits = value.int_value
        is_plain = type(digits) is str and digits.isdecimal() and len(digits) < 20
        return int(digits) if is_plain else as_integer(digits)
    if value.double_value is not None:
        return as_number(value.double_value)
    if depth > MAX_NESTING:
        raise too_deep()
    if value.array_value:
        return [_value(item, depth + 1) for item in value.array_value.values or ()]
    if value.kvlist_value:
        return _attributes(value.kvlist_value.values, depth + 1)
    return value.bytes_value if value.bool_value is None else value.bool_value


def _show(record: msgspec.Raw) -> str:
    return str(record, "utf-8", "replace")
