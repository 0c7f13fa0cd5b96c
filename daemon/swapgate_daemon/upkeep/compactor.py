"""The thread that regroups segments of agent traffic by conversation."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Collection
from typing import Self

import pyarrow as pa

from swapgate_core.erasure.clock import future
from swapgate_core.store.conversations import Outline, encode_groups, outline, plan_groups
from swapgate_core.store.files import DamagedStoreError
from swapgate_core.store.live import Store
from swapgate_core.store.segments import Segment

_PREFIX, _FRESH, _GROUPED = "compaction:", "fresh", "grouped"

# A round takes so many segments that are not yet grouped, and the newest grouped ones.
_MOST_FRESH = 16
_MOST_GROUPED = 64
_MOST_GROUPED_BYTES = 48 * 2**20  # on disk; a round holds its result in memory

_WORTH_A_ROUND = 0.5  # the fresh segments' size on disk, beside that of the grouped ones
_REST = 3  # times the processor time of the last round

# Few-shot prompts look like conversations, and grouping them saves nothing.
_LEAST_SAVING = 0.15
_PAUSE_SECONDS = 600
log = logging.getLogger(__name__)


def compaction_stages(store: Store) -> dict[Segment, str]:
    """The segments of conversations, and whether each is grouped. It outlasts a restart."""
    state = store.state(_PREFIX)
    return {s: state[_PREFIX + s.name] for s in store.segments if _PREFIX + s.name in state}


class Compactor:
    """The store is locked only to choose the segments and to swap them."""

    def __init__(self, store: Store, lock: threading.Lock) -> None:
        self._store, self._lock = store, lock
        self._outlines: dict[Segment, Outline] = {}
        self._paused_until = 0.0
        self._one_round = threading.Lock()
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="compactor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._wake.set()
        self._thread.join()
        self.catch_up()

    def add(self, segments: Collection[Segment]) -> None:
        """Take on newly sealed segments of conversations. The caller holds the lock."""
        if time.monotonic() >= self._paused_until:
            with self._store.transaction():
                self._store.set_state({_PREFIX + segment.name: _FRESH for segment in segments})
            self._wake.set()

    def _run(self) -> None:
        while self._wake.wait() and not self._stop.is_set():
            self._wake.clear()
            start = time.thread_time()
            self.catch_up()
            self._stop.wait((time.thread_time() - start) * _REST)

    def catch_up(self) -> None:
        """Do the rounds that are due. A failure costs only disk space."""
        try:
            with self._one_round:
                while self._round():
                    pass
        except Exception as error:
            log.warning("Conversations could not be regrouped: %s", error)

    def _round(self) -> bool:
        """Returns whether another should follow at once."""
        store = self._store
        with self._lock:
            fresh, grouped = self._choose()
        if not fresh:
            return False
        try:
            self._outlines = outlines = {
                s: self._outlines[s] if s in self._outlines else outline(store.data, s)
                for s in [*grouped, *fresh[:_MOST_FRESH]]
            }
            groups = list(plan_groups(outlines))
            whole = {
                s
                for group in groups
                for s, n in group.items()
                if len(group) == 1 and len(n) == s.rows
            }
            kept = whole.intersection(grouped)
            changed = [group for group in groups if kept.isdisjoint(group)]
            made = list(encode_groups(store.data, changed, outlines))
        except DamagedStoreError:
            with self._lock:
                if self._are_free([*grouped, *fresh]):
                    raise
            return True
        with self._lock, store.transaction():
            if not self._are_free(old := list(outlines.keys() - kept)):
                return True  # erased, joined to log records or shipped in the meantime
            saved = 1 - sum(len(encoded.content) for encoded, _ in made) / _disk_bytes(store, old)
            if len(fresh) >= _MOST_FRESH // 2 and saved < _LEAST_SAVING:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
            new = {encoded.write(store.data, "traces"): rows for encoded, rows in made}
            store.swap_segments(old, list(new))
            members = {s: stage for s, stage in compaction_stages(store).items() if stage == _FRESH}
            members |= dict.fromkeys([*kept, *new], _GROUPED)
            store.set_state(
                dict.fromkeys(store.state(_PREFIX), "")
                | {_PREFIX + segment.name: stage for segment, stage in members.items()}
            )
        self._outlines = {segment: outlines[segment] for segment in kept} | new
        pa.default_memory_pool().release_unused()
        return len(fresh) > _MOST_FRESH

    def _choose(self) -> tuple[list[Segment], list[Segment]]:
        """The fresh and the grouped segments, or none if too little would be saved."""
        store = self._store
        store.recover()
        stages = {
            s: stage for s, stage in compaction_stages(store).items() if s not in store.in_transit
        }
        timely = [segment for segment in stages if segment.last_ts <= future()]
        fresh = [segment for segment in timely if stages[segment] == _FRESH]
        grouped = sorted(set(timely).difference(fresh), key=lambda s: s.last_ts)[-_MOST_GROUPED:]
        while (size := _disk_bytes(store, grouped)) > _MOST_GROUPED_BYTES:
            grouped.pop(0)
        due = _disk_bytes(store, fresh) > size * _WORTH_A_ROUND or len(fresh) >= _MOST_FRESH
        return (fresh, grouped) if due else ([], [])

    def _are_free(self, segments: Collection[Segment]) -> bool:
        return set(self._store.segments).difference(self._store.in_transit).issuperset(segments)


def _disk_bytes(store: Store, segments: Collection[Segment]) -> int:
    return sum(segment.path(store.data).stat().st_size for segment in segments)
