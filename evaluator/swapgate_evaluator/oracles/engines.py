"""Running one untrusted query on a fixture: read-only, with no outside access, and in time."""

from __future__ import annotations

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Rows = list[tuple[Any, ...]]

MAX_ROWS = 100_000
_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_SQLITE_VALUE_BYTES = 2**24
_DUCKDB_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "max_temp_directory_size": "0B",
    "memory_limit": "1GB",
    "threads": 1,  # also keeps the order of unordered rows the same from run to run
    "lock_configuration": True,
}


class QueryError(Exception):
    """The database refused the query."""


class LimitError(QueryError):
    """The query needs more time, memory or rows than it may have."""


def run_query(database: Path, query: str, seconds: float) -> Rows:
    with database.open("rb") as file:
        is_sqlite = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    rows = (_sqlite if is_sqlite else _duckdb)(database, query, seconds)
    if len(rows) > MAX_ROWS:
        raise LimitError(f"it gives more than {MAX_ROWS:,} rows")
    return rows


def _sqlite(database: Path, query: str, seconds: float) -> Rows:
    try:
        connection = sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)
        with contextlib.closing(connection), _time_limit(seconds, connection.interrupt):
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _SQLITE_VALUE_BYTES)
            connection.set_authorizer(
                lambda act, *_: sqlite3.SQLITE_OK if act in _SQLITE_READS else sqlite3.SQLITE_DENY
            )
            return connection.execute(query).fetchmany(MAX_ROWS + 1)
    except (sqlite3.Error, ValueError) as error:
        raise QueryError(str(error)) from error


def _duckdb(database: Path, query: str, seconds: float) -> Rows:
    import duckdb

    try:
        connection = duckdb.connect(database, read_only=True, config=_DUCKDB_SETTINGS)
        with connection, _time_limit(seconds, connection.interrupt):
            statements = connection.extract_statements(query.encode(errors="replace").decode())
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise QueryError("only a single SELECT is run")
            return connection.execute(statements[0]).fetchmany(MAX_ROWS + 1)
    except duckdb.OutOfMemoryException as error:
        raise LimitError("it ran out of memory") from error
    except duckdb.Error as error:
        raise QueryError(str(error)) from error


@contextlib.contextmanager
def _time_limit(seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        interrupt()

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    except Exception as error:
        if expired.is_set():
            raise LimitError("it ran past the time limit") from error
        raise
    finally:
        timer.cancel()
        timer.join()
