"""What has been erased, so that it is neither stored nor used again.

It lies in a file of its own, which outlives a lost database and is read without opening one. It
holds ids and digests, and nothing of what was erased.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

_VERSION = 1


class Tombstones(Versioned):
    events: set[str] = set()
    expired_before: datetime | None = None

    def save(self, data: DataDir) -> None:
        write_versioned(data.tombstones, self)


def read_tombstones(data: DataDir) -> Tombstones:
    remedy = "Restore it from a backup. If you delete it, erased records can be stored again."
    return read_versioned(data.tombstones, Tombstones, _VERSION, remedy) or Tombstones(_VERSION)


def erased(config: Config, ids: Iterable[str]) -> set[str]:
    """Those of these events that `forget` has erased. An id that was never stored is not one."""
    return read_tombstones(config.data).events.intersection(ids)


def expired_before(config: Config) -> datetime | None:
    """The UTC time before which retention has erased events, if it has ever run."""
    return read_tombstones(config.data).expired_before
