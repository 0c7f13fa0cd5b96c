"""The thread that moves sealed segments to the archive."""

from __future__ import annotations

import contextlib
import functools
import logging
import threading
from collections.abc import Callable
from datetime import datetime
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.archive import erase as archived
from swapgate_core.archive.bucket import Archive
from swapgate_core.archive.fleet import Identity, enrol
from swapgate_core.config import Config
from swapgate_core.erasure.matching import Covered, Either, without
from swapgate_core.erasure.tombstones import edit_tombstones
from swapgate_core.errors import StoreError
from swapgate_core.parallel import in_process
from swapgate_core.store.erase import erase
from swapgate_core.store.live import Store
from swapgate_core.times import Every

_UNCHECKED = "shipping:"  # starts the state keys of uploads that an erasure may have missed
log = logging.getLogger(__name__)


class Shipper:
    """The store is locked only for bookkeeping, so a slow or dead archive never holds up intake."""

    def __init__(
        self,
        config: Config,
        key: bytes,
        store: Store,
        lock: threading.Lock,
        seal: Callable[[], None],
    ) -> None:
        self._archive, self._retention = Archive(config.archive), config.store.retention
        self._store, self._lock, self._seal = store, lock, seal
        self._delay = config.archive.delay.total_seconds()
        state = store.state()
        self._name, self._key = config.archive.collector or state["id"], key
        self._created = datetime.fromisoformat(state["created"])
        self._identity = Identity(state["key_id"], state["profile"])
        self._hourly = Every(3600, first=0)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shipper")

    def __enter__(self) -> Self:
        with contextlib.suppress(StoreError):  # an outage is no reason not to collect
            enrol(self._archive, self._name, self._identity)
            self._obey_erasures()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Ship once more, then stop."""
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stop.wait(self._delay / 2)
            try:
                self._ship(last=stopping)
            except Exception as error:
                log.error("Segments stay here until they can be shipped: %s", error)

    def _ship(self, *, last: bool) -> None:
        store = self._store
        enrol(self._archive, self._name, self._identity)
        clock = archived.advance_clock(self._archive) if self._hourly.due() else None
        self._obey_erasures()
        self._seal()
        with self._lock:
            store.in_transit = segments = set(store.segments)
        for segment in sorted(segments):
            with self._lock:  # erasure may have replaced it; its successor goes in the next round
                rows = segment.read(store.data) if segment in store.segments else None
            if rows:
                self._upload(segment.stream, segment.name, rows)
                with self._lock, store.transaction():
                    store.swap_segments([segment] if segment in store.segments else [], [])
        if last and len(held_back := store.hot("traces")):  # the writer has stopped
            # There may be no next start. If there is, these spans can still meet their records.
            self._upload("traces", "held-back", held_back)
        if clock:
            archived.finish_abandoned(self._archive, self._key)
            if self._retention:
                archived.expire(self._archive, clock.trusted - self._retention)

    def _upload(self, stream: str, name: str, table: pa.Table) -> None:
        dates = pc.floor_temporal(table["ts"], unit="day")
        for date in dates.unique():
            rows = table.filter(pc.equal(dates, date))
            path = self._archive.locate(stream, self._name, name, rows).path
            self._note({_UNCHECKED + path: "yes"})
            self._archive.write(path, rows)
        self._obey_erasures()

    def _obey_erasures(self) -> None:
        """A request made during an upload may have missed it, so those files are erased too."""
        store = self._store
        with self._lock:
            store.recover()
            obeyed, unchecked = store.state("erasure:"), store.state(_UNCHECKED)
        requests = archived.request_names(self._archive)
        if new := [name for name in requests if f"erasure:{name}" not in obeyed]:
            # In a store made after a request, the person's later calls are new, and stay.
            recent = [name for name in new if archived.made_at(name) > self._created]
            wanted = archived.requested(self._archive, new)
            matcher = Either(
                Covered(wanted), archived.matcher_for(self._archive, recent, self._key)
            )
            paths = [key.removeprefix(_UNCHECKED) for key in unchecked]
            archived.rewrite(self._archive, paths, functools.partial(without, matcher), in_process)
            with edit_tombstones(store.data) as tombstones:
                tombstones.add(wanted)
            with self._lock:
                erase(store, matcher)
                unshipped = store.tombstones.ids - tombstones.ids
            if unshipped:
                archived.announce_erased(self._archive, unshipped)
        if done := dict.fromkeys(unchecked, "") | {f"erasure:{name}": "obeyed" for name in new}:
            self._note(done)

    def _note(self, state: dict[str, str]) -> None:
        with self._lock, self._store.transaction():
            self._store.set_state(state)
