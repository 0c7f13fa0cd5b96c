"""SQL over the published snapshot."""

from __future__ import annotations

import duckdb

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError
from swapgate_core.store import schema


def connect(config: Config) -> duckdb.DuckDBPyConnection:
    """A private in-memory database whose views show the store as it is now."""
    data = config.data
    if not data.snapshot.exists():
        raise NotFoundError(
            f"There is no traffic in {data.root} yet",
            "Run `swapgate collect` or `swapgate capture`, or set SWAPGATE_DATA_DIR.",
        )
    database = duckdb.connect(config=schema.SETTINGS)
    database.execute(f"attach {schema.quote(data.snapshot)} as snapshot (read_only)")
    for table in ("state", "segments", "intake"):
        database.execute(f"create view {table} as from snapshot.{table}")
    schema.check_version(schema.read_state(database), data.root)
    for stream in schema.STREAMS:
        names = database.execute("select name from segments where stream = ?", [stream])
        files = [data.segments / stream / name for (name,) in names.fetchall()]
        sources = [f"snapshot.hot_{stream}", *([schema.parquet_scan(files)] if files else [])]
        database.execute(f"create view {stream} as {schema.view_query(stream, sources)}")
    return database
