"""SQL over the published snapshot, and over the archive if there is one."""

from __future__ import annotations

import logging

import duckdb

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import NotFoundError, StoreError, StoreLockedError
from swapgate_core.files import exclusive
from swapgate_core.store import schema
from swapgate_core.store.run_views import create_views

log = logging.getLogger(__name__)


def connect(config: Config) -> duckdb.DuckDBPyConnection:
    """A private in-memory database whose views show the store as it is now."""
    database = open_snapshot(config)
    for stream in schema.STREAMS:
        sources = local_sources(database, config.data, stream)
        if config.archive.url:
            from swapgate_core.archive.fleet import open_archive
            from swapgate_core.archive.table import with_archive

            # The snapshot is older than the listing, so a segment in transit is in one or both.
            sources = [with_archive(database, open_archive(config), stream, sources)]
        database.execute(f"create view {stream} as {schema.view_query(stream, sources)}")
    create_views(database, config.data)
    return database


def open_snapshot(config: Config) -> duckdb.DuckDBPyConnection:
    """A database with the snapshot attached. It is empty on a machine that has only the archive."""
    data = config.data
    unfinished = data.unclosed.exists() or data.erasing.exists() or not data.snapshot.exists()
    if unfinished and data.live.exists():
        _repair(data)
    if not (data.snapshot.exists() or data.receipts.exists() or config.archive.url):
        raise NotFoundError(
            f"There is no traffic in {data.root} yet",
            "Run `swapgate collect` or `swapgate capture`, or set SWAPGATE_DATA_DIR.",
        )
    database = _attach(data)
    state = schema.read_state(database)
    schema.check_version(state, data.root)
    moved = state.get("root", str(data.root)) != str(data.root)
    if moved and _repair(data):
        database.close()
        return _attach(data)
    return database


def local_sources(database: duckdb.DuckDBPyConnection, data: DataDir, stream: str) -> list[str]:
    names = database.execute("select name from segments where stream = ?", [stream]).fetchall()
    files = [data.segments / stream / name for (name,) in names]
    return [f"snapshot.hot_{stream}", *([schema.parquet_scan(files)] if files else [])]


def _attach(data: DataDir) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=schema.SETTINGS)
    if data.snapshot.exists():
        database.execute(f"attach {schema.quote(data.snapshot)} as snapshot (read_only)")
    else:
        from swapgate_core.store.live import create_tables

        create_tables(database.execute("attach ':memory:' as snapshot; use snapshot"))
        database.execute("use memory")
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
    except StoreError as error:  # a full disk must not stop reading
        log.warning("Showing the store as it was last published: %s", error)
        return False
    return True
