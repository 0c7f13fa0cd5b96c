"""The write pipeline: redact in the caller's thread, commit in the writer's, then acknowledge."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Self, TypeVar

import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.event import Reject, TraceEvent
from swapgate_core.redaction import Redactor, pseudonym_key
from swapgate_core.store.live import Store
from swapgate_core.tables import to_table
from swapgate_daemon.batch import Batch
from swapgate_daemon.writer import Writer

Result = TypeVar("Result")


@dataclass
class Redacted:
    """A batch that may reach disk."""

    source: str
    tables: dict[str, pa.Table]
    skipped: Counter[str]
    state: dict[str, str]


@dataclass
class Outcome:
    """What became of the records of one or more batches."""

    stored: int = 0
    duplicates: int = 0
    rejected: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, other: Outcome) -> None:
        self.stored += other.stored
        self.duplicates += other.duplicates
        self.rejected += other.rejected
        self.skipped += other.skipped


def redact(batch: Batch, redactor: Redactor) -> Redacted:
    """The one redaction point: the store accepts nothing but what this returns."""
    tables = {}
    if batch.events:
        tables["traces"] = to_table(TraceEvent, batch.events)
    if batch.rejects:
        tables["rejects"] = to_table(Reject, batch.rejects)
    clean = {name: redactor.table(table) for name, table in tables.items()}
    return Redacted(batch.source, clean, batch.skipped, batch.state)


class Pipeline:
    """Owns the store while it is open. Safe to call from many threads."""

    def __init__(self, config: Config) -> None:
        self.redactor = Redactor(config.redaction, pseudonym_key(config))
        with contextlib.ExitStack() as stack:
            store = stack.enter_context(Store(config.data))
            _bind_key(store, self.redactor.key_id)
            self._writer = stack.enter_context(Writer(store, _commit))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def submit(self, batch: Batch) -> Future[Outcome]:
        """Redact and queue a batch. The future ends once it is on disk, or with a StoreError."""
        return self.submit_redacted(redact(batch, self.redactor))

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        return self._writer.submit(batch)

    def call(self, work: Callable[[Store], Result]) -> Result:
        """Use the store between two commits."""
        return self._writer.call(work)


def _bind_key(store: Store, key_id: str) -> None:
    if store.state("key_id").get("key_id", key_id) != key_id:
        raise UsageError(
            f"The pseudonym key is not the one that the store in {store.data.root} was made with",
            "Restore that key, or start a new data folder.",
        )
    with store.transaction():
        store.set_state({"key_id": key_id})


def _commit(store: Store, batches: Sequence[Redacted]) -> list[Outcome]:
    outcomes = [Outcome(skipped=batch.skipped) for batch in batches]
    counts: Counter[tuple[str, str, str]] = Counter()
    with store.transaction():
        for batch, outcome in zip(batches, outcomes, strict=True):
            for stream, table in batch.tables.items():
                fresh = store.claim(table)
                store.append(stream, fresh)
                if stream == "traces":
                    outcome.stored, outcome.duplicates = len(fresh), len(table) - len(fresh)
                else:
                    outcome.rejected = len(table)
            counts[batch.source, "stored", ""] += outcome.stored
            counts[batch.source, "duplicate", ""] += outcome.duplicates
            counts[batch.source, "rejected", ""] += outcome.rejected
            counts.update({(batch.source, "skipped", why): n for why, n in batch.skipped.items()})
            if batch.state:
                store.set_state(batch.state)
        if +counts:
            store.count(+counts)
    return outcomes
