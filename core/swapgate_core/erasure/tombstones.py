"""The record of what has been erased, so that it is neither stored nor used again.

It has a file of its own, which outlives a lost database and is read without opening one. It holds
ids and digests, and nothing of what was erased.
"""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Iterator
from datetime import datetime

import msgspec

from swapgate_core.datadir import DataDir
from swapgate_core.files import exclusive
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

_VERSION = 1
_LOCK_SECONDS = 60


class Tombstones(Versioned):
    version: int = _VERSION
    ids: set[str] = msgspec.field(default_factory=set)
    contents: set[str] = msgspec.field(default_factory=set)  # digests, for records without an id
    people: dict[str, datetime] = msgspec.field(default_factory=dict)  # when, by pseudonym digest
    requests: set[str] = msgspec.field(default_factory=set)  # the archive's, that are included
    expired_before: datetime | None = None

    def add(self, other: Tombstones) -> None:
        self.ids |= other.ids
        self.contents |= other.contents
        self.requests |= other.requests
        for person, time in other.people.items():
            self.people[person] = max(time, self.people.get(person, time))


def digest(pseudonym: str) -> str:
    return hashlib.sha256(pseudonym.strip("<>").encode()).hexdigest()


def read_tombstones(data: DataDir) -> Tombstones:
    remedy = "Restore it from a backup. If you delete it, erased records can be stored again."
    return read_versioned(data.tombstones, Tombstones, _VERSION, remedy) or Tombstones()


@contextlib.contextmanager
def edit_tombstones(data: DataDir) -> Iterator[Tombstones]:
    """Changes are on disk once the block has ended."""
    with exclusive(data.create().tombstones.with_suffix(".lock"), wait=_LOCK_SECONDS):
        yield (tombstones := read_tombstones(data))
        write_versioned(data.tombstones, tombstones)
    data.protect(data.tombstones)
