"""Erasing records from the store. They get tombstones first, so a kill only delays the rest."""

from __future__ import annotations

import functools
import json
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.datadir import DataDir
from swapgate_core.erasure.matching import Matcher, Requested, tombstones_of, without
from swapgate_core.erasure.tombstones import Tombstones, edit_tombstones
from swapgate_core.event import STREAMS
from swapgate_core.files import write_atomic
from swapgate_core.parallel import Mapper, in_process
from swapgate_core.store.files import DamagedStoreError
from swapgate_core.store.live import Store
from swapgate_core.store.rewrite import purge, rewrite_segments, rewrite_waiting
from swapgate_core.store.sealing import seal
from swapgate_core.store.segments import Segment


def erase(
    store: Store, matcher: Matcher, clean: Collection[str] = (), mapper: Mapper = in_process
) -> int:
    """Remove every record that matches, and return how many there were.

    `clean` names segments already known to hold none.
    """
    data = store.data
    resume_erasure(store)
    store.check_files()
    found = Tombstones()
    for table in (store.sql.table("fragments").to_arrow_table(), *map(store.hot, STREAMS)):
        found.add(_matches(matcher, table))
    suspects = [segment for segment in store.segments if segment.name not in clean]
    clean = set(clean)
    in_segments = mapper(functools.partial(_matches_in, data, matcher), suspects)
    for segment, matches in zip(suspects, in_segments, strict=True):
        found.add(matches)
        if not matches.ids:
            clean.add(segment.name)
    write_atomic(data.erasing, "[]", 0o600)
    with edit_tombstones(data) as tombstones:
        tombstones.add(found)
    store.tombstones = tombstones
    return _remove(store, Requested(Tombstones(ids=found.ids)), clean, mapper)


def resume_erasure(store: Store) -> None:
    """Finish an erasure that was killed. Format 1 noted its terms, and had no tombstones."""
    store.recover()
    if store.data.erasing.exists():
        terms = json.loads(store.data.erasing.read_text())
        _remove(store, Requested(Tombstones(ids=store.tombstones.ids), terms), (), in_process)


def _remove(store: Store, matcher: Matcher, clean: Collection[str], mapper: Mapper) -> int:
    change = functools.partial(without, matcher)
    rewrite_waiting(store, change)
    seal(store)
    erased = rewrite_segments(
        store, [s for s in store.segments if s.name not in clean], change, mapper
    )
    purge(store)
    for leftover in store.data.root.glob(f".{store.data.erasing.name}.*"):
        leftover.unlink()
    store.data.erasing.unlink()
    return erased


def free_of(
    matcher: Matcher, data: DataDir, segments: Sequence[Segment], mapper: Mapper
) -> set[str]:
    """The names of the segments in which nothing matches. Needs no lock: segments never change."""
    free = mapper(functools.partial(_is_free, data, matcher), segments)
    return {segment.name for segment, is_free in zip(segments, free, strict=True) if is_free}


def _is_free(data: DataDir, matcher: Matcher, segment: Segment) -> bool:
    try:
        return not pc.any(matcher(segment.read(data))).as_py()
    except DamagedStoreError:  # it may only have been replaced since it was listed
        return False


def _matches_in(data: DataDir, matcher: Matcher, segment: Segment) -> Tombstones:
    return _matches(matcher, segment.read(data))


def _matches(matcher: Matcher, table: pa.Table) -> Tombstones:
    return tombstones_of(table.filter(matcher(table))) if len(table) else Tombstones()
