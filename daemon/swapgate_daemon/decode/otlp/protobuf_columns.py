"""Many protobuf spans or log records at once, where they all have the same fields.

Protobuf merges messages that follow one another, which gives each field as a column. A sender
writes a field once in a record and a key once in an object, so a full column is in step.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from swapgate_core.chat.items import count_items
from swapgate_daemon.decode.faults import UNREADABLE
from swapgate_daemon.decode.otlp.protobuf_values import (
    NAMES,
    OBJECT_TAG,
    to_column,
    to_id,
    to_value,
)
from swapgate_daemon.decode.otlp.records import STATUS_ERROR, Attributes, LogRecord, Span
from swapgate_daemon.decode.otlp.wire import parse
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, nanoseconds

_FEWEST_RECORDS = 8
_MOST_BYTES = 2**21
_MOST_KEYS = 64
_DEEPEST = 2
_OBJECT = bytes([OBJECT_TAG])


class _UnevenError(ValueError):
    """Some of the messages have a field or a key that others lack."""


def decode_all(
    records: Sequence[bytes], resource: Attributes, *, logs: bool
) -> Sequence[Span | LogRecord] | None:
    """None if they are to be decoded one by one, which also finds the one that is malformed."""
    if len(records) < _FEWEST_RECORDS or sum(map(len, records)) > _MOST_BYTES:
        return None
    kind, decode = ("LogColumns", _log_records) if logs else ("SpanColumns", _spans)
    try:
        return decode(parse(kind, b"".join(records)), len(records), resource)
    except UNREADABLE:
        return None


def _spans(columns: Any, count: int, resource: Attributes) -> Sequence[Span | LogRecord]:
    has_failure = any(parse("Status", raw).code == STATUS_ERROR for raw in set(columns.status))
    if has_failure or columns.events or columns.links or any(columns.dropped_attributes):
        raise _UnevenError
    traces, ids, parents = (
        _column(each, count, b"") for each in (columns.trace_id, columns.span_id, columns.parent_id)
    )
    starts, ends = (_column(each, count, 0) for each in (columns.start, columns.end))
    keys, values = _members(columns.attributes, count, 0)
    found = list(
        map(
            Span,
            _ids(traces, TRACE_DIGITS),
            _ids(ids, SPAN_DIGITS),
            map(nanoseconds, starts),
            map(nanoseconds, ends),
            itertools.repeat(keys),
            map(list, zip(*values, strict=True)) if keys else ([] for _ in ids),
            itertools.repeat(resource),
        )
    )
    if columns.parent_id:
        for span, parent in zip(found, _ids(parents, SPAN_DIGITS), strict=True):
            span.parent_id = parent
    return found


def _log_records(columns: Any, count: int, resource: Attributes) -> Sequence[Span | LogRecord]:
    names = list(map(NAMES.__getitem__, _column(columns.name, count, b"")))
    times = zip(_column(columns.time, count, 0), _column(columns.observed, count, 0), strict=True)
    return list(
        map(
            LogRecord,
            _ids(_column(columns.trace_id, count, b""), TRACE_DIGITS),
            _ids(_column(columns.span_id, count, b""), SPAN_DIGITS),
            [(time and nanoseconds(time)) or nanoseconds(observed) for time, observed in times],
            names,
            _bodies(_column(columns.body, count, b""), names),
            _objects(columns.attributes, count, 0),
            itertools.repeat(resource),
        )
    )


def _column(values: Sequence[Any], count: int, absent: object) -> Sequence[Any]:
    if len(values) not in (0, count):
        raise _UnevenError
    return values[:] or [absent] * count


def _ids(column: Sequence[bytes], digits: int) -> Iterable[str]:
    return map({raw: to_id(raw, digits) for raw in set(column)}.__getitem__, column)


def _bodies(column: Sequence[bytes], names: Sequence[str]) -> Iterable[Any]:
    """Records of one name mostly have bodies with the same keys."""
    by_name = defaultdict(list)
    for name, raw in zip(names, column, strict=True):
        by_name[name].append(raw)
    decoded = {name: iter(_values(own, 0)) for name, own in by_name.items()}
    return map(next, map(decoded.__getitem__, names))


def _values(column: Sequence[bytes], depth: int) -> list[Any]:
    if depth < _DEEPEST and all(map(bytes.startswith, column, itertools.repeat(_OBJECT))):
        try:
            return _objects(
                parse("Object", b"".join(column)).object.columns, len(column), depth + 1
            )
        except _UnevenError:
            return [to_value(raw, depth) for raw in column]
    return to_column(column, depth)


def _objects(columns: Any, count: int, depth: int) -> list[Attributes]:
    objects: list[Attributes] = [{} for _ in range(count)]
    for name, values in zip(*_members(columns, count, depth), strict=True):
        for members, value in zip(objects, values, strict=True):
            members[name] = value
    return objects


def _members(columns: Any, count: int, depth: int) -> tuple[tuple[str, ...], list[list[Any]]]:
    """The keys that each of so many objects has, and for each key its column of values."""
    width = len(columns.keys) // count
    if width > _MOST_KEYS or not width * count == len(columns.keys) == len(columns.values):
        raise _UnevenError
    keys = columns.keys[:]
    if keys != keys[:width] * count or len(set(keys[:width])) < width:
        raise _UnevenError
    count_items(len(keys))
    values = columns.values[:]
    names = tuple(map(NAMES.__getitem__, keys[:width]))
    return names, [_values(values[place::width], depth) for place in range(width)]
