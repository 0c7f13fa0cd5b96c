"""SQL over the published snapshot."""

from __future__ import annotations

import duckdb

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import NotFoundError, StoreLockedError
from swapgate_core.files import exclusive
from swapgate_core.store import schema


def connect(config: Config) -> duckdb.DuckDBPyConnection:
    """A private in-memory database whose views show the store as it is now."""
    data = config.data
    if not data.snapshot.exists():
        raise NotFoundError(
            f"There is no traffic in {data.root} yet",
            "Run `swapgate collect` or `swapgate capture`, or set SWAPGATE_DATA_DIR.",
        )
    database = _attach(data)
    state = schema.read_state(database)
    schema.check_version(state, data.root)
    if (state["root"] != str(data.root) or data.unclosed.exists()) and _repair(data):
        database.close()
        database = _attach(data)
    for stream in schema.STREAMS:
        names = database.execute("select name from segments where stream = ?", [stream])
        files = [data.segments / stream / name for (name,) in names.fetchall()]
        sources = [f"snapshot.hot_{stream}", *([schema.parquet_scan(files)] if files else [])]
        database.execute(f"create view {stream} as {schema.view_query(stream, sources)}")
    return database


def _attach(data: DataDir) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=schema.SETTINGS)
    database.execute(f"attach {schema.quote(data.snapshot)} as snapshot (read_only)")
    for table in ("state", "segments", "intake"):
        database.execute(f"create view {table} as from snapshot.{table}")
    return database


def _repair(data: DataDir) -> bool:
    """Publish afresh after a move or a kill, unless a writer is at work."""
    try:
        with exclusive(data.writer_lock):
            pass
        from swapgate_core.store.erase import resume_erasure
        from swapgate_core.store.live import Store

        with Store(data) as store:
            resume_erasure(store)
    except (OSError, StoreLockedError):  # locked, or a folder that we may only read
        return False
    return True
