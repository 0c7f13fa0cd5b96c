"""The tables of the live database and the views over them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import duckdb

from swapgate_core.errors import StoreError
from swapgate_core.event import Reject, TraceEvent

FORMAT_VERSION = 1

STREAMS: dict[str, type[TraceEvent | Reject]] = {"traces": TraceEvent, "rejects": Reject}
"""Each stream is a table `hot_NAME`, segments under `segments/NAME`, and a view `NAME` of both."""

Settings = dict[str, str | bool | int | float | list[str]]
SETTINGS: Settings = {"autoinstall_known_extensions": False}

BOOKKEEPING = """
create table if not exists state (key varchar, value varchar);
create table if not exists seen (key uhugeint, ts timestamp);
create table if not exists segments (
    stream varchar, name varchar, rows bigint, bytes bigint, first_ts timestamp, last_ts timestamp);
create table if not exists fragments (
    id varchar, event_id varchar, sequence bigint, body varchar, arrived timestamp);
create table if not exists intake (
    ts timestamp, source varchar, outcome varchar, reason varchar, records bigint);
"""

INTAKE_TOTALS = (
    "select max(ts) as ts, source, outcome, reason, sum(records)::bigint as records "
    "from intake group by all"
)

JSON_TYPED = ("messages", "tools", "params", "tool_calls")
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
    """The public form of a stream whose rows lie in these tables or table functions."""
    rows = " union all ".join(f"select * from {source}" for source in sources)
    return f"select * replace ({_AS_JSON}) from ({rows})" if stream == "traces" else rows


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
