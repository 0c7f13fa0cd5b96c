"""Reading and writing the Parquet files of the store and the archive."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from swapgate_core.event import STREAMS
from swapgate_core.tables import schema_of

_REPETITIVE = ["source", "service", "model", "response_model", "provider", "status", "params"]


def read_parquet(
    where: Path | pa.NativeFile, stream: str, columns: Sequence[str] | None = None
) -> pa.Table:
    """A stream's columns, or these, by name. Those that an older file lacks are null."""
    schema = schema_of(STREAMS[stream])
    fields = [schema.field(name) for name in columns] if columns else list(schema)
    with pq.ParquetFile(where, page_checksum_verification=True) as file:
        table = file.read(columns, use_threads=False)
    stored = dict(zip(table.column_names, table.columns, strict=True))
    known = {
        f.name: stored[f.name] if f.name in stored else pa.nulls(len(table), f.type) for f in fields
    }
    return pa.table(known | stored)  # a rewrite must keep what a newer collector added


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
            write_page_checksum=True,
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
