"""Immutable Parquet files."""

from __future__ import annotations

import operator
import os
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swapgate_core.datadir import DataDir
from swapgate_core.files import fsync

_REPETITIVE = ["source", "service", "model", "response_model", "provider", "status", "params"]


class Segment(NamedTuple):
    stream: str
    name: str
    rows: int
    bytes: int  # in memory, not on disk
    first_ts: datetime
    last_ts: datetime

    def path(self, data: DataDir) -> Path:
        return data.segments / self.stream / self.name

    def spans(self, time: datetime) -> bool:
        return self.first_ts <= time <= self.last_ts


def list_segments(database: duckdb.DuckDBPyConnection) -> list[Segment]:
    return [Segment(*row) for row in database.execute("from segments order by name").fetchall()]


def read_parquet(where: Path | pa.NativeFile, columns: Sequence[str] | None = None) -> pa.Table:
    with pq.ParquetFile(where) as file:
        return file.read(columns, use_threads=False)


class Encoder:
    """Parquet in memory. Rows can be encoded as they come, so that finishing is quick."""

    def __init__(self, schema: pa.Schema) -> None:
        self.tables: list[pa.Table] = []
        self._sink = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(
            self._sink,
            schema,
            compression="zstd",
            compression_level=1,
            use_dictionary=_REPETITIVE,
            write_statistics=["ts"],  # statistics would copy text into the footer
            store_schema=False,
        )

    def has_begun(self, tables: Sequence[pa.Table]) -> bool:
        """Whether what is encoded so far is the start of these very tables."""
        return len(self.tables) <= len(tables) and all(map(operator.is_, self.tables, tables))

    def catch_up(self, tables: Sequence[pa.Table]) -> None:
        if rest := tables[len(self.tables) :]:
            self._writer.write_table(pa.concat_tables(rest))
            self.tables += rest

    def finish(self) -> memoryview:
        self._writer.close()
        return memoryview(self._sink.getvalue())


def to_parquet(table: pa.Table) -> memoryview:
    encoder = Encoder(table.schema)
    encoder.catch_up([table])
    return encoder.finish()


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
