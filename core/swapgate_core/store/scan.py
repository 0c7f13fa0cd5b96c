"""Passes over all events, a part at a time, so that memory does not grow with the store."""

from __future__ import annotations

import weakref
from datetime import datetime, timedelta

from swapgate_core.config import Config
from swapgate_core.store import files, leases, reader, schema
from swapgate_core.store.part import Part
from swapgate_core.store.segments import list_segments
from swapgate_core.times import utc_now

__all__ = ["Part", "select"]


def select(config: Config, since: timedelta | None = None, where: str | None = None) -> list[Part]:
    """The events of the last `since` that meet the SQL condition `where`."""
    start = utc_now() - since if since is not None else datetime.min
    condition = f"ts >= timestamp {schema.quote(start.isoformat())}"
    if where:
        condition += f" and ({where}\n)"
    lease = leases.lease(config.data)
    with reader.open_snapshot(config) as database:
        hot = Part(database.table("snapshot.hot_traces").to_arrow_table(), condition)
        segments = [s for s in list_segments(database) if s.stream == "traces"]
    hot.read(["id"])  # a bad condition is refused before any work starts
    paths = files.present(s.path(config.data) for s in segments if s.last_ts >= start)
    parts = [*(Part(path, condition) for path in paths), hot]
    if config.archive.url:
        from swapgate_core.store.archived_parts import with_archived_parts

        parts = with_archived_parts(config, parts, start)
    if lease:  # the segments stay for as long as the parts do
        weakref.finalize(parts[-1], lease.close)
    return parts
