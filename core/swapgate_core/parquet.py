"""Reading and writing the Parquet files of the store and the archive."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swapgate_core.event import STREAMS
from swapgate_core.tables import schema_of

ASSISTANT_TURN = b'"role":"assistant"'

_SAMPLED_ROWS = 16
_TURNS_OF_A_HISTORY = 5  # compression makes up for shorter ones
# Pages start afresh, so they are large. Level 3 looks back 2 MB, past a prompt that has changed.
_FOR_HISTORIES = {
    "column_encoding": dict.fromkeys(["messages", "tools"], "DELTA_BYTE_ARRAY"),
    "compression_level": 3,
    "data_page_size": 12 * 2**20,
    "write_batch_size": 8,  # the rows between two looks at the size of the page
}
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


def has_histories(table: pa.Table) -> bool:
    """Whether much of the table's text is in calls that repeat a conversation so far."""
    if "messages" not in table.column_names or not len(table):
        return False
    ends = pc.binary_length(table["messages"]).fill_null(0).to_numpy().cumsum()
    rows = ends.searchsorted([ends[-1] * (n + 0.5) / _SAMPLED_ROWS for n in range(_SAMPLED_ROWS)])
    sample = (table["messages"][row] for row in rows)
    turns = (
        cell.as_buffer().to_pybytes().count(ASSISTANT_TURN) for cell in sample if cell.is_valid
    )
    return sum(count >= _TURNS_OF_A_HISTORY for count in turns) >= _SAMPLED_ROWS / 4


class Encoder:
    """Parquet in memory. Rows can be encoded as they come, so that finishing is quick."""

    def __init__(self, schema: pa.Schema, *, histories: bool = False) -> None:
        self._sink = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(
            self._sink,
            schema,
            compression="zstd",
            use_dictionary=_REPETITIVE,
            write_statistics=["ts"],  # statistics would copy text into the footer
            write_page_checksum=True,
            store_schema=False,
            **(_FOR_HISTORIES if histories else {"compression_level": 1}),
        )

    def write(self, table: pa.Table) -> None:
        self._writer.write_table(table)

    def finish(self) -> memoryview:
        self._writer.close()
        return memoryview(self._sink.getvalue())


def to_parquet(table: pa.Table) -> memoryview:
    encoder = Encoder(table.schema, histories=has_histories(table))
    encoder.write(table)
    return encoder.finish()
