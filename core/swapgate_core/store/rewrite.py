"""Changing stored rows so that no byte of the old ones is left. DELETE would leave them on disk."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.parallel import Mapper, in_process, open_mapper
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import seal
from swapgate_core.store.segments import Segment, write_segment
from swapgate_core.tables import changed_rows

Change = Callable[[pa.Table], pa.Table]
"""Edits or drops rows of any stream, or log records that wait. It may run in another process."""


def rewrite_store(
    config: Config, change: Change, *, key_id: str | None = None, profile: str | None = None
) -> int:
    """Apply a change to the store and the archive, and return how many records it changed.

    No collector may be running on the store. After a kill, run it again. `key_id` is checked
    against the store's, and `profile` is noted as that of its rows.
    """
    changed = 0
    with open_mapper(config) as mapper:
        if config.archive.url:
            from swapgate_core.archive import erase as archived
            from swapgate_core.archive.fleet import check_key, open_archive

            archive = open_archive(config)
            if key_id:
                check_key(archive, key_id)
        if config.data.has_store:
            with Store(config.data) as store:
                if key_id:
                    store.check_key(key_id)
                seal(store)
                changed += rewrite_waiting(store, change)
                changed += rewrite_segments(store, store.segments, change, mapper)
                if profile:
                    with store.transaction():
                        store.set_state({"profile": profile})
                purge(store)
        if config.archive.url:
            changed += archived.rewrite_all(archive, change, mapper)
    return changed


def rewrite_waiting(store: Store, change: Change) -> int:
    """Change the log records that wait for their span."""
    with store.transaction():
        before = store.sql.table("fragments").to_arrow_table()
        after = change(before)
        if changed := changed_rows(before, after):
            store.sql.execute("create or replace table fragments as from after")
    return changed


def rewrite_segments(
    store: Store, segments: Sequence[Segment], change: Change, mapper: Mapper = in_process
) -> int:
    """Replace each segment that changes. The old files stay until they are deleted."""
    total = 0
    rewritten = mapper(functools.partial(_rewrite, store.data, change), segments)
    for old, (new, changed) in zip(segments, rewritten, strict=True):
        if changed:
            with store.transaction():
                store.swap_segments([old], new)
            total += changed
    return total


def _rewrite(data: DataDir, change: Change, segment: Segment) -> tuple[list[Segment], int]:
    after = change(before := segment.read(data))
    changed = changed_rows(before, after)
    return [write_segment(data, segment.stream, after)] if changed and len(after) else [], changed


def purge(store: Store) -> None:
    """Delete every copy of rows that have been replaced, even from under an open reader."""
    store.rebuild()
    store.publish()
    store.delete_replaced(keep_for_readers=False)
