"""Many protobuf log records at once, where they all have the same fields.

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
    to_id,
    to_value,
    to_values,
)
from swapgate_daemon.decode.otlp.records import Attributes, LogRecord
from swapgate_daemon.decode.otlp.wire import parse
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, nanoseconds

_FEWEST_RECORDS = 8
_MOST_BYTES = 2**21
_MOST_KEYS = 64
_DEEPEST = 2


class _UnevenError(ValueError):
    """Some of the messages have a field or a key that others lack."""


def log_records(records: Sequence[bytes], resource: Attributes) -> list[LogRecord] | None:
    """None if they are to be decoded one by one, which also finds the one that is malformed."""
    if len(records) < _FEWEST_RECORDS or sum(map(len, records)) > _MOST_BYTES:
        return None
    try:
        return _decode(parse("LogColumns", b"".join(records)), len(records), resource)
    except UNREADABLE:
        return None


def _decode(columns: Any, count: int, resource: Attributes) -> list[LogRecord]:
    def column(values: Sequence[Any], absent: object) -> Sequence[Any]:
        if len(values) not in (0, count):
            raise _UnevenError
        return values[:] or [absent] * count

    names = list(map(NAMES.__getitem__, column(columns.name, b"")))
    times = zip(column(columns.time, 0), column(columns.observed, 0), strict=True)
    return list(
        map(
            LogRecord,
            _ids(column(columns.trace_id, b""), TRACE_DIGITS),
            _ids(column(columns.span_id, b""), SPAN_DIGITS),
            [(time and nanoseconds(time)) or nanoseconds(observed) for time, observed in times],
            names,
            _bodies(column(columns.body, b""), names),
            _objects(columns.attributes, count, 0),
            itertools.repeat(resource),
        )
    )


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
    if depth < _DEEPEST and {raw[:1] for raw in column} == {bytes([OBJECT_TAG])}:
        try:
            return _objects(
                parse("Object", b"".join(column)).object.columns, len(column), depth + 1
            )
        except _UnevenError:
            return [to_value(raw, depth) for raw in column]
    return to_values(column, depth)


def _objects(columns: Any, count: int, depth: int) -> list[Attributes]:
    width = len(columns.keys) // count
    if width > _MOST_KEYS or not width * count == len(columns.keys) == len(columns.values):
        raise _UnevenError
    keys, values = columns.keys[:], columns.values[:]
    if keys != keys[:width] * count or len(set(keys[:width])) < width:
        raise _UnevenError
    count_items(len(keys))
    objects: list[Attributes] = [{} for _ in range(count)]
    for place, key in enumerate(keys[:width]):
        name = NAMES[key]
        for members, value in zip(objects, _values(values[place::width], depth), strict=True):
            members[name] = value
    return objects
