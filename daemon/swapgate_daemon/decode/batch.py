"""What decoding produces and the pipeline stores."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from swapgate_core.event import Feedback, Fragment, Reject, TraceEvent

UNRECOGNISED = "not in this format"
"""The skip reason of a JSON document that is no record of the batch's format at all."""


def stable_id(*parts: str | bytes) -> str:
    """An id that the same record gets every time it arrives."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else part.encode(errors="replace"))
        digest.update(b"\0")
    return digest.hexdigest()[:32]


class Origin(NamedTuple):
    """Where a record was found."""

    place: str  # for people, such as `calls.jsonl:12`
    mark: str = ""  # tells apart identical records that have no id or time; stable on a re-read


@dataclass
class Batch:
    """Raw, unredacted records from one request or one stretch of a file. Stored whole or not."""

    source: str
    events: list[TraceEvent] = field(default_factory=list)
    fragments: list[Fragment] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    feedback: list[Feedback] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason, in words of our own
    state: dict[str, str] = field(default_factory=dict)  # `kind:key` bookmarks, such as offsets

    def extend(self, other: Batch) -> None:
        self.events += other.events
        self.fragments += other.fragments
        self.rejects += other.rejects
        self.feedback += other.feedback
        if other.skipped:
            self.skipped.update(other.skipped)

    def reject(self, origin: Origin, reason: str, content: str) -> None:
        reject_id = stable_id("reject", self.source, origin.mark, content)
        self.rejects.append(
            Reject(
                id=reject_id, source=self.source, place=origin.place, reason=reason, content=content
            )
        )
