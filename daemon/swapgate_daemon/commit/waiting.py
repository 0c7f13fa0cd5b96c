"""The `fragments` table: the log records and span markers that wait for each other."""

from __future__ import annotations

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.store.live import Store
from swapgate_core.tables import only
from swapgate_core.times import utc_now

_TABLE = "fragments"


class WaitingFragments:
    """Most find their other half while their insert is still deferred, which takes no query."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.reload()

    def reload(self) -> None:
        rows = self._store.sql.execute("select distinct event_id from fragments").fetchall()
        # The round in which each event's first fragment was deferred. It may list too many.
        self._since: dict[str, int | None] = dict.fromkeys(row[0] for row in rows)

    def add(self, arrivals: pa.Table) -> pa.Table:
        """Inside a transaction, store those that are new. Returns their events' earlier ones."""
        database, ids = self._store.database, set(arrivals["event_id"].to_pylist())
        rounds = set(map(self._since.__getitem__, ids & self._since.keys()))
        earlier = self._find(arrivals, rounds) if rounds else arrivals[:0]
        self._since.update(dict.fromkeys(ids.difference(self._since), database.deferred.round))
        new = without_ids_of(arrivals, earlier)
        now = pa.scalar(utc_now(), pa.timestamp("us"))
        database.insert(_TABLE, new.append_column("arrived", pa.repeat(now, len(new))))
        return earlier

    def _find(self, arrivals: pa.Table, rounds: set[int | None]) -> pa.Table:
        database, columns = self._store.database, arrivals.column_names
        found = [arrivals[:0]]
        if rounds != {database.deferred.round}:
            query = (
                f"select {', '.join(columns)} from fragments semi join arrivals using (event_id)"
            )
            found.append(database.connection.sql(query).to_arrow_table())
        if parts := database.deferred.tables[_TABLE]:
            deferred = pa.concat_tables(parts).select(columns)
            found.append(deferred.filter(pc.is_in(deferred["event_id"], arrivals["event_id"])))
        return pa.concat_tables(found)

    def remove(self, event_ids: Collection[str]) -> None:
        """Inside a transaction, drop the fragments of these events."""
        database, done = self._store.database, pa.table({"event_id": list(event_ids)})
        database.delete_deferred(_TABLE, done)
        sql = database.begin()
        gone = sql.execute("delete from fragments where event_id in (from done)").fetchall()
        # Deleted rows are scanned until their row group fills, so copy the rest if it is less.
        if sql.execute("select count(*) from fragments").fetchall() < gone:
            sql.execute("create or replace table fragments as from fragments")
        for event_id in event_ids:
            self._since.pop(event_id, None)


def without_ids_of(rows: pa.Table, known: pa.Table) -> pa.Table:
    return only(rows, pc.invert(pc.is_in(rows["id"], known["id"]))) if len(known) else rows
