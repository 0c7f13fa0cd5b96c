"""Transactions on the live database, of which those that only add rows go to the journal.

DuckDB takes six times as long as a file to store a row, and under load most rows are sealed into
a segment before any query needs them. So inserts are deferred until a statement could miss them.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

import duckdb
import pyarrow as pa

from swapgate_core.datadir import DataDir
from swapgate_core.files import fsync
from swapgate_core.store.deferred import Deferred
from swapgate_core.store.files import DamagedStoreError
from swapgate_core.store.journal import Change, Entry, append_entry, read_entries
from swapgate_core.store.schema import read_state

_GENERATION = "journal:generation"  # the state key of the first that the database does not hold
_LARGEST_JOURNAL = 64 * 2**20


class Database:
    """After any failure, open another: this one may differ from what is on disk."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, data: DataDir) -> None:
        self.connection, self.deferred = connection, Deferred()
        """Together they hold every row. Only read from the connection: to write, use `begin`."""
        self.in_transaction = self._has_begun = False
        self._data, self._generation = data, stored_generation(connection)
        self._changes: list[Change] = []  # of the transaction under way
        self._journal_size = 0
        self._recover()

    def _recover(self) -> None:
        data = self._data
        if not data.journal.exists():
            if is_journal_lost(data, self._generation):
                raise DamagedStoreError(f"{data.journal} is missing")
            data.journal.touch()
            fsync(data.root)
        data.protect(data.journal)
        for entry in read_entries(data.journal):
            if entry.generation > self._generation:
                raise DamagedStoreError(f"{data.live} is older than {data.journal}")
            for change in entry.changes if entry.generation == self._generation else ():
                self.deferred.apply(change)
        if data.journal.stat().st_size or not self._generation:
            self.connection.begin()
            self._commit(empties_journal=True)

    @property
    def is_behind(self) -> bool:
        return bool(self._journal_size)

    @property
    def sql(self) -> duckdb.DuckDBPyConnection:
        """The connection, with every insert made. If it `is_behind`, this needs a transaction."""
        self.deferred.flush(self.begin())
        return self.connection

    def begin(self) -> duckdb.DuckDBPyConnection:
        """Make the transaction under way DuckDB's, which takes over the journal as it ends."""
        if self.in_transaction and not self._has_begun:
            self.connection.begin()
            self._has_begun = True
        return self.connection

    def insert(self, table: str, rows: pa.Table) -> None:
        """Inside a transaction. Columns go by name."""
        if len(rows):
            self._change(Change("insert", table, rows))

    def delete_deferred(self, table: str, keys: pa.Table) -> int:
        """Inside a transaction, drop the deferred rows that match `keys`. Returns how many."""
        return self._change(Change("delete", table, keys))

    def _change(self, change: Change) -> int:
        self._changes.append(change)
        return self.deferred.apply(change)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.in_transaction = True
        try:
            yield
            if self._has_begun or self._journal_size > _LARGEST_JOURNAL:
                self.begin()
                self._commit(empties_journal=self.is_behind)
            elif self._changes:
                entry = Entry(self._generation, self._changes)
                self._journal_size = append_entry(self._data.journal, entry)
        except BaseException:
            with contextlib.suppress(duckdb.Error):
                self.connection.rollback()
            raise
        finally:
            self.in_transaction, self._has_begun, self._changes = False, False, []

    def _commit(self, *, empties_journal: bool) -> None:
        self.deferred.flush(self.connection)
        if empties_journal:
            self._generation += 1
            set_generation(self.connection, self._generation)
        self.connection.commit()
        self._data.protect(self._data.live_log)  # DuckDB makes it anew after each checkpoint
        if empties_journal:
            os.truncate(self._data.journal, 0)
            fsync(self._data.journal)
            self._journal_size = 0


def is_journal_lost(data: DataDir, generation: int) -> bool:
    """A store that was closed has an empty one, which nobody needs."""
    return bool(generation) and data.unclosed.exists() and not data.journal.exists()


def stored_generation(connection: duckdb.DuckDBPyConnection) -> int:
    """0 if the database has never had a journal."""
    return int(read_state(connection, _GENERATION).get(_GENERATION, 0))


def set_generation(connection: duckdb.DuckDBPyConnection, generation: int) -> None:
    connection.execute(
        f"delete from state where key = '{_GENERATION}'; "
        f"insert into state values ('{_GENERATION}', '{generation}')"
    )
