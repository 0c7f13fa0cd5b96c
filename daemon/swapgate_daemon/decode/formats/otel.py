"""OpenTelemetry export requests, and bare records, read one record at a time."""

from __future__ import annotations

from collections.abc import Iterable

import msgspec

from swapgate_core.errors import InputError
from swapgate_daemon.decode import repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.faults import UNREADABLE, reject_reason
from swapgate_daemon.decode.otlp import bare, from_json
from swapgate_daemon.decode.otlp.records import Group, LogRecord, Span
from swapgate_daemon.decode.spans import logs
from swapgate_daemon.decode.spans.reader import read_span


def read(record: bytes, origin: Origin, batch: Batch) -> None:
    """Read an OTLP/JSON export request of either signal, or one bare span or log record."""
    if (groups := from_json.groups(record)) is not None:
        read_groups(groups, origin, batch)
        return
    document = repair.decode(record, repair.ANY)
    if found := isinstance(document, dict) and bare.record_of(document):
        _read_one(found, origin, batch, logs.Reader())
    elif isinstance(document, dict) and document.keys() & {"resource_spans", "resource_logs"}:
        raise InputError("The export's keys are in snake_case", "OTLP/JSON needs lowerCamelCase.")
    else:
        batch.skipped[UNRECOGNISED] += 1


def read_groups(groups: Iterable[Group], origin: Origin, batch: Batch) -> None:
    log_reader = logs.Reader()
    for encoded, decode, resource, show in groups:
        for item in encoded:
            record = None
            try:
                record = decode(item, resource)
                _read_one(record, origin, batch, log_reader)
            except UNREADABLE as error:
                batch.reject(origin, reject_reason(error), _show(record) or show(item))


def _read_one(record: Span | LogRecord, origin: Origin, batch: Batch, reader: logs.Reader) -> None:
    if isinstance(record, LogRecord):
        reader.read(record, origin, batch)
    elif isinstance(found := read_span(record, origin), str):
        batch.skipped[found] += 1
    else:
        batch.events.append(found)


def _show(record: Span | LogRecord | None) -> str | None:
    if record is None:
        return None
    fields = msgspec.structs.asdict(record)
    if isinstance(record, Span):
        fields["attributes"] = dict(zip(fields.pop("keys"), fields.pop("values"), strict=True))
    return msgspec.json.encode({key: value for key, value in fields.items() if value}).decode()
