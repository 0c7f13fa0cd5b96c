"""A batch on its way to disk: the redaction point, its result, and what became of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from swapgate_core.event import Feedback, Fragment, Reject, TraceEvent
from swapgate_core.redaction import Redactor
from swapgate_core.tables import to_table
from swapgate_daemon.decode.batch import Batch


@dataclass
class Redacted:
    """A batch that may reach disk."""

    source: str
    tables: dict[str, pa.Table]  # any of `traces`, `rejects`, `feedback` and `fragments`
    skipped: Counter[str]
    state: dict[str, str]


@dataclass
class Outcome:
    """What became of the records of one or more batches."""

    stored: int = 0
    duplicates: int = 0
    fragments: int = 0  # log records, which are joined to their spans
    rejected: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    feedback: int = 0  # new ratings; resent ones count as duplicates

    def add(self, other: Outcome) -> None:
        self.stored += other.stored
        self.duplicates += other.duplicates
        self.fragments += other.fragments
        self.rejected += other.rejected
        self.feedback += other.feedback
        self.skipped += other.skipped


def redact(batch: Batch, redactor: Redactor) -> Redacted:
    """The one redaction point: the store accepts nothing but what this returns."""
    tables = {}
    if batch.events:
        tables["traces"] = to_table(TraceEvent, batch.events)
    if batch.fragments:
        tables["fragments"] = to_table(Fragment, batch.fragments)
    if batch.rejects:
        tables["rejects"] = to_table(Reject, batch.rejects)
    if batch.feedback:
        tables["feedback"] = to_table(Feedback, batch.feedback)
    clean = {name: redactor.table(table) for name, table in tables.items()}
    return Redacted(batch.source, clean, batch.skipped, batch.state)
