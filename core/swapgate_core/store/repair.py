"""Rebuilding the live database from the files that are left. Nothing is deleted."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swapgate_core.datadir import DataDir
from swapgate_core.erasure.clock import read_clock
from swapgate_core.erasure.tombstones import read_tombstones
from swapgate_core.errors import NotFoundError, StoreLockedError
from swapgate_core.event import STREAMS
from swapgate_core.files import fsync, write_atomic
from swapgate_core.store import files, schema
from swapgate_core.store.database import is_journal_lost, set_generation, stored_generation
from swapgate_core.store.deferred import Deferred
from swapgate_core.store.erase import resume_erasure
from swapgate_core.store.journal import read_entries
from swapgate_core.store.live import SETTINGS, Store, stage_live_database, writer_lock
from swapgate_core.store.migrations import copy_migrated, migrate
from swapgate_core.store.resends import Seen
from swapgate_core.store.segments import Segment, list_segments, write_segment
from swapgate_core.times import utc_now


@dataclass
class Damage:
    """What is wrong with a store, in sentences, and what a repair makes of it."""

    problems: list[str] = field(default_factory=list)
    unusable: list[Path] = field(default_factory=list)  # to be moved to `damaged/`
    kept: int = 0  # records
    lost: int = 0  # records of the segments that are missing or unreadable


def repair(data: DataDir, confirm: Callable[[Damage], bool]) -> Damage | None:
    """Examine the store and, if it is damaged and `confirm` agrees, rebuild it. None if refused."""
    if not data.has_store:
        raise NotFoundError(f"There is no store in {data.root}", "Check SWAPGATE_DATA_DIR.")
    damage = Damage()
    with writer_lock(data), contextlib.ExitStack() as stack:
        read_clock(data)
        old = stack.enter_context(_salvage(data, damage))
        _apply_journal(data, old, damage)
        segments = _usable_segments(data, list_segments(old), damage)
        if damage.problems:
            if not confirm(damage):
                return None
            _rebuild(data, old, segments, damage)
    with Store(data) as store:  # this also publishes a new snapshot
        resume_erasure(store)
        damage.kept = sum(s.rows for s in store.segments) + sum(map(len, map(store.hot, STREAMS)))
    return damage


def _salvage(data: DataDir, damage: Damage) -> duckdb.DuckDBPyConnection:
    """A copy in memory of the live database, or else of the snapshot, or else an empty one."""
    for path in (data.live, data.snapshot):
        if not path.exists():
            if path == data.live:
                damage.problems.append(f"{path} is missing.")
            continue
        try:
            database = _copy_of(path)
        except duckdb.Error as error:
            if "lock on file" in str(error):
                raise StoreLockedError(f"Another program has {path} open", "Close it.") from error
            damage.problems.append(f"{path} cannot be read: {error}")
            damage.unusable.append(path)
            continue
        schema.check_version(state := schema.read_state(database), data.root)
        if "id" not in state:
            damage.problems.append(f"{path} is empty.")
            damage.unusable.append(path)
            continue
        if path == data.snapshot:
            damage.problems.append(
                "The snapshot stands in for it. Log records that waited for their span are lost, "
                "and so is what came in the last seconds before a crash."
            )
        return database
    damage.problems.append("The records that were not yet sealed into segments are lost.")
    return _copy_of(None)


def _copy_of(path: Path | None) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=schema.SETTINGS)
    try:
        if path:
            database.execute(f"attach {schema.quote(path)} as original (read_only)")
        copy_migrated(database, "original", "salvaged")
        database.execute("attach ':memory:' as empty; use empty")
        migrate(database)
        for table in ("seen", "fragments"):  # a snapshot has neither
            database.execute(f"create table if not exists salvaged.{table} as from {table}")
    except duckdb.Error:
        database.close()
        raise
    return database.execute("use salvaged")


def _apply_journal(data: DataDir, old: duckdb.DuckDBPyConnection, damage: Damage) -> None:
    """Add the entries that the copy lacks, as far as they can be read."""
    first = last = stored_generation(old)
    if is_journal_lost(data, first):
        damage.problems.append(f"{data.journal} is missing. The last second's records are lost.")
    deferred = Deferred()
    try:
        for entry in read_entries(data.journal) if data.journal.exists() else ():
            last = max(last, entry.generation)
            for change in entry.changes if entry.generation >= first else ():
                deferred.apply(change)
    except files.DamagedStoreError as error:
        damage.problems.append(f"{error.problem.rstrip('.')}. The records after that are lost.")
        damage.unusable.append(data.journal)
    if last > first and not damage.problems:
        damage.problems.append(f"{data.live} is older than {data.journal}.")
    deferred.flush(old)
    set_generation(old, last + 1)


def _usable_segments(data: DataDir, listed: list[Segment], damage: Damage) -> list[Segment]:
    """Read every segment that is listed, or that the store did not itself replace."""
    known = {segment.path(data): segment for segment in listed}
    on_disk = files.segment_files(data) - files.marked(data, files.OLD)
    if data.live.exists() and data.live not in damage.unusable:
        on_disk -= files.marked(data, files.NEW)
    usable = []
    for path in sorted(on_disk | known.keys()):
        if files.is_freed(path):
            continue
        try:
            usable.append(segment := _examine(data, path))
        except files.DamagedStoreError as error:
            problem = error.problem.rstrip(".") if path.exists() else f"{path} is missing"
            held = known.get(path)
            span = (
                f"{held.rows} records from {held.first_ts:%F %T} to {held.last_ts:%F %T} UTC"
                if held
                else "records"
            )
            damage.problems.append(f"{problem}. Its {span} are lost.")
            damage.lost += held.rows if held else 0
            damage.unusable += filter(Path.exists, [path])
        else:
            if path not in known:
                damage.problems.append(
                    f"{path} is not listed. Its {segment.rows} records are kept."
                )
    return usable


def _examine(data: DataDir, path: Path) -> Segment:
    stream = path.parent.name
    table = Segment(stream, path.name, 0, 0, datetime.min, datetime.min, 0).read(data)
    first, last = pc.min_max(table["ts"]).as_py().values()
    if not first:
        raise files.DamagedStoreError(f"{path} is not a segment")
    return Segment(
        stream, path.name, len(table), table.nbytes, first, last, len(pq.read_schema(path))
    )


def _rebuild(
    data: DataDir, old: duckdb.DuckDBPyConnection, segments: list[Segment], damage: Damage
) -> None:
    """`seen` is made anew, so that lost records can be sent or imported again."""
    old.execute("delete from seen; delete from segments; delete from state where key like 'seen:%'")
    seen, replaced = Seen(lambda: old, data), []
    for segment in reversed(segments):  # of two copies of a record, the newer one counts
        if not all(fresh := seen.restore(segment.read(data, ["id", "ts"]))):
            replaced.append(segment)
            if not any(fresh):
                continue
            segment = write_segment(data, segment.stream, segment.read(data).filter(fresh))
        old.execute("insert into segments values (?, ?, ?, ?, ?, ?, ?)", segment)
    for stream in STREAMS:
        hot = old.table(f"hot_{stream}").to_arrow_table()
        old.register("unsealed", hot.filter(pa.array(seen.restore(hot), pa.bool_())))
        old.execute(f"delete from hot_{stream}; insert into hot_{stream} from unsealed")
    staged = stage_live_database(data)
    old.execute(f"attach {schema.quote(staged)} as rebuilt")
    data.protect(staged)
    old.execute("copy from database salvaged to rebuilt; detach rebuilt")
    if (
        read_tombstones(data).ids and not data.erasing.exists()
    ):  # a backup may have brought some back
        write_atomic(data.erasing, "[]", 0o600)
    for segment in replaced:
        files.mark(segment.path(data), files.OLD)
    if not data.live.exists() or data.live in damage.unusable:  # its log goes with it
        damage.unusable += filter(Path.exists, [data.live_log])
    for path in damage.unusable:
        data.damaged.mkdir(mode=0o700, exist_ok=True)
        shutil.move(path.resolve(), data.damaged / f"{utc_now():%Y%m%dT%H%M%S}-{path.name}")
    if data.live_log.exists():  # it is in the copy, and must not be replayed onto the new file
        duckdb.connect(data.live, config=SETTINGS).execute("checkpoint").close()
    data.journal.touch()
    staged.replace(data.live.resolve())
    fsync(staged.parent)
