"""What the evaluator must no longer use, because it has left the store and the archive."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterable
from datetime import datetime

from swapgate_core.config import Config
from swapgate_core.erasure.tombstones import Tombstones, edit_tombstones, read_tombstones
from swapgate_core.errors import StoreError

log = logging.getLogger(__name__)


def erased(config: Config, ids: Iterable[str]) -> set[str]:
    """Those of these events that `forget` has erased. An id that was never stored is not one."""
    return _current(config).ids.intersection(ids)


def expired_before(config: Config) -> datetime | None:
    """The UTC time before which retention has erased events, if it has ever run."""
    return _current(config).expired_before


def _current(config: Config) -> Tombstones:
    """This folder's tombstones, and the fleet's. Those are kept, so each is fetched once."""
    known = read_tombstones(config.data)
    if not config.archive.url:
        return known
    from swapgate_core.archive import erase
    from swapgate_core.archive.bucket import Archive

    archive = Archive(config.archive)
    try:
        new = erase.requested(archive, set(erase.request_names(archive)) - known.requests)
        times = (known.expired_before, erase.expired_before(archive))
    except StoreError as error:
        log.warning("Going by the erasures that are known here. %s", error)
        return known
    if new.requests:
        with contextlib.suppress(OSError), edit_tombstones(config.data) as kept:
            kept.add(new)
    known.add(new)
    known.expired_before = max(filter(None, times), default=None)
    return known
