"""The file of changes that are acknowledged but not yet in the live database.

An entry is one transaction: a header, then an Arrow stream for each change. The file is emptied
once the database has taken the entries over, and the next ones get a higher generation. So an
entry that a kill left behind is not applied twice.
"""

from __future__ import annotations

import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from swapgate_core.store.files import DamagedStoreError

_FIELDS = struct.Struct("<QQI")  # the generation, and the size and checksum of the streams
_HEADER_SIZE = _FIELDS.size + 4  # with a checksum of the fields
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
_TABLE, _KIND = b"table", b"kind"


class Change(NamedTuple):
    kind: str  # "insert", or "delete" for rows that this generation inserted, by their one column
    table: str
    rows: pa.Table


class Entry(NamedTuple):
    generation: int
    changes: Sequence[Change]


def append_entry(path: Path, entry: Entry) -> int:
    """Return the file's size once the entry is on disk."""
    parts = [part for change in entry.changes for part in _stream(change)]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.writelines([_header(entry.generation, sum(map(len, parts)), checksum), *parts])
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def read_entries(path: Path) -> Iterator[Entry]:
    """A last entry that a crash cut short was never acknowledged, and is left out.

    Raises DamagedStoreError on reaching any other that is not whole.
    """
    rest = memoryview(path.read_bytes())
    while len(rest) >= _HEADER_SIZE:
        generation, size, checksum = _FIELDS.unpack_from(rest)
        header, body = rest[:_HEADER_SIZE], rest[_HEADER_SIZE : _HEADER_SIZE + size]
        if header == _header(generation, size, checksum) and len(body) < size:
            return
        if header != _header(generation, len(body), zlib.crc32(body)):
            raise DamagedStoreError(f"{path} cannot be read to its end")
        yield Entry(generation, list(_changes(body)))
        rest = rest[_HEADER_SIZE + size :]


def _header(generation: int, size: int, checksum: int) -> bytes:
    fields = _FIELDS.pack(generation, size, checksum)
    return fields + zlib.crc32(fields).to_bytes(4, "little")


def _stream(change: Change) -> list[pa.Buffer | bytes]:
    """In parts, since a stream writer's buffer copies them again and again as it grows."""
    schema = change.rows.schema.with_metadata({_KIND: change.kind, _TABLE: change.table})
    batches = (batch.serialize() for batch in change.rows.to_batches())
    return [schema.serialize(), *batches, _END_OF_STREAM]


def _changes(body: memoryview) -> Iterator[Change]:
    source = pa.BufferReader(body)
    while source.tell() < len(body):
        rows = pa.ipc.open_stream(source).read_all()
        kind, table = (rows.schema.metadata[key].decode() for key in (_KIND, _TABLE))
        yield Change(kind, table, rows.replace_schema_metadata())
