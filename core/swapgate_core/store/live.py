"""The store's one writer."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Mapping
from typing import Self

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError, StoreLockedError
from swapgate_core.files import exclusive
from swapgate_core.store import schema, snapshot
from swapgate_core.store.segments import list_segments, write_segment
from swapgate_core.tables import schema_of

SEAL_ROWS = 16_384
SEAL_BYTES = 32 * 2**20
SEAL_SECONDS = 600.0
PUBLISH_SECONDS = 0.8

_SETTINGS: schema.Settings = schema.SETTINGS | {
    "threads": 1,
    "force_compression": "uncompressed",  # hot rows are short-lived: compressing them is waste
    "checkpoint_threshold": "1GB",  # sealing checkpoints, once the hot rows are gone
}
_NO_TIME = pa.scalar(0, pa.timestamp("us"))


class Store:
    """Used by one thread of one process at a time."""

    def __init__(self, data: DataDir) -> None:
        self.data = data.create()
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(exclusive(data.writer_lock))
            except BlockingIOError:
                raise StoreLockedError(
                    f"Another swapgate process is writing to {data.root}",
                    "Stop it, or give this one its own SWAPGATE_DATA_DIR.",
                ) from None
            self.sql = stack.enter_context(duckdb.connect(data.live, config=_SETTINGS))
            self._prepare()
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            if self._unpublished:
                self.publish()

    def _prepare(self) -> None:
        self.sql.execute(schema.BOOKKEEPING)
        schema.check_version(self.state(), self.data.root)
        self._hot: dict[str, list[pa.Table]] = {}
        with self.transaction():
            self.set_state({"version": str(schema.FORMAT_VERSION), "root": str(self.data.root)})
            for stream, kind in schema.STREAMS.items():
                (self.data.segments / stream).mkdir(parents=True, exist_ok=True)
                self.sql.register("batch", schema_of(kind).empty_table())
                self.sql.execute(f"create table if not exists hot_{stream} as from batch")
                self._hot[stream] = [self.sql.table(f"hot_{stream}").to_arrow_table()]
        self.segments = list_segments(self.sql)
        listed = {segment.path(self.data) for segment in self.segments}
        for unlisted in set(self.data.segments.glob("*/*.parquet")) - listed:
            unlisted.unlink()  # written by a seal that was killed before its commit
        self._sealed_at = time.monotonic()
        self.publish()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """What is written inside is on disk afterwards, or none of it is."""
        before = {stream: list(tables) for stream, tables in self._hot.items()}
        try:
            self.sql.begin()
            yield
            self.sql.commit()
        except BaseException as error:
            self._hot = before
            with contextlib.suppress(duckdb.Error):  # a failed commit has rolled itself back
                self.sql.rollback()
            if isinstance(error, duckdb.Error):
                raise StoreError(f"Cannot write to {self.data.root}: {error}") from error
            raise
        self._unpublished = True

    def state(self, prefix: str = "") -> dict[str, str]:
        return schema.read_state(self.sql, prefix)

    def set_state(self, values: Mapping[str, str]) -> None:
        keys = list(values)
        self.sql.execute("delete from state where key in ?", [keys])
        self.sql.execute(
            "insert into state select unnest(?), unnest(?)", [keys, [*values.values()]]
        )

    def claim(self, table: pa.Table) -> pa.Table:
        """Return the rows whose ids the store has never seen, and remember those ids.

        A resend has its original's time, so only that stretch of `seen` is searched.
        """
        keys = pa.table({"id": table["id"], "ts": table["ts"].fill_null(_NO_TIME)})
        span = pc.min_max(keys["ts"]).as_py()
        self.sql.register("batch", keys)
        known = self.sql.execute(
            "select id from batch where md5_number(id) in "
            "(select key from seen where ts between ? and ?)",
            [span["min"], span["max"]],
        ).fetchall()
        if known or len(keys["id"].unique()) < len(keys):
            skip = {row[0] for row in known}
            first = {id_: n for n, id_ in reversed(list(enumerate(keys["id"].to_pylist())))}
            fresh = pa.array(sorted(n for id_, n in first.items() if id_ not in skip), pa.int64())
            table = table.take(fresh)
            self.sql.register("batch", keys.take(fresh))
        self.sql.execute("insert into seen select md5_number(id), ts from batch")
        now = pa.scalar(time.time_ns() // 1000, pa.timestamp("us"))
        return table.set_column(1, "ts", table["ts"].fill_null(now))

    def append(self, stream: str, table: pa.Table) -> None:
        self.sql.register("batch", table)
        self.sql.execute(f"insert into hot_{stream} from batch")
        self._hot[stream].append(table)

    def count(self, counts: Mapping[tuple[str, str, str], int]) -> None:
        """Add to the number of records by source, outcome and reason."""
        rows = ", ".join(["(make_timestamp(?), ?, ?, ?, ?)"] * len(counts))
        now = time.time_ns() // 1000
        values = [value for key, records in counts.items() for value in (now, *key, records)]
        self.sql.execute(f"insert into intake values {rows}", values)

    def maintain(self) -> None:
        """Seal and publish whatever is due. Call it several times a second."""
        hot = [table for tables in self._hot.values() for table in tables]
        rows = sum(map(len, hot))
        if (
            rows >= SEAL_ROWS
            or sum(table.get_total_buffer_size() for table in hot) >= SEAL_BYTES
            or (rows and time.monotonic() - self._sealed_at >= SEAL_SECONDS)
        ):
            self.seal()
        if self._unpublished and time.monotonic() - self._published_at >= PUBLISH_SECONDS:
            self.publish()

    def seal(self) -> None:
        """Move the hot rows into segments."""
        full = {s: pa.concat_tables(t) for s, t in self._hot.items() if any(map(len, t))}
        sealed = [write_segment(self.data, stream, table) for stream, table in full.items()]
        with self.transaction():
            for segment in sealed:
                hot = f"hot_{segment.stream}"
                self.sql.execute("insert into segments values (?, ?, ?, ?, ?, ?)", segment)
                self.sql.execute(f"create or replace table {hot} as from {hot} limit 0")
                self._hot[segment.stream] = []
        self.segments += sealed
        self._sealed_at = time.monotonic()
        self.sql.execute("checkpoint")

    def publish(self) -> None:
        snapshot.publish(self.sql, self.data, self.segments)
        self._unpublished = False
        self._published_at = time.monotonic()
