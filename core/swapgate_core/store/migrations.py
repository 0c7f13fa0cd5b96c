"""The steps that lead from an empty database to the current format.

A new store takes the same steps as an old one, so both end with the same tables. Segments and
archived files are never migrated: they are read by column name.

To add a column, add the field to its record, raise `FORMAT_VERSION` and append a step. The step
may be empty, because the hot tables are brought in line with their records after the last one.
"""

from __future__ import annotations

import duckdb

from swapgate_core.event import STREAMS
from swapgate_core.store.schema import FORMAT_VERSION
from swapgate_core.tables import to_table

_STEPS = {
    1: """
        create table if not exists seen (key uhugeint, ts timestamp);
        create table if not exists segments (
            stream varchar, name varchar, rows bigint, bytes bigint,
            first_ts timestamp, last_ts timestamp);
        create table if not exists fragments (
            id varchar, event_id varchar, sequence bigint, body varchar, arrived timestamp);
        create table if not exists intake (
            ts timestamp, source varchar, outcome varchar, reason varchar, records bigint);
    """,
    2: """
        create or replace table segments as
            select *, if(stream = 'traces', 27, 6) as width from segments;
        create table if not exists seen (key uhugeint, ts timestamp);  -- a snapshot has none
        create or replace table seen as
            select *, if(ts = timestamp 'epoch', make_timestamp(epoch_us(now())), null) as arrived
            from seen;
        alter table if exists fragments add column messages varchar;
        alter table if exists fragments add column output varchar;
        alter table if exists fragments add column finish_reason varchar;
    """,
}


def migrate(database: duckdb.DuckDBPyConnection) -> int:
    """Take the steps that are due, and return the format that was found, or 0 for none.

    They are one transaction, so a kill leaves the old format.
    """
    database.execute("create table if not exists state (key varchar, value varchar)")
    stored = database.execute("select value::int from state where key = 'version'").fetchall()
    version: int = stored[0][0] if stored else 0
    if version >= FORMAT_VERSION:
        return version
    database.begin()
    for step in range(version + 1, FORMAT_VERSION + 1):
        database.execute(_STEPS[step])
    for stream, kind in STREAMS.items():
        database.register("current", to_table(kind, []))
        database.execute(
            f"create table if not exists hot_{stream} as from current; "
            f"create or replace table hot_{stream} as "
            f"from current union all by name from hot_{stream}"
        )
    database.unregister("current")
    database.execute("delete from state where key = 'version'")
    database.execute("insert into state values ('version', ?)", [str(FORMAT_VERSION)])
    database.commit()
    return version


def copy_migrated(database: duckdb.DuckDBPyConnection, original: str, copy: str) -> None:
    """Replace the attached database `original`, if there is one, by a migrated copy in memory."""
    query = "select table_name from duckdb_tables() where database_name = ?"
    database.execute("attach ':memory:' as migrated")
    for (table,) in database.execute(query, [original]).fetchall():
        database.execute(f"create table migrated.{table} as from {original}.{table}")
    database.execute(f"detach database if exists {original}")
    database.execute(f"alter database migrated set alias to {copy}; use {copy}")
    migrate(database)
    database.execute("use memory")
