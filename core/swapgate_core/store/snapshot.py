"""Publishing `traces.duckdb`, the file that readers open."""

from __future__ import annotations

from collections.abc import Sequence

import duckdb

from swapgate_core.datadir import DataDir
from swapgate_core.store.schema import INTAKE_TOTALS, STREAMS, quote, sources, view_query
from swapgate_core.store.segments import Segment

_COPIES = f"""
create table snapshot.hot_traces as from hot_traces;
create table snapshot.hot_rejects as from hot_rejects;
create table snapshot.segments as from segments;
create table snapshot.intake as {INTAKE_TOTALS};
create table snapshot.state as from state where not contains(key, ':');
"""


def publish(live: duckdb.DuckDBPyConnection, data: DataDir, segments: Sequence[Segment]) -> None:
    """Build a small database beside the snapshot and rename it into place.

    Readers keep the file that they opened, so they never block the writer or see half a change.
    """
    staged = data.root / "traces.staged"
    for leftover in data.root.glob("traces.staged*"):
        leftover.unlink()
    # 1.x clients refuse DuckDB 2's own format. The file is rebuilt after a crash, so needs no log.
    options = "storage_version 'v1.2.0', block_size 16384, recovery_mode no_wal_writes"
    live.execute(f"attach {quote(staged)} as snapshot ({options})")
    try:
        live.execute(_COPIES)
        live.execute("use snapshot")
        for stream in STREAMS:
            files = [segment.path(data) for segment in segments if segment.stream == stream]
            query = view_query(stream, sources(f"hot_{stream}", files))
            live.execute(f"create view {stream} as {query}")
        live.execute("checkpoint snapshot")
    finally:
        live.execute("use live; detach snapshot")
    staged.chmod(0o444)  # whatever a client wrote here would vanish with the next snapshot
    staged.replace(data.snapshot)
