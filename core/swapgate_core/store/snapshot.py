"""Publishing `traces.duckdb`, the file that readers open."""

from __future__ import annotations

from collections.abc import Sequence

import duckdb

from swapgate_core.datadir import DataDir
from swapgate_core.event import STREAMS
from swapgate_core.store import leases
from swapgate_core.store.schema import (
    INTAKE_TOTALS,
    database_name,
    quote,
    segment_names,
    view_query,
)

_COPIES = f"""
{"".join(f"create table snapshot.hot_{stream} as from hot_{stream};" for stream in STREAMS)}
create table snapshot.segments as from segments;
create table snapshot.intake as {INTAKE_TOTALS};
create table snapshot.state as from state where not contains(key, ':');
"""


def publish(live: duckdb.DuckDBPyConnection, data: DataDir) -> None:
    """Build a small database beside the snapshot and rename it into place.

    Readers keep the file that they opened, so they never block the writer or see half a change.
    """
    staged = data.root / "traces.staged"
    for leftover in data.root.glob("traces.staged*"):
        leftover.unlink()
    # 1.x clients refuse DuckDB 2's own format. The file is rebuilt after a crash, so needs no log.
    options = "storage_version 'v1.2.0', block_size 16384, recovery_mode no_wal_writes"
    live.execute(f"attach {quote(staged)} as snapshot ({options})")
    data.protect(staged)
    name = database_name(live)
    try:
        live.execute(_COPIES)
        live.execute("use snapshot")
        for stream in STREAMS:
            scans = (_beside(data, stream, names) for names in segment_names(live, stream))
            sources = [f"hot_{stream}", *scans]
            live.execute(f"create view {stream} as {view_query(stream, sources)}")
        live.execute("checkpoint snapshot")
    finally:
        live.execute(f"use {name}; detach snapshot")
    # Whatever a client wrote here would vanish with the next snapshot.
    staged.chmod(staged.stat().st_mode & 0o444)
    leases.keep_outgoing(data)
    staged.replace(data.snapshot)


def _beside(data: DataDir, stream: str, names: Sequence[str]) -> str:
    """A scan of these segments that follows the folder when it is moved, copied or mounted.

    A view cannot ask where its database is, but the default temporary folder is named after it.
    """
    temporary, ending = "current_setting('temp_directory')", f"/{data.snapshot.name}.tmp"
    folder = (
        f"case when ends_with({temporary}, '{ending}') then left({temporary}, -{len(ending)}) "
        f"else {quote(data.root)} end"
    )
    literal = rf"regexp_replace({folder}, '([[*?])', '[\1]', 'g')"
    files = "\n".join(f"@/{data.segments.name}/{stream}/{name}" for name in names)
    return (
        f"read_parquet(string_split(replace('{files}', '@', {literal}), chr(10)), "
        "hive_partitioning = false)"
    )
