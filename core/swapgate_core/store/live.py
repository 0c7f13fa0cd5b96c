"""The live database and the segments that it lists: what one transaction can change."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Self

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError, StoreLockedError
from swapgate_core.event import STREAMS
from swapgate_core.files import exclusive, fsync
from swapgate_core.store import schema, snapshot
from swapgate_core.store.migrations import migrate
from swapgate_core.store.segments import Segment, list_segments
from swapgate_core.tables import has_id, to_table
from swapgate_core.times import utc_now

_SETTINGS: schema.Settings = schema.SETTINGS | {
    "threads": 1,
    "force_compression": "uncompressed",  # hot rows are short-lived: compressing them is waste
    "checkpoint_threshold": "1GB",  # sealing checkpoints, once the hot rows are gone
}
_LOCK_SECONDS = 1.5  # outlasts a reader that is only repairing the snapshot
_NO_TIME = pa.scalar(0, pa.timestamp("us"))


class Store:
    """The one writer. Used by one thread at a time."""

    def __init__(self, data: DataDir) -> None:
        self.data = data.create()
        self.unpublished = False
        self.in_transit: Collection[Segment] = ()  # being shipped, so not to be merged
        self._damaged = False
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(exclusive(data.writer_lock, wait=_LOCK_SECONDS))
            except BlockingIOError:
                raise StoreLockedError(
                    f"Another swapgate process is writing to {data.root}",
                    "Stop it, or give this one its own SWAPGATE_DATA_DIR.",
                ) from None
            self._connect()
            stack.callback(lambda: self.sql.close())
            data.unclosed.touch()
            with self.transaction():
                self.set_state({"root": str(data.root)} if self.state("id") else _birth(data))
            self.publish()
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._resources:
            if self.unpublished:
                self.publish()
            if not failure:
                self.data.unclosed.unlink()

    def _connect(self) -> None:
        self.sql = duckdb.connect(self.data.live, config=_SETTINGS)
        migrate(self.sql)
        schema.check_version(self.state(), self.data.root)
        for stream in STREAMS:
            (self.data.segments / stream).mkdir(parents=True, exist_ok=True)
        self.segments = list_segments(self.sql)
        self._newest = self.sql.execute("select max(ts) from seen").fetchall()[0][0] or datetime.min
        # The hot rows are kept in memory too, so that sealing need not read them back.
        self._hot = {s: [self.sql.table(f"hot_{s}").to_arrow_table()] for s in STREAMS}
        self.hot_bytes = sum(tables[0].nbytes for tables in self._hot.values())

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """After any failure, such as a full disk, start again from what is on disk."""
        try:
            if self._damaged:
                self.sql.close()
                self._connect()
                self._damaged = False
            yield
        except BaseException as error:
            self._damaged = True
            with contextlib.suppress(duckdb.Error):
                self.sql.rollback()
            if isinstance(error, duckdb.OperationalError | duckdb.FatalException | OSError):
                raise StoreError(
                    f"Cannot write to {self.data.root}: {error}", "Check the disk's free space."
                ) from error
            raise

    def recover(self) -> None:
        """Call before acting on `segments` or `hot` outside a transaction: one may have failed."""
        with self._guarded():
            pass

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """What is written inside is on disk afterwards, or none of it is."""
        with self._guarded():
            self.sql.begin()
            yield
            self.sql.commit()
        self.unpublished = True

    def state(self, prefix: str = "") -> dict[str, str]:
        return schema.read_state(self.sql, prefix)

    def set_state(self, values: Mapping[str, str]) -> None:
        """An empty value removes its key. Keys with a colon stay out of the snapshot."""
        self.sql.register("batch", pa.table({"key": [*values], "value": [*values.values()]}))
        self.sql.execute("delete from state where key in (select key from batch)")
        self.sql.execute("insert into state from batch where value != ''")

    def count(self, counts: Mapping[tuple[str, str, str], int]) -> None:
        """Add to the number of records by source, outcome and reason."""
        rows = ", ".join(["(?, ?, ?, ?, ?)"] * len(counts))
        now = utc_now()
        values = [value for key, records in counts.items() for value in (now, *key, records)]
        self.sql.execute(f"insert into intake values {rows}", values)

    def claim(self, table: pa.Table) -> tuple[pa.Table, list[bool]]:
        """Remember the rows' ids. Return the rows that are new, and a flag for each row given.

        A row without a time is given the present.
        A resend has its original's time, so only that stretch of `seen` is searched. Ids outlive
        their rows: an erased or archived event does not come back with a resend.
        """
        if not len(table):
            return table, []
        keys = pa.table({"id": table["id"], "ts": table["ts"].fill_null(_NO_TIME)})
        span = pc.min_max(keys["ts"]).as_py()
        known = []
        if span["min"] <= self._newest:
            known = self.sql.execute(
                "select id from (select key from seen where ts between ? and ?) "
                "join keys on key = md5_number(id)",
                [span["min"], span["max"]],
            ).fetchall()
        self._newest = max(self._newest, span["max"])
        fresh = [True] * len(keys)
        if known or len(keys["id"].unique()) < len(keys):
            taken = {row[0] for row in known}
            for index, row_id in enumerate(keys["id"].to_pylist()):
                fresh[index] = row_id not in taken
                taken.add(row_id)
            keys, table = keys.filter(fresh), table.filter(fresh)
        self.sql.execute("insert into seen select md5_number(id), ts from keys")
        if table["ts"].null_count:
            now = pa.scalar(utc_now(), pa.timestamp("us"))
            table = table.set_column(1, "ts", table["ts"].fill_null(now))
        return table, fresh

    def append(self, stream: str, batch_rows: pa.Table) -> None:
        if not len(batch_rows):
            return
        # DuckDB finds the table by its variable's name, which is quicker than registering it.
        self.sql.execute(f"insert into hot_{stream} from batch_rows")
        self._hot[stream].append(batch_rows)
        self.hot_bytes += batch_rows.get_total_buffer_size()

    def hot(self, stream: str) -> pa.Table:
        return pa.concat_tables(self._hot[stream])

    def hot_tables(self, stream: str) -> Sequence[pa.Table]:
        """The hot rows as they were appended. A table that loses a row is replaced."""
        return self._hot[stream]

    def remove_hot(self, stream: str, ids: Collection[str]) -> None:
        self.sql.register("batch", pa.table({"id": list(ids)}))
        self.sql.execute(f"delete from hot_{stream} where id in (from batch)")
        tables, doomed, start = self._hot[stream], has_id(self.hot(stream), ids), 0
        for index, table in enumerate(tables):  # few of them hold any, and filtering copies
            mask = doomed.slice(start, len(table))
            start += len(table)
            if pc.any(mask).as_py():
                tables[index] = table.filter(pc.invert(mask))
                self.hot_bytes += tables[index].nbytes - table.nbytes

    def clear_hot(self) -> None:
        for stream, kind in STREAMS.items():
            self.sql.execute(f"create or replace table hot_{stream} as from hot_{stream} limit 0")
            self._hot[stream] = [to_table(kind, [])]
        self.hot_bytes = 0
        self.sql.execute(f"create or replace table intake as {schema.INTAKE_TOTALS}")

    def swap_segments(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        """Change the list. Old files stay, for readers of earlier snapshots, until deleted."""
        for segment in old:
            self.sql.execute("delete from segments where name = ?", [segment.name])
            segment.path(self.data).touch()
        for segment in new:
            self.sql.execute("insert into segments values (?, ?, ?, ?, ?, ?, ?)", segment)
        gone = set(old)
        self.segments = [*(segment for segment in self.segments if segment not in gone), *new]

    def delete_unlisted(self, older_than: float = 0) -> None:
        """Delete files that left the list so many seconds ago, or that a kill kept off it."""
        self.recover()
        if self.unpublished:
            self.publish()
        listed = {segment.name for segment in self.segments}
        for path in self.data.segments.glob("*/*.parquet"):
            if path.name not in listed and path.stat().st_mtime <= time.time() - older_than:
                path.unlink()

    def checkpoint(self) -> None:
        with self._guarded():
            self.sql.execute("checkpoint")

    def drop_cache(self) -> None:
        """DuckDB would keep all of `seen` in memory, and a standing limit fails large batches."""
        with contextlib.suppress(duckdb.Error):
            self.sql.execute("set memory_limit = '16MB'; reset memory_limit")

    def publish(self) -> None:
        with self._guarded():
            snapshot.publish(self.sql, self.data)
        self.unpublished = False

    def rebuild(self) -> None:
        """Copy the live database into a new file: deleted text stays in the old one's blocks."""
        staged = self.data.root / "live.staged"
        with self._guarded():
            for leftover in self.data.root.glob("live.staged*"):
                leftover.unlink()
            self.sql.execute(f"checkpoint; attach {schema.quote(staged)} as rebuilt")
            self.sql.execute("copy from database live to rebuilt; detach rebuilt")
            self.sql.close()
            staged.replace(self.data.live)
            fsync(self.data.root)
            self._connect()


def _birth(data: DataDir) -> dict[str, str]:
    return {
        "id": os.urandom(6).hex(),
        "created": utc_now().isoformat(timespec="microseconds"),
        "root": str(data.root),
    }
