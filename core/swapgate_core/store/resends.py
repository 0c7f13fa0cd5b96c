"""Recognising a record that has been stored before.

The `seen` table has the ids of recent records. A resend has its original's time, so only that
stretch is searched, and an older record is looked for in the segments that span its time. Records
without a time stand at the epoch, and stay in `seen` until retention erases them.

Calls overlap, so most batches start before the last one ended. The latest ids are therefore kept
in memory too, which spares those batches the query.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.erasure.clock import future
from swapgate_core.store.deferred import insert_rows
from swapgate_core.store.schema import read_state
from swapgate_core.store.segments import Segment
from swapgate_core.times import utc_now

RECENT_IDS = 2_000_000
"""`seen` is cut back to this many dated ids, of 24 bytes each, when it has half as many more."""

_IDS_IN_MEMORY = 8192  # at least; there are two sets of them, and the older is dropped whole
_TIME = pa.timestamp("us")
_NO_TIME = pa.scalar(0, _TIME)
_DATED = "ts != timestamp 'epoch'"
_TRIMMED = "seen:trimmed"  # the state key of the newest time that `seen` no longer covers


class _LatestIds:
    """Every id in `seen` whose time is after `start`, and some more."""

    def __init__(self, start: datetime) -> None:
        self._start = self._older_end = self._end = start
        self._older: set[str] = set()
        self._newer: set[str] = set()

    def may_know(self, ids: set[str], first: datetime) -> bool:
        """Whether `seen` may hold any of these ids, whose earliest time is `first`."""
        is_new = ids.isdisjoint(self._older) and ids.isdisjoint(self._newer)
        return first <= self._start or not is_new

    def add(self, ids: set[str], last: datetime) -> None:
        if len(self._newer) >= _IDS_IN_MEMORY:
            self._start, self._older_end = self._older_end, self._end
            self._older, self._newer = self._newer, set()
        self._newer |= ids
        self._end = max(self._end, last)


class Claim(NamedTuple):
    rows: pa.Table  # those that are new, with the present for a missing time
    is_new: list[bool]  # for each row given
    keys: pa.Table  # to be inserted into `seen`


class Seen:
    def __init__(self, connection: Callable[[], duckdb.DuckDBPyConnection], data: DataDir) -> None:
        self._sql, self._data = connection, data
        query = f"select max(ts), count(*) filter ({_DATED}) from seen"
        [(newest, self._dated)] = (sql := connection()).execute(query).fetchall()
        self._latest = _LatestIds(newest or datetime.min)
        trimmed = read_state(sql, _TRIMMED).get(_TRIMMED)
        self._trimmed = datetime.fromisoformat(trimmed) if trimmed else None

    def claim(self, table: pa.Table, segments: Sequence[Segment]) -> Claim:
        if not len(table):
            return Claim(table, [], table)
        keys = pa.table({"id": table["id"], "ts": table["ts"].fill_null(_NO_TIME)})
        first, last = pc.min_max(keys["ts"]).as_py().values()
        ids = keys["id"].to_pylist()
        distinct = set(ids)
        known = self._recent(keys, first, last) if self._latest.may_know(distinct, first) else set()
        if self._trimmed and (first <= self._trimmed or last > future()):
            known |= self._sealed(table, segments, self._trimmed)
        self._latest.add(distinct, last)
        fresh = [True] * len(keys)
        if known or len(distinct) < len(ids):
            for index, row_id in enumerate(ids):
                fresh[index] = row_id not in known
                known.add(row_id)
            keys, table = keys.filter(fresh), table.filter(fresh)
        self._dated += len(table) - table["ts"].null_count
        if not table["ts"].null_count:
            return Claim(table, fresh, keys.append_column("arrived", pa.nulls(len(keys), _TIME)))
        now = pa.scalar(utc_now(), _TIME)
        keys = keys.append_column("arrived", pc.if_else(table["ts"].is_null(), now, None))
        place = table.column_names.index("ts")
        return Claim(table.set_column(place, "ts", table["ts"].fill_null(now)), fresh, keys)

    def restore(self, table: pa.Table) -> list[bool]:
        """Remember rows that are already stored, and flag those that are no repeats.

        A stored row does not tell whether it came with its time, so it is remembered both ways.
        """
        _, fresh, keys = self.claim(table, ())
        if len(keys):
            undated = {"id": keys["id"], "ts": pa.repeat(_NO_TIME, len(keys))}
            insert_rows(self._sql(), "seen", [keys, pa.table(undated | {"arrived": keys["ts"]})])
        return fresh

    def _recent(self, keys: pa.Table, first: datetime, last: datetime) -> set[str]:
        # DuckDB finds `keys` by its variable's name, which is quicker than registering it.
        found = self._sql().execute(
            "select id from (select key from seen where ts between ? and ?) "
            "join keys on key = md5_number(id)",
            [first, last],
        )
        return {row_id for (row_id,) in found.fetchall()}

    def _sealed(self, table: pa.Table, segments: Sequence[Segment], until: datetime) -> set[str]:
        ahead = future()
        times = sorted(t for t in table["ts"].drop_null().to_pylist() if not until < t <= ahead)
        ids, found = table["id"].combine_chunks(), set[str]()
        for segment in segments if times else ():
            if segment.spans_any(times):
                stored = segment.read(self._data, ["id"])["id"]
                found.update(stored.filter(pc.is_in(stored, ids)).to_pylist())
        return found

    @property
    def overfull(self) -> bool:
        return bool(self._dated > RECENT_IDS * 1.5)

    def trim(self) -> None:
        """Inside a transaction, drop the ids that came first. Their rows must have been sealed."""
        query = f"select rowid from seen where {_DATED} order by rowid desc limit 1 offset ?"
        for (last,) in self._sql().execute(query, [RECENT_IDS]).fetchall():
            early = f"from seen where {_DATED} and rowid <= {last}"
            query = f"select max(ts) {early} and ts <= ?"
            [(newest,)] = self._sql().execute(query, [future()]).fetchall()
            self._trimmed = max(newest or datetime.min, self._trimmed or datetime.min)
            self._sql().execute(f"delete {early}")
            self._sql().execute("delete from state where key = ?", [_TRIMMED])
            self._sql().execute("insert into state values (?, ?)", [_TRIMMED, str(self._trimmed)])
        self._dated = min(self._dated, RECENT_IDS)

    def expire(self, cutoff: datetime) -> None:
        self._sql().execute("delete from seen where coalesce(arrived, ts) < ?", [cutoff])
