"""The tables of the live database and the views over them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import duckdb

from swapgate_core.errors import StoreError

FORMAT_VERSION = 2

Settings = dict[str, str | bool | int | float | list[str]]
SETTINGS: Settings = {"autoinstall_known_extensions": False}

INTAKE_TOTALS = (
    "select max(ts) as ts, source, outcome, reason, sum(records)::bigint as records "
    "from intake group by all"
)

JSON_TYPED = ("messages", "tools", "params", "tool_calls", "attributes")
_AS_JSON = ", ".join(f"{column}::json as {column}" for column in JSON_TYPED)


def quote(text: str | Path) -> str:
    """An SQL string literal, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def parquet_scan(files: Sequence[str | Path]) -> str:
    """A table function over exactly these files, whatever characters their folder's name has."""
    literal = str.maketrans({"[": "[[]", "*": "[*]", "?": "[?]"})
    listed = ", ".join(quote(str(file).translate(literal)) for file in files)
    return f"read_parquet([{listed}], hive_partitioning = false)"


def view_query(stream: str, sources: Sequence[str]) -> str:
    """The public form of a stream whose rows lie in these tables or table functions.

    The first source has every column. Those that an older one lacks are NULL.
    """
    rows = " union all by name ".join(f"select * from {source}" for source in sources)
    return f"select * replace ({_AS_JSON}) from ({rows})" if stream == "traces" else rows


def segment_names(database: duckdb.DuckDBPyConnection, stream: str) -> list[list[str]]:
    """A list for each number of columns, because one scan needs files with the same columns.

    DuckDB's `union_by_name` would open every file before any query could start.
    """
    query = "select list(name order by name) from segments where stream = ? group by width"
    return sorted(names for (names,) in database.execute(query, [stream]).fetchall())


def database_name(database: duckdb.DuckDBPyConnection) -> str:
    """The connection's default database as an SQL identifier. It is named after its file."""
    [(name,)] = database.execute("select current_database()").fetchall()
    return '"' + str(name).replace('"', '""') + '"'


def read_state(database: duckdb.DuckDBPyConnection, prefix: str = "") -> dict[str, str]:
    rows = database.execute("select key, value from state where starts_with(key, ?)", [prefix])
    return dict(rows.fetchall())


def check_version(state: dict[str, str], root: Path) -> None:
    if int(state.get("version", FORMAT_VERSION)) > FORMAT_VERSION:
        raise StoreError(
            f"The store in {root} has format {state['version']}, which is newer than this "
            f"swapgate's {FORMAT_VERSION}",
            "Upgrade swapgate.",
        )
