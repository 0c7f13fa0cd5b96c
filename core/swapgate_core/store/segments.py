"""Immutable Parquet files."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.files import fsync
from swapgate_core.parquet import read_parquet, to_parquet
from swapgate_core.store.schema import FORMAT_VERSION


class Segment(NamedTuple):
    stream: str
    name: str
    rows: int
    bytes: int  # in memory, not on disk
    first_ts: datetime
    last_ts: datetime
    format: int = FORMAT_VERSION

    def path(self, data: DataDir) -> Path:
        return data.segments / self.stream / self.name

    def read(self, data: DataDir, columns: Sequence[str] | None = None) -> pa.Table:
        return read_parquet(self.path(data), self.stream, columns)

    def spans(self, time: datetime) -> bool:
        return self.first_ts <= time <= self.last_ts


def list_segments(database: duckdb.DuckDBPyConnection) -> list[Segment]:
    return [Segment(*row) for row in database.execute("from segments order by name").fetchall()]


def write_segment(
    data: DataDir, stream: str, table: pa.Table, encoded: memoryview | None = None
) -> Segment:
    """Write and flush a new file. It is no part of the store until a transaction lists it."""
    span = pc.min_max(table["ts"]).as_py()
    name = f"{time.time_ns():x}-{os.urandom(4).hex()}.parquet"
    segment = Segment(stream, name, table.num_rows, table.nbytes, span["min"], span["max"])
    path = segment.path(data)
    try:
        path.write_bytes(encoded or to_parquet(table))
        fsync(path)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    fsync(path.parent)
    return segment
