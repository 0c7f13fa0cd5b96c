"""Erasing the records that are older than the retention."""

from __future__ import annotations

import functools
import logging
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swapgate_core.datadir import DataDir
from swapgate_core.erasure.clock import future, has_expired, read_clock
from swapgate_core.erasure.tombstones import edit_tombstones
from swapgate_core.event import STREAMS
from swapgate_core.store import files
from swapgate_core.store.live import Store
from swapgate_core.store.rewrite import rewrite_segments
from swapgate_core.store.sealing import seal

_EXPIRING = "erase:expiring"
log = logging.getLogger(__name__)


def expire(store: Store, retention: timedelta | None) -> None:
    """Apply the retention and say what it erased. After a kill, the next call finishes the job."""
    store.recover()
    clock, ahead = read_clock(store.data), future()
    if any(len(_between(datetime.min, ahead, hot)) < len(hot) for hot in map(store.hot, STREAMS)):
        seal(store)  # which notes when these rows from the future came
    if not retention:
        _note_cutoff(store, _without_retention(store))
        return
    if clock.jumped_to:
        log.warning(
            "The clock has jumped from %s to %s UTC. Retention goes by the earlier time "
            "until the later one has held for a day.",
            *(f"{time:%Y-%m-%d %H:%M}" for time in (clock.trusted, clock.jumped_to)),
        )
    cutoff = clock.trusted - retention
    _note_cutoff(store, cutoff)
    if erased := _erase_before(store, cutoff):
        log.warning("Retention erased %d records from before %s UTC.", erased, f"{cutoff:%F %H:%M}")
        with store.transaction():
            store.count({("store", "expired", ""): erased})


def _erase_before(store: Store, cutoff: datetime) -> int:
    if any(len(_between(datetime.min, cutoff, store.hot(stream))) for stream in STREAMS):
        seal(store)
    whole = [s for s in store.segments if has_expired(s.name, s.last_ts, cutoff)]
    partly = [s for s in store.segments if s.first_ts < cutoff and s not in whole]
    waiting = store.sql.execute("select 1 from fragments where arrived < ? limit 1", [cutoff])
    if not (waiting.fetchall() or whole or partly or store.state(_EXPIRING)):
        return 0
    with store.transaction():
        store.set_state({_EXPIRING: "yes"})
        store.swap_segments(whole, [])
        store.sql.execute(
            "delete from fragments where arrived < $1 or md5_number(event_id) in "
            "(select key from seen where coalesce(arrived, ts) < $1)",
            [cutoff],
        )
        store.seen.expire(cutoff)
    store.delete_replaced()  # makes room for the rewriting
    erased = rewrite_segments(store, partly, functools.partial(_between, cutoff, datetime.max))
    store.rebuild()
    with store.transaction():
        store.set_state({_EXPIRING: ""})
    store.delete_replaced()
    return erased + sum(segment.rows for segment in whole)


def _between(first: datetime, last: datetime, table: pa.Table) -> pa.Table:
    return table.filter((pc.field("ts") >= first) & (pc.field("ts") <= last))


def _without_retention(store: Store) -> datetime | None:
    """Older records may be imported once retention is off, and those have not expired."""
    if not (cutoff := store.tombstones.expired_before):
        return None
    oldest_hot = pc.min(store.hot("traces")["ts"]).as_py() or cutoff
    return min(cutoff, oldest_hot, *(segment.first_ts for segment in store.segments))


def _note_cutoff(store: Store, cutoff: datetime | None) -> None:
    if cutoff != store.tombstones.expired_before:
        with store.writing(), edit_tombstones(store.data) as tombstones:
            tombstones.expired_before = cutoff
        store.tombstones = tombstones


def free_space(data: DataDir, retention: timedelta | None) -> None:
    """Delete expired segments when nothing can be written, not even the change to their list."""
    if not retention:
        return
    cutoff, erased = read_clock(data).trusted - retention, 0
    replaced = files.marked(data, files.OLD)
    for path in files.segment_files(data) - files.marked(data, files.NEW):
        try:
            times = pq.read_table(path, columns=["ts"], partitioning=None)["ts"]
        except (pa.ArrowException, OSError):
            continue
        if has_expired(path.name, pc.max(times).as_py(), cutoff):
            files.mark(path, files.OLD)
            files.delete(path)
            erased += 0 if path in replaced else len(times)
    if erased:
        log.warning("Retention erased %d records to free the disk.", erased)
