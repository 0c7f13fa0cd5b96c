"""Publishing `traces.duckdb`, the file that readers open."""

from __future__ import annotations

from collections.abc import Sequence

import duckdb

from swapgate_core.datadir import DataDir
from swapgate_core.store.schema import INTAKE_TOTALS, STREAMS, quote, view_query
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
            own = [segment for segment in segments if segment.stream == stream]
            sources = [f"hot_{stream}", *([_beside(data, own)] if own else [])]
            live.execute(f"create view {stream} as {view_query(stream, sources)}")
        live.execute("checkpoint snapshot")
    finally:
        live.execute("use live; detach snapshot")
    staged.chmod(0o444)  # whatever a client wrote here would vanish with the next snapshot
    staged.replace(data.snapshot)


def _beside(data: DataDir, segments: Sequence[Segment]) -> str:
    """A scan of these segments that follows the folder when it is moved, copied or mounted.

    A view cannot ask where its database is, but the default temporary folder is named after it.
    """
    temporary, ending = "current_setting('temp_directory')", f"/{data.snapshot.name}.tmp"
    folder = (
        f"case when ends_with({temporary}, '{ending}') then left({temporary}, -{len(ending)}) "
        f"else {quote(data.root)} end"
    )
    literal = rf"regexp_replace({folder}, '([[*?])', '[\1]', 'g')"
    files = "\n".join(f"@/{segment.path(data).relative_to(data.root)}" for segment in segments)
    return (
        f"read_parquet(string_split(replace('{files}', '@', {literal}), chr(10)), "
        "hive_partitioning = false)"
    )
