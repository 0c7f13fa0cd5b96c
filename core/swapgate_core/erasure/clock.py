"""The time that retention goes by. A clock that is set wrong must not erase the store."""

from __future__ import annotations

import contextlib
import re
from datetime import UTC, datetime, timedelta

from swapgate_core.datadir import DataDir
from swapgate_core.times import utc_now
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

_VERSION = 1
_LARGEST_STEP = timedelta(days=2)  # more than lies between nightly runs
_PROBATION = timedelta(days=1)


class Clock(Versioned, kw_only=True):
    """A long pause and a wrong clock look alike, so a jump counts once it has held for a day."""

    version: int = _VERSION
    trusted: datetime
    jumped_to: datetime | None = None

    def advance(self, now: datetime) -> None:
        if self.jumped_to and now - self.jumped_to >= _PROBATION:
            self.trusted, self.jumped_to = self.jumped_to, None
        if now - self.trusted <= _LARGEST_STEP:
            self.trusted, self.jumped_to = now, None
        else:
            self.jumped_to = min(now, self.jumped_to or now)


def read_clock(data: DataDir) -> Clock:
    """The store's clock, brought up to now. It starts from when the store was last written."""
    if not (clock := read_versioned(data.clock, Clock, _VERSION, "Delete it.")):
        clock = Clock(trusted=utc_now())
        with contextlib.suppress(FileNotFoundError):
            written = datetime.fromtimestamp(data.live.stat().st_mtime, UTC)
            clock.trusted = written.replace(tzinfo=None)
    clock.advance(utc_now())
    with contextlib.suppress(OSError):  # on a full disk, retention is what frees it
        write_versioned(data.clock, clock)
        data.protect(data.clock)
    return clock


def future() -> datetime:
    """A record dated after this came from a wrong clock, and expires by when it was sealed."""
    return utc_now() + timedelta(days=1)


def has_expired(name: str, last_ts: datetime, cutoff: datetime) -> bool:
    """Whether all of a segment or an archived file has. Its name starts with when it was sealed."""
    if last_ts <= future():
        return last_ts < cutoff
    sealed = re.match("[0-9a-f]{16}(?=-)", name)
    return bool(sealed and int(sealed[0], 16) / 1e9 < cutoff.replace(tzinfo=UTC).timestamp())
