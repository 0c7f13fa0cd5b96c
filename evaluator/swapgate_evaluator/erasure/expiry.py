"""Which cases' events are gone from the store, because they were forgotten or have expired.

The store keeps no list of what expired, so the data folder notes the time of each event that was
copied out of it. Retention therefore never touches a suite that was drafted from another store.
"""

from __future__ import annotations

import contextlib
import logging
import math
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SwapgateError
from swapgate_core.event import TraceEvent
from swapgate_core.files import exclusive
from swapgate_core.store import tombstones
from swapgate_core.times import utc_now
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

log = logging.getLogger(__name__)

VERSION = 1


class _Copied(Versioned):
    waiting: dict[str, int]  # each event's time in seconds since 1970, by its id
    expired: list[str]  # ids whose copies have been erased, as far as they were in reach


def note_copies(config: Config, events: Iterable[TraceEvent]) -> None:
    """Call this before writing these events' text anywhere, so that retention reaches it."""
    now = int(utc_now().replace(tzinfo=UTC).timestamp())
    with _editing(config) as copied:
        for event in events:
            copied.waiting.setdefault(event.id, min((event.ts or 0) // 10**6, now))


def gone(config: Config, ids: Collection[str]) -> set[str]:
    """Those of these event ids that may no longer be used."""
    return tombstones.erased(config, ids) | expired(config).intersection(ids)


def expired(config: Config) -> set[str]:
    if (before := tombstones.expired_before(config)) is None:
        return set()
    copied = _read(config)
    return {*copied.expired, *_due(copied, before)}


def erase_expired(config: Config, *, search_here: bool = True) -> None:
    """Erase the copies of what has expired since the last call.

    Without `search_here` only listed files are read, and a later call searches for the rest.
    """
    before = tombstones.expired_before(config)
    if before is None or not (due := _due(_read(config), before)):
        return
    from swapgate_evaluator.erasure.copies import erase_copies  # slow to import

    erased = erase_copies(config, due, (), search_here=search_here)
    if search_here:
        with _editing(config) as copied:
            copied.expired += [key for key in due if copied.waiting.pop(key, None) is not None]
    for path, count in erased.rewritten.items():
        log.warning("Retention erased %d cases or answers from %s.", count, path)
    for path, why in erased.remaining.items():
        log.warning("%s still holds expired calls: %s.", path, why)


def apply_retention(config: Config, *, search_here: bool = True) -> None:
    """`erase_expired` for callers whose own work must go on if it fails."""
    try:
        erase_expired(config, search_here=search_here)
    except (SwapgateError, OSError) as error:
        log.warning("Expired cases could not be erased: %s", error)


def _due(copied: _Copied, before: datetime) -> list[str]:
    limit = before.replace(tzinfo=UTC).timestamp()
    return [key for key, time in copied.waiting.items() if time < limit]


def _path(config: Config) -> Path:
    return config.data.root / "copied-events.json"


def _read(config: Config) -> _Copied:
    remedy = "Restore it, or delete it and the suites that were drafted here."
    return read_versioned(_path(config), _Copied, VERSION, remedy) or _Copied(VERSION, {}, [])


@contextlib.contextmanager
def _editing(config: Config) -> Iterator[_Copied]:
    config.data.create()
    with exclusive(_path(config).with_suffix(".lock"), wait=math.inf):
        copied = _read(config)
        yield copied
        write_versioned(_path(config), copied)
