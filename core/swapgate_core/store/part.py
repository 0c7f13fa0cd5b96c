"""A slice of the stored events that one process reads at a time."""

from __future__ import annotations

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from swapgate_core.errors import StoreError, UsageError
from swapgate_core.event import TraceEvent
from swapgate_core.parquet import read_parquet
from swapgate_core.store import schema
from swapgate_core.store.files import DamagedStoreError
from swapgate_core.tables import from_table, to_table

if TYPE_CHECKING:
    from swapgate_core.archive.table import Shipped


@dataclass(frozen=True)
class Part:
    """A bounded slice of the selected events that another process can be sent and can read.

    How events fall into parts is an accident of sealing: no result may depend on it.
    """

    source: Path | pa.Table | Shipped
    condition: str
    repeats: Collection[str] = ()  # ids that count in another part

    def read(self, columns: Sequence[str], ids: Collection[str] | None = None) -> pa.Table:
        """These columns of the part's events, or of those with these ids. JSON comes as text."""
        with engine().cursor() as cursor:
            if isinstance(self.source, Path):
                cursor.register("current", to_table(TraceEvent, []))
                file = schema.parquet_scan([self.source])
                source = f"(from current union all by name from {file})"
            else:
                rows = self.source if isinstance(self.source, pa.Table) else self.source.dataset()
                cursor.register(source := "rows", rows)
            # The view's cast parses every cell, so only a condition that may need it gets it.
            if any(column in self.condition.lower() for column in schema.JSON_TYPED):
                source = f"({schema.view_query('traces', [source])})"
            query = f"select {', '.join(columns)} from {source} as traces where {self.condition}"
            if ids is not None:
                cursor.register("wanted", _ids(ids))
                query += " and id in (from wanted)"
            if self.repeats:
                cursor.register("repeats", _ids(self.repeats))
                query += " and id not in (from repeats)"
            try:
                return cursor.sql(query).to_arrow_table()
            except (duckdb.Error, OSError) as error:
                raise _explained(error, self.source) from error

    def events(self, ids: Collection[str] | None = None) -> list[TraceEvent]:
        return from_table(TraceEvent, self.read(TraceEvent.__struct_fields__, ids))


@functools.cache
def engine() -> duckdb.DuckDBPyConnection:
    """This process's database for reading parts. Take a cursor of it."""
    return duckdb.connect(config=schema.SETTINGS | {"threads": 1})


def _explained(error: Exception, source: object) -> Exception:
    if isinstance(source, Path) and source.exists():
        try:
            read_parquet(source, "traces")
        except (pa.ArrowException, OSError):
            return DamagedStoreError(f"Cannot read {source}: {error}")
    # Arrow's errors reach us inside DuckDB's, under their own name.
    if isinstance(error, duckdb.IOException | OSError) or "IOError" in str(error):
        return StoreError(
            f"Cannot read some of the events: {error}",
            "If they were being erased, expired or shipped, run this again.",
        )
    return UsageError(
        f"--where is not a condition on the traces view: {error}",
        "An example is: service = 'support-bot'",
    )


def _ids(ids: Collection[str]) -> pa.Table:
    return pa.table({"id": pa.array(list(ids), pa.string())})
