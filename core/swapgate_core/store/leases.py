"""Which earlier snapshots are still open, so that the segments they list are not deleted.

Every DuckDB client holds a lock on the file that it reads. A snapshot that is replaced keeps a
name in `snapshots/` for as long as it is locked, up to an hour.
"""

from __future__ import annotations

import contextlib
import fcntl
import math
import os
import time
from pathlib import Path
from typing import BinaryIO

from swapgate_core.datadir import DataDir

LONGEST_SECONDS = 3600


def lease(data: DataDir) -> BinaryIO | None:
    """Keep the present snapshot's segments until the result is closed, without a connection."""
    try:
        file = data.snapshot.open("rb")
    except FileNotFoundError:
        return None
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


def keep_outgoing(data: DataDir) -> None:
    """Call before the snapshot is replaced."""
    oldest_open(data)
    data.snapshots.mkdir(exist_ok=True, mode=0o700)
    with contextlib.suppress(FileNotFoundError):
        os.link(data.snapshot, data.snapshots / str(time.time_ns()))


def oldest_open(data: DataDir, seconds: float = LONGEST_SECONDS) -> float:
    """When the oldest snapshot that is still open was published. The others are deleted.

    One that was replaced more than so many seconds ago does not count.
    """
    oldest = math.inf
    for path in data.snapshots.glob("[0-9]*"):
        if abs(time.time_ns() - int(path.name)) < seconds * 1e9 and _is_locked(path):
            oldest = min(oldest, path.stat().st_mtime)
        else:
            path.unlink()
    return oldest


def _is_locked(path: Path) -> bool:
    path.chmod(path.stat().st_mode | 0o200)  # a write lock takes a file that is open for writing
    with path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(file, fcntl.LOCK_UN)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False
