"""SQL over the published snapshot, and over the archive if there is one."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator

import duckdb

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import NotFoundError, StoreError, StoreLockedError
from swapgate_core.event import STREAMS
from swapgate_core.files import exclusive
from swapgate_core.store import files, schema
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
        _republish(data)
    if not data.snapshot.exists():
        files.check_live_database(data)
    if not (data.snapshot.exists() or any(data.receipts.glob("*")) or config.archive.url):
        raise NotFoundError(
            f"There is no traffic in {data.root} yet",
            "Run `swapgate collect` or `swapgate capture`, or set SWAPGATE_DATA_DIR.",
        )
    try:
        database = _attach(data)
    except duckdb.Error as error:
        if not (data.live.exists() and _republish(data)):
            raise files.DamagedStoreError(f"Cannot read {data.snapshot}: {error}") from error
        database = _attach(data)
    state = schema.read_state(database)
    schema.check_version(state, data.root)
    moved = state.get("root", str(data.root)) != str(data.root)
    if moved and data.live.exists() and _republish(data):
        database.close()
        return _attach(data)
    return database


def local_sources(database: duckdb.DuckDBPyConnection, data: DataDir, stream: str) -> list[str]:
    sources = [f"snapshot.hot_{stream}"]
    for names in schema.segment_names(database, stream):
        if paths := files.present([data.segments / stream / name for name in names]):
            sources.append(schema.parquet_scan(paths))
    return sources


@contextlib.contextmanager
def reading(config: Config) -> Iterator[duckdb.DuckDBPyConnection]:
    """`connect`, with a query that fails on a damaged segment explained as that."""
    with connect(config) as database:
        try:
            yield database
        except duckdb.Error as error:
            bad_query = isinstance(error, duckdb.ProgrammingError | duckdb.DataError)
            if ".parquet" in str(error) or not bad_query:
                _read_segments(config)
            raise


def _read_segments(config: Config) -> None:
    from swapgate_core.store.segments import list_segments

    with open_snapshot(config) as database:
        for segment in list_segments(database):
            segment.read(config.data)


def _attach(data: DataDir) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=schema.SETTINGS)
    version = 0
    if data.snapshot.exists():
        database.execute(f"attach {schema.quote(data.snapshot)} as snapshot (read_only)")
        query = "select value::int from snapshot.state where key = 'version'"
        version = database.execute(query).fetchall()[0][0]
    if version < schema.FORMAT_VERSION:  # only a writer migrates: the folder may be read-only
        from swapgate_core.store.migrations import copy_migrated

        copy_migrated(database, "snapshot", "snapshot")
    for table in ("state", "segments", "intake"):
        database.execute(f"create view {table} as from snapshot.{table}")
    return database


def _republish(data: DataDir) -> bool:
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
        if not data.snapshot.exists():
            raise
        log.warning("Showing the store as it was last published: %s", error)
        return False
    return True
