"""Spans and log records with plain values, the same whichever way they were sent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from swapgate_core.errors import TooLargeError

Attributes = dict[str, Any]

MAX_REQUEST_RECORDS = 500_000  # bytes are no bound: a record of two can cost a thousand to reject
STATUS_ERROR = 2


class SpanEvent(NamedTuple):
    name: str
    attributes: Attributes


class Span(msgspec.Struct, gc=False):
    """Ids are lower-case hex, or empty. Times are nanoseconds since 1970, or None."""

    trace_id: str
    span_id: str
    start: int | None
    end: int | None
    keys: tuple[str, ...]  # spans from one place in a program share these, so plans are cached
    values: list[Any]
    resource: Attributes
    failure: str | None = None  # the status message, possibly empty, of a span that failed
    events: Sequence[SpanEvent] = ()
    dropped_attributes: bool = False
    dropped_events: bool = False
    parent_id: str = ""
    link: tuple[str, str] | None = None  # the trace and span id of its link, if it has just one

    def get(self, key: str) -> Any:
        return self.values[self.keys.index(key)] if key in self.keys else None


class LogRecord(msgspec.Struct, gc=False):
    trace_id: str
    span_id: str
    time: int | None
    name: str
    body: Any
    attributes: Attributes
    resource: Attributes


DecodeAll = Callable[[Sequence[Any], Attributes], Sequence[Span | LogRecord] | None]


class Group(NamedTuple):
    """The records of one scope, still encoded, so that each can fail alone."""

    records: Sequence[Any]
    decode: Callable[[Any, Attributes], Span | LogRecord]
    resource: Attributes
    show: Callable[[Any], str]  # a record as text, for the `rejects` view
    decode_all: DecodeAll | None = None
    """A quicker way for many records, which gives None where it does not apply."""


def check_count(records: int) -> None:
    if records > MAX_REQUEST_RECORDS:
        raise TooLargeError(
            f"The request is over the limit of {MAX_REQUEST_RECORDS:,} records",
            "Send smaller batches.",
        )
