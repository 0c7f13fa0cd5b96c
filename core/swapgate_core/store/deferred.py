"""Rows that are in the journal and in memory, until the database takes them over."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence

import duckdb
import pyarrow as pa

from swapgate_core.store.journal import Change
from swapgate_core.tables import concatenated, drop_rows

_COLUMNS = {"seen": "md5_number(id) as key, * exclude (id)"}
_rounds = itertools.count()


class Deferred:
    def __init__(self) -> None:
        self.tables: dict[str, list[pa.Table]] = defaultdict(list)
        self.round = next(_rounds)
        """Changes whenever the rows move into the database."""

    def apply(self, change: Change) -> int:
        """Returns how many rows it inserted or deleted."""
        parts = self.tables[change.table]
        if change.kind == "insert":
            parts.append(change.rows)
            return len(change.rows)
        [column] = change.rows.column_names
        return drop_rows(parts, column, change.rows[column])[0]

    def flush(self, connection: duckdb.DuckDBPyConnection) -> None:
        tables, self.tables, self.round = self.tables, defaultdict(list), next(_rounds)
        for table, parts in tables.items():
            insert_rows(connection, table, parts)


def insert_rows(
    connection: duckdb.DuckDBPyConnection, table: str, parts: Sequence[pa.Table]
) -> None:
    if any(map(len, parts)):
        connection.register("deferred", concatenated(parts))
        columns = _COLUMNS.get(table, "*")
        connection.execute(f"insert into {table} by name select {columns} from deferred")
        connection.unregister("deferred")
