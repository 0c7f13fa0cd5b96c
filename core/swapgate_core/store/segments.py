"""Immutable Parquet files."""

from __future__ import annotations

import bisect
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
from swapgate_core.store import files


class Segment(NamedTuple):
    stream: str
    name: str
    rows: int
    bytes: int  # in memory, not on disk
    first_ts: datetime
    last_ts: datetime
    width: int  # its number of columns, which tells the formats apart

    def path(self, data: DataDir) -> Path:
        return data.segments / self.stream / self.name

    def read(self, data: DataDir, columns: Sequence[str] | None = None) -> pa.Table:
        try:
            return read_parquet(self.path(data), self.stream, columns)
        except (PermissionError, MemoryError):
            raise
        except (pa.ArrowException, OSError) as error:
            raise files.DamagedStoreError(f"Cannot read {self.path(data)}: {error}") from error

    def spans(self, time: datetime) -> bool:
        return self.first_ts <= time <= self.last_ts

    def spans_any(self, times: Sequence[datetime]) -> bool:
        """`times` are in order."""
        return bisect.bisect_left(times, self.first_ts) < bisect.bisect_right(times, self.last_ts)


def list_segments(database: duckdb.DuckDBPyConnection) -> list[Segment]:
    return [Segment(*row) for row in database.execute("from segments order by name").fetchall()]


class Encoded(NamedTuple):
    """Rows as Parquet in memory."""

    content: memoryview
    rows: int
    bytes: int
    first_ts: datetime
    last_ts: datetime
    width: int

    @classmethod
    def of(cls, table: pa.Table, content: memoryview | None = None) -> Encoded:
        first, last = pc.min_max(table["ts"]).as_py().values()
        return cls(
            content or to_parquet(table), len(table), table.nbytes, first, last, table.num_columns
        )

    def write(self, data: DataDir, stream: str) -> Segment:
        """Write and flush a new file. It is no part of the store until a transaction lists it."""
        segment = Segment(stream, new_name(), *self[1:])
        path = segment.path(data)
        files.mark(path, files.NEW)
        try:
            path.write_bytes(self.content)
            data.protect(path)
            fsync(path)
        except OSError:
            path.unlink(missing_ok=True)
            raise
        fsync(path.parent)
        return segment


def new_name() -> str:
    """It starts with the time, which `has_expired` reads."""
    return f"{time.time_ns():x}-{os.urandom(4).hex()}.parquet"


def write_segment(
    data: DataDir, stream: str, table: pa.Table, content: memoryview | None = None
) -> Segment:
    return Encoded.of(table, content).write(data, stream)
