"""OpenTelemetry export requests, and bare records, read one record at a time."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from swapgate_core.chat.values import as_object, first
from swapgate_core.errors import InputError
from swapgate_daemon.decode import repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.documents import read_record, read_rows, rows_of_page
from swapgate_daemon.decode.faults import UNREADABLE, reject_reason
from swapgate_daemon.decode.otlp import bare, from_json, from_protobuf, jaeger
from swapgate_daemon.decode.otlp.records import Group, LogRecord, Span, check_count
from swapgate_daemon.decode.spans import logs
from swapgate_daemon.decode.spans.reader import add_span

_RECORDS_AT_ONCE = 128  # one odd record sends them all the slow way


def read(record: bytes, origin: Origin, batch: Batch) -> None:
    """Read an OTLP/JSON export request, a download from Tempo or Jaeger, or one bare record."""
    if (groups := from_json.groups(record)) is not None:
        read_groups(groups, origin, batch)
    elif not isinstance(document := repair.decode(record, repair.ANY), dict):
        batch.skipped[UNRECOGNISED] += 1
    elif "resourceSpans" in (export := as_object(first(document, "trace", "result"))):
        read_groups(from_json.groups(msgspec.json.encode(export)) or (), origin, batch)
    elif (rows := rows_of_page(document)) is not None:
        read_rows(rows, _read_row, origin, batch)
    else:
        _read_row(document, origin, batch)


def _read_row(row: dict[str, Any], origin: Origin, batch: Batch) -> None:
    if isinstance(found := bare.record_of(row), Span):
        add_span(found, origin, batch)
    elif found:
        reader = logs.Reader(origin, batch)
        reader.read(found)
        reader.finish()
    elif "traceID" in row and isinstance(spans := row.get("spans"), list):
        read_rows(spans, functools.partial(_read_jaeger, row.get("processes")), origin, batch)
    elif row.keys() & {"resource_spans", "resource_logs"}:
        raise InputError("The export's keys are in snake_case", "OTLP/JSON needs lowerCamelCase.")
    else:
        batch.skipped[UNRECOGNISED] += 1


def _read_jaeger(processes: Any, span: dict[str, Any], origin: Origin, batch: Batch) -> None:
    add_span(jaeger.span_of(span, processes), origin, batch)


def read_export(
    signal: Literal["traces", "logs"],
    body: bytes,
    encoding: Literal["protobuf", "json"],
    origin: Origin,
    batch: Batch,
) -> None:
    """Read an OTLP export request. Raises only if it is refused as a whole."""
    if encoding == "protobuf":
        groups: list[Group] | None = from_protobuf.groups(body, logs=signal == "logs")
    else:
        groups = from_json.groups(body or b"{}")
    if groups is not None:
        check_count(sum(len(group.records) for group in groups))
        read_groups(groups, origin, batch)
    elif not isinstance(document := repair.decode(body or b"{}", repair.ANY), dict):
        raise InputError("The body is not an OTLP export request", "Send a JSON object.")
    elif document:
        read_record(body, origin, batch)


def read_groups(groups: Iterable[Group], origin: Origin, batch: Batch) -> None:
    log_reader = logs.Reader(origin, batch)
    for records, decode, resource, show, decode_all in groups:
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            encoded = records[start : start + _RECORDS_AT_ONCE]
            decoded = (decode_all and decode_all(encoded, resource)) or itertools.repeat(None)
            record: Span | LogRecord | None
            for item, record in zip(encoded, decoded, strict=False):
                try:
                    record = record or decode(item, resource)
                    if isinstance(record, Span):
                        add_span(record, origin, batch)
                    else:
                        log_reader.read(record)
                except UNREADABLE as error:
                    batch.reject(origin, reject_reason(error), _show(record) or show(item))
    log_reader.finish()


def _show(record: Span | LogRecord | None) -> str | None:
    if record is None:
        return None
    fields = msgspec.structs.asdict(record)
    if isinstance(record, Span):
        fields["attributes"] = dict(zip(fields.pop("keys"), fields.pop("values"), strict=True))
    return msgspec.json.encode({key: value for key, value in fields.items() if value}).decode()
