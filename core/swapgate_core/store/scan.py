"""Passes over all events, a part at a time, so that memory does not grow with the store."""

from __future__ import annotations

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.event import TraceEvent
from swapgate_core.store import reader, schema
from swapgate_core.store.segments import list_segments
from swapgate_core.tables import JSON_COLUMNS, from_table
from swapgate_core.times import utc_now


@dataclass(frozen=True)
class Part:
    """A bounded slice of the selected events that another process can be sent and can read.

    How events fall into parts is an accident of sealing: no result may depend on it.
    """

    source: Path | pa.Table
    condition: str

    def read(self, columns: Sequence[str], ids: Collection[str] | None = None) -> pa.Table:
        """These columns of the part's events, or of those with these ids. JSON comes as text."""
        with _engine().cursor() as cursor:
            if isinstance(self.source, Path):
                source = schema.parquet_scan([self.source])
            else:
                cursor.register(source := "rows", self.source)
            condition = self.condition
            if ids is not None:
                cursor.register("wanted", pa.table({"id": pa.array(list(ids), pa.string())}))
                condition += " and id in (from wanted)"
            listed = ", ".join(f"{c}::varchar as {c}" if c in JSON_COLUMNS else c for c in columns)
            query = f"select {listed} from {source} as traces where {condition}"
            return cursor.sql(query).to_arrow_table()

    def events(self, ids: Collection[str] | None = None) -> list[TraceEvent]:
        return from_table(TraceEvent, self.read(TraceEvent.__struct_fields__, ids))


def select(config: Config, since: timedelta | None = None, where: str | None = None) -> list[Part]:
    """The events of the last `since` that meet the SQL condition `where`."""
    start = utc_now() - since if since else datetime.min
    condition = f"ts >= timestamp {schema.quote(start.isoformat())}"
    if where:
        condition += f" and ({where}\n)"
    with reader.connect(config) as database:
        hot = Part(database.table("snapshot.hot_traces").to_arrow_table(), condition)
        segments = list_segments(database)
    try:
        hot.read(["id"])
    except duckdb.Error as error:
        raise UsageError(
            f"--where is not a condition on the traces view: {error}",
            "An example is: service = 'support-bot'",
        ) from error
    recent = [s for s in segments if s.stream == "traces" and s.last_ts >= start]
    return [*(Part(segment.path(config.data), condition) for segment in recent), hot]


@functools.cache
def _engine() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=schema.SETTINGS | {"threads": 1})
