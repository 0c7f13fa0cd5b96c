"""Reading one JSON document. A record that cannot be read is rejected, and costs no other."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any

from swapgate_core.chat.values import as_text, folded
from swapgate_daemon.decode import formats, repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.faults import UNREADABLE, reject_reason
from swapgate_daemon.decode.formats import FORMATS

PAGE_KEYS = ("data", "runs", "events")

Reader = Callable[[bytes, Origin, Batch], None]
RowReader = Callable[[dict[str, Any], Origin, Batch], None]


def read_record(record: bytes, origin: Origin, batch: Batch) -> None:
    """Read a document in the format that `batch.source` names, or reject it."""
    try:
        _reader(batch.source)(record, origin, batch)
    except UNREADABLE as error:
        batch.reject(origin, reject_reason(error), record.decode(errors="replace"))


@functools.cache
def _reader(source: str) -> Reader:
    read: Reader = importlib.import_module(f"{formats.__name__}.{source}").read
    return read


def rows_of_page(document: Any) -> list[Any] | None:
    """The rows of a page from a list API, or None for a document that is a record itself."""
    if not isinstance(document, dict) or document.keys() & {"id", "name", "model"}:
        return None
    rows = next((document[key] for key in PAGE_KEYS if isinstance(document.get(key), list)), None)
    if rows is None:
        return None
    keys = folded(document)
    return None if any(each.has(keys) for each in FORMATS.values()) else rows


def row_by_row(read_row: RowReader) -> Reader:
    """The reader of a format whose documents are one row each, or a page of them from an API."""

    def read(record: bytes, origin: Origin, batch: Batch) -> None:
        document = repair.decode(record, repair.ANY)
        if (rows := rows_of_page(document)) is not None:
            read_rows(rows, read_row, origin, batch)
        elif isinstance(document, dict):
            read_row(document, origin, batch)
        else:
            batch.skipped[UNRECOGNISED] += 1

    return read


def read_rows(rows: list[Any], read_row: RowReader, origin: Origin, batch: Batch) -> None:
    for number, row in enumerate(rows, 1):
        within = Origin(f"{origin.place} row {number}", f"{origin.mark} {number}")
        try:
            if isinstance(row, dict):
                read_row(row, within, batch)
            else:
                batch.reject(within, "not a JSON object", as_text(row))
        except UNREADABLE as error:
            batch.reject(within, reject_reason(error), as_text(row))
