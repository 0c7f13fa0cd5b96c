"""SQL over the published snapshot, and over the archive if there is one."""

from __future__ import annotations

import logging

import duckdb

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import NotFoundError, StoreError, StoreLockedError
from swapgate_core.event import STREAMS
from swapgate_core.files import exclusive
from swapgate_core.store import schema
from swapgate_core.store.run_views import create_views

log = logging.getLogger(__name__)


def connect(config: Config) -> duckdb.DuckDBPyConnection:
    """A private in-memory database whose views show the store as it is now."""
    database = open_snapshot(config)
    for stream in STREAMS:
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
    folder = data.segments / stream
    files = ([folder / name for name in names] for names in schema.segment_names(database, stream))
    return [f"snapshot.hot_{stream}", *map(schema.parquet_scan, files)]


def _attach(data: DataDir) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=schema.SETTINGS)
    version = 0
    if data.snapshot.exists():
        database.execute(f"attach {schema.quote(data.snapshot)} as snapshot (read_only)")
        query = "select value::int from snapshot.state where key = 'version'"
        version = database.execute(query).fetchall()[0][0]
    if version < schema.FORMAT_VERSION:
        _migrate_in_memory(database)
    for table in ("state", "segments", "intake"):
        database.execute(f"create view {table} as from snapshot.{table}")
    return database


def _migrate_in_memory(database: duckdb.DuckDBPyConnection) -> None:
    """Replace an older snapshot, or none, by a migrated copy. The folder may be read-only."""
    from swapgate_core.store.migrations import migrate

    query = "select table_name from duckdb_tables() where database_name = 'snapshot'"
    database.execute("attach ':memory:' as migrated")
    for (table,) in database.execute(query).fetchall():
        database.execute(f"create table migrated.{table} as from snapshot.{table}")
    database.execute("detach database if exists snapshot")
    migrate(database.execute("alter database migrated set alias to snapshot; use snapshot"))
    database.execute("use memory")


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
