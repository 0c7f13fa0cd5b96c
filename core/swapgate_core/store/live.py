"""The live database and the segments that it lists: what one transaction can change."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa

from swapgate_core.datadir import DataDir
from swapgate_core.erasure.clock import read_clock
from swapgate_core.erasure.tombstones import read_tombstones
from swapgate_core.errors import StoreError, StoreLockedError, UsageError
from swapgate_core.event import STREAMS
from swapgate_core.files import exclusive, fsync
from swapgate_core.store import files, leases, schema, snapshot
from swapgate_core.store.database import Database
from swapgate_core.store.migrations import migrate
from swapgate_core.store.resends import Seen
from swapgate_core.store.segments import Segment, list_segments
from swapgate_core.tables import drop_rows, to_table
from swapgate_core.times import utc_now

SETTINGS: schema.Settings = schema.SETTINGS | {
    "threads": 1,
    "force_compression": "uncompressed",  # hot rows are short-lived: compressing them is waste
    "checkpoint_threshold": "1GB",  # sealing checkpoints, once the hot rows are gone
}
_INTAKE = pa.schema(
    {"ts": pa.timestamp("us")}
    | dict.fromkeys(("source", "outcome", "reason"), pa.string())
    | {"records": pa.int64()}
)
_LOCK_SECONDS = 1.5  # outlasts a reader that is only publishing a snapshot


@contextlib.contextmanager
def writer_lock(data: DataDir) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(exclusive(data.writer_lock, wait=_LOCK_SECONDS))
        except BlockingIOError:
            raise StoreLockedError(
                f"Another swapgate process is writing to {data.root}",
                "Stop it, or give this one its own SWAPGATE_DATA_DIR.",
            ) from None
        data.protect(data.writer_lock)
        yield


class Store:
    """The one writer. Used by one thread at a time. `free_space` is called when a write fails."""

    def __init__(self, data: DataDir, free_space: Callable[[], None] = lambda: None) -> None:
        self.data = data.create()
        self.unpublished = False
        self.has_replaced = True  # whether files may be waiting for `delete_replaced`
        self.in_transit: Collection[Segment] = ()  # being shipped, so not to be merged
        self._free_space = free_space
        self._listed: list[Segment] = []  # by the transaction under way
        self._connection = contextlib.ExitStack()
        self._stale = True  # what is in memory may differ from what is on disk
        with contextlib.ExitStack() as stack:
            stack.enter_context(writer_lock(data))
            stack.enter_context(self._connection)
            files.check_live_database(data)
            read_clock(data)
            try:
                self._open()
            except files.DamagedStoreError:
                raise
            except StoreError:  # there may be room now
                self._open()
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._resources:
            self.delete_replaced()
            if not failure:
                self.data.unclosed.unlink()

    def _open(self) -> None:
        self.check_files()
        if not self.state("id") and self.data.snapshot.exists():
            raise files.DamagedStoreError(f"The store's database {self.data.live} is empty")
        self.data.unclosed.touch(0o600)
        with self.transaction():
            self.set_state(
                {"root": str(self.data.root)} | ({} if self.state("id") else _new_identity())
            )
        self.publish()

    def _connect(self) -> None:
        self._connection.close()
        data = self.data
        try:
            sql = self._connection.enter_context(duckdb.connect(data.live, config=SETTINGS))
        except duckdb.Error as error:
            self._free_space()
            raise StoreError(
                f"Cannot open {data.live}: {error}",
                "If the disk has room and nothing else has it open, run `swapgate repair`.",
            ) from error
        data.protect(data.live)
        if migrate(sql) == 1:
            self._mark_replaced_by_format_1(sql)
        schema.check_version(schema.read_state(sql), data.root)
        self.database = database = Database(sql, data)
        for stream in STREAMS:
            (data.segments / stream).mkdir(parents=True, exist_ok=True)
        data.protect(data.segments)
        self.segments: list[Segment] = []
        marked = files.marked(data, files.NEW) | files.marked(data, files.OLD)
        for segment in list_segments(sql):
            if (path := segment.path(data)) in marked and files.is_freed(path):
                sql.execute("delete from segments where name = ?", [segment.name])
                self.unpublished = self.has_replaced = True
                continue
            if path in marked:
                files.unmark(path)
            self.segments.append(segment)
        self.seen, self.tombstones = Seen(lambda: database.sql, data), read_tombstones(data)
        # The hot rows are kept in memory too, so that sealing need not read them back.
        self._hot = {s: [sql.table(f"hot_{s}").to_arrow_table()] for s in STREAMS}
        self.hot_bytes = sum(rows.get_total_buffer_size() for [rows] in self._hot.values())
        self._stale = False

    def _mark_replaced_by_format_1(self, sql: duckdb.DuckDBPyConnection) -> None:
        """It left no markers. A file that it replaced has only ids that the database has seen."""
        listed = [segment.path(self.data) for segment in list_segments(sql)]
        for path in files.unknown_files(self.data, listed):
            unseen = f"from {schema.parquet_scan([path])} anti join seen on key = md5_number(id)"
            with contextlib.suppress(duckdb.InvalidInputException):
                if not sql.execute(f"select 1 {unseen} limit 1").fetchall():
                    files.mark(path, files.OLD)

    @property
    def sql(self) -> duckdb.DuckDBPyConnection:
        """The database with all that has been written. Using it ends the deferral of inserts."""
        if not self.database.in_transaction and (self._stale or self.database.is_behind):
            with self.transaction():
                return self.database.sql
        return self.database.sql

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """After any failure, such as a full disk, start again from what is on disk."""
        try:
            if self._stale:
                self._connect()
            yield
        except BaseException as error:
            self._stale = self.has_replaced = True
            self._listed.clear()
            if isinstance(error, duckdb.OperationalError | duckdb.FatalException | OSError):
                self._free_space()
                raise StoreError(
                    f"Cannot write to {self.data.root}: {error}", "Check the disk's free space."
                ) from error
            raise

    def recover(self) -> None:
        """Call before acting on `segments` or `hot` outside a transaction: one may have failed."""
        with self.writing():
            pass

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """What is written inside is on disk afterwards, or none of it is."""
        with self.writing():
            with self.database.transaction():
                yield
            self.unpublished = True
            while self._listed:
                self._listed.pop().path(self.data).with_suffix(files.NEW).unlink(missing_ok=True)

    def check_files(self) -> None:
        """Refuse a store whose files are not those that its database lists."""
        self.recover()
        listed = [segment.path(self.data) for segment in self.segments]
        files.check_whole(listed)
        if unknown := files.unknown_files(self.data, listed):
            raise files.DamagedStoreError(f"{self.data.live} does not list {unknown[0]}")

    def check_key(self, key_id: str) -> None:
        if self.state().get("key_id", key_id) != key_id:
            raise UsageError(
                f"The pseudonym key is not the one that {self.data.root} was made with",
                "Restore that key, or start a new data folder.",
            )

    def state(self, prefix: str = "") -> dict[str, str]:
        return schema.read_state(self.sql, prefix)

    def set_state(self, values: Mapping[str, str]) -> None:
        """An empty value removes its key. Keys with a colon stay out of the snapshot."""
        self.sql.register("batch", pa.table({"key": [*values], "value": [*values.values()]}))
        self.sql.execute("delete from state where key in (select key from batch)")
        self.sql.execute("insert into state from batch where value != ''")

    def count(self, counts: Mapping[tuple[str, str, str], int]) -> None:
        """Add to the number of records by source, outcome and reason."""
        now = utc_now()
        rows = [(now, *key, records) for key, records in counts.items()]
        self.database.insert("intake", pa.table(list(zip(*rows, strict=True)), schema=_INTAKE))

    def claim(self, table: pa.Table) -> tuple[pa.Table, list[bool]]:
        """The rows that have not been stored before, and a flag for each row given."""
        claim = self.seen.claim(table, self.segments)
        self.database.insert("seen", claim.keys)
        return claim.rows, claim.is_new

    def append(self, stream: str, rows: pa.Table) -> None:
        if len(rows):
            self.database.insert(f"hot_{stream}", rows)
            self._hot[stream].append(rows)
            self.hot_bytes += rows.get_total_buffer_size()

    def hot(self, stream: str) -> pa.Table:
        return pa.concat_tables(self._hot[stream])

    def hot_tables(self, stream: str) -> Sequence[pa.Table]:
        """The hot rows as they were appended. A table that loses a row is replaced."""
        return self._hot[stream]

    def remove_hot(self, stream: str, ids: Collection[str]) -> None:
        removed = pa.table({"id": pa.array(set(ids), pa.string())})
        if self.database.delete_deferred(f"hot_{stream}", removed) < len(removed):
            self.sql.execute(f"delete from hot_{stream} where id in (from removed)")
        self.hot_bytes -= drop_rows(self._hot[stream], "id", removed["id"])[1]

    def clear_hot(self) -> None:
        sql = self.database.begin()
        for stream, kind in STREAMS.items():
            self.database.deferred.tables.pop(f"hot_{stream}", None)
            sql.execute(f"create or replace table hot_{stream} as from hot_{stream} limit 0")
            self._hot[stream] = [to_table(kind, [])]
        self.hot_bytes = 0
        self.sql.execute(f"create or replace table intake as {schema.INTAKE_TOTALS}")

    def swap_segments(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        """Change the list. Old files stay, for readers of earlier snapshots, until deleted."""
        for segment in old:
            self.sql.execute("delete from segments where name = ?", [segment.name])
            files.mark(segment.path(self.data), files.OLD)
            self.has_replaced = True
        for folder in {segment.path(self.data).parent for segment in old}:
            fsync(folder)
        for segment in new:
            self.sql.execute("insert into segments values (?, ?, ?, ?, ?, ?, ?)", segment)
        self._listed += new
        gone = set(old)
        self.segments = [*(segment for segment in self.segments if segment not in gone), *new]

    def delete_replaced(self, *, keep_for_readers: bool = True) -> None:
        """Delete the files that left the list, or that a kill kept off it."""
        self.recover()
        if self.unpublished:
            self.publish()
        data = self.data
        needed_from = leases.oldest_open(data, leases.LONGEST_SECONDS * keep_for_readers)
        old, listed = files.marked(data, files.OLD), {s.path(data) for s in self.segments}
        needed = {
            path for path in old if path.with_suffix(files.OLD).stat().st_mtime >= needed_from
        }
        for path in (old | files.marked(data, files.NEW)) - needed - listed:
            files.delete(path)
            files.unmark(path)
        self.has_replaced = bool(needed)

    def checkpoint(self) -> None:
        with self.writing():
            self.sql.execute("checkpoint")

    def drop_cache(self) -> None:
        """DuckDB would keep all of `seen` in memory, and a standing limit fails large batches."""
        with contextlib.suppress(duckdb.Error):
            self.sql.execute("set memory_limit = '16MB'; reset memory_limit")

    def publish(self) -> None:
        with self.writing():
            try:
                snapshot.publish(self.sql, self.data)
            except duckdb.Error:  # making the views opens a segment
                files.check_whole(segment.path(self.data) for segment in self.segments)
                raise
        self.unpublished = False

    def rebuild(self) -> None:
        """Copy the live database into a new file: deleted text stays in the old one's blocks."""
        with self.writing():
            staged = stage_live_database(self.data)
            self.sql.execute(f"checkpoint; attach {schema.quote(staged)} as rebuilt")
            self.data.protect(staged)
            name = schema.database_name(self.sql)
            self.sql.execute(f"copy from database {name} to rebuilt; detach rebuilt")
            self._connection.close()
            staged.replace(self.data.live.resolve())
            fsync(staged.parent)
            self._connect()


def stage_live_database(data: DataDir) -> Path:
    """Where to build its successor: beside the file itself, if `live.duckdb` is a link."""
    staged = data.live.resolve().with_suffix(".staged")
    for leftover in (staged, staged.with_suffix(".staged.wal")):
        leftover.unlink(missing_ok=True)
    return staged


def _new_identity() -> dict[str, str]:
    return {"id": os.urandom(6).hex(), "created": utc_now().isoformat(timespec="microseconds")}
