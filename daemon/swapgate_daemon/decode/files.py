"""Cutting a whole file into frames, whether it is JSON, CSV or Parquet."""

from __future__ import annotations

import codecs
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import IO, Any, cast

import msgspec

from swapgate_core.chat.values import as_object, fold
from swapgate_core.errors import InputError
from swapgate_core.sheets import read_sheet
from swapgate_daemon.decode.batch import stable_id
from swapgate_daemon.decode.documents import PAGE_KEYS, rows_of_page
from swapgate_daemon.decode.formats import FORMATS
from swapgate_daemon.decode.frames import open_log
from swapgate_daemon.decode.framing import Frame, Kind, read_pieces

_ROWS_A_PIECE = 256
_RECORDS_LOOKED_AT = 20
_encode = msgspec.json.Encoder(enc_hook=str).encode


class WrongFormatError(InputError):
    pass


def file_frames(file: io.BufferedReader, source: str) -> Iterator[list[Frame]]:
    """Raises WrongFormatError, before any frame, if the file is clearly of another format."""
    pieces = _pieces(open_log(file), source)
    head = next(pieces, [])
    records = (frame.data for frame in head if frame.kind is Kind.RECORD)
    _check_format(list(map(_keys, itertools.islice(records, _RECORDS_LOOKED_AT))), source)
    yield head
    yield from pieces


def _pieces(content: io.BufferedIOBase, source: str) -> Iterator[list[Frame]]:
    start = cast(io.BufferedReader, content).peek(1).removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"PAR1"):
        return _in_pieces(_parquet_rows(content))
    if start and not start.startswith((b"{", b"[")) and _is_sheet(start, source):
        return _in_pieces(_csv_rows(cast(IO[bytes], content)))
    return (piece.frames for piece in read_pieces(content.read))


def _is_sheet(start: bytes, source: str) -> bool:
    """Logs begin with text too, so for their formats only a header on the first line counts."""
    if FORMATS[source].has_tables:
        return b"\n{" not in start
    return _is_header(
        start.partition(b"\n")[0].decode(errors="replace").replace('"', "").split(",")
    )


def _is_header(cells: list[str]) -> bool:
    keys = set(map(fold, cells))
    return any(each.has(keys) for each in FORMATS.values() if each.has_tables)


def _csv_rows(content: IO[bytes]) -> Iterator[tuple[Kind, Any, int]]:
    needs = "the columns of the export; for feedback, score and one of response_id and trace_id"
    for line, cells, surplus in read_sheet(content, _is_header, needs):
        yield (Kind.RAGGED, [cells, surplus], line) if surplus else (Kind.RECORD, cells, line)


def _parquet_rows(content: io.BufferedIOBase) -> Iterator[tuple[Kind, Any, int]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        batches = pq.ParquetFile(content).iter_batches(_ROWS_A_PIECE)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from ((Kind.RECORD, row, number) for number, row in enumerate(rows, 1))
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from error


def _in_pieces(rows: Iterable[tuple[Kind, Any, int]]) -> Iterator[list[Frame]]:
    frames, mark = [], ""
    for kind, row, line in rows:
        mark = stable_id(mark, data := _encode(row))
        frames.append(Frame(kind, data, line, mark))
        if len(frames) == _ROWS_A_PIECE:
            yield frames
            frames = []
    yield frames


def _keys(record: bytes) -> set[str]:
    """Those of a record or, for a page, of its first row. Values are skipped undecoded."""
    try:
        fields = msgspec.json.decode(record, type=dict[str, msgspec.Raw])
    except (ValueError, RecursionError):
        return set()
    if not fields.keys().isdisjoint(PAGE_KEYS):
        rows = rows_of_page(as_object(record.decode(errors="replace")))
        fields = as_object(rows[0]) if rows else fields
    return set(map(fold, fields))


def _check_format(records: list[set[str]], source: str) -> None:
    if any(map(FORMATS[source].has, records)):
        return
    for name, other in FORMATS.items():
        if records and all(map(other.has, records)):
            raise WrongFormatError(f"It holds {name} records", f"Use --from {name}.")
