"""The thread that moves sealed segments to the archive."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.archive import erase as archived
from swapgate_core.archive.bucket import Archive, ArchivedFile
from swapgate_core.archive.fleet import Identity, enrol
from swapgate_core.config import Config
from swapgate_core.errors import StoreError
from swapgate_core.parallel import in_process
from swapgate_core.store.erase import Holding, erase, pseudonyms_in
from swapgate_core.store.live import Store
from swapgate_core.store.schema import STREAMS
from swapgate_core.store.segments import Segment, read_parquet
from swapgate_core.times import Every, utc_now

log = logging.getLogger(__name__)


class Shipper:
    """The store is locked only for bookkeeping, so a slow or dead archive never holds up intake."""

    def __init__(
        self, config: Config, store: Store, lock: threading.Lock, seal: Callable[[], None]
    ) -> None:
        self._archive, self._retention = Archive(config.archive), config.store.retention
        self._store, self._lock, self._seal = store, lock, seal
        self._delay = config.archive.delay.total_seconds()
        state = store.state()
        self._name, self._created = config.archive.collector or state["id"], state["created"]
        self._identity = Identity(state["key_id"], state["profile"])
        self._expiry = Every(3600, first=0)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shipper")

    def __enter__(self) -> Self:
        with contextlib.suppress(StoreError):  # an outage is no reason not to collect
            enrol(self._archive, self._name, self._identity)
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
                self._ship()
            except Exception as error:
                log.error("Segments stay here until they can be shipped: %s", error)

    def _ship(self) -> None:
        store = self._store
        enrol(self._archive, self._name, self._identity)
        self._obey_erasures([])
        with self._lock:
            self._seal()
            store.in_transit = segments = set(store.segments)
        for segment in sorted(segments):
            # Erasure may have replaced the file. Its successor goes in the next round.
            with contextlib.suppress(FileNotFoundError):
                self._obey_erasures(self._upload(segment))
                with self._lock, store.transaction():
                    store.swap_segments([segment] if segment in store.segments else [], [])
        with self._lock:
            store.delete_unlisted(older_than=self._delay)
        if self._retention and self._expiry.due():
            archived.expire(self._archive, utc_now() - self._retention)

    def _upload(self, segment: Segment) -> list[ArchivedFile]:
        table, files = read_parquet(segment.path(self._store.data)), []
        dates = pc.floor_temporal(table["ts"], unit="day")
        for date in dates.unique():
            rows = table.filter(pc.equal(dates, date))
            files.append(self._archive.locate(segment.stream, self._name, segment.name, rows))
            self._archive.write(files[-1], rows)
        return files

    def _obey_erasures(self, just_shipped: list[ArchivedFile]) -> None:
        """A request made during an upload may have missed it, so those files are erased too."""
        store = self._store
        with self._lock:
            obeyed = store.state("erasure:")
        requests = archived.requests_since(self._archive, self._created)
        if not (new := [name for name in requests if f"erasure:{name}" not in obeyed]):
            return
        digests = archived.requested_digests(self._archive, new)

        def requested(table: pa.Table) -> set[str]:
            return {name for name in pseudonyms_in(table) if archived.digest(name) in digests}

        for file in just_shipped:
            if found := requested(self._archive.read(file)):
                archived.scrub(self._archive, [file], Holding(sorted(found)), in_process)
        with self._lock:
            found = set[str]().union(*map(requested, _everything(store)))
            erase(store, sorted(found))
            with store.transaction():
                store.set_state({f"erasure:{name}": "obeyed" for name in new})
            store.delete_unlisted()  # shipped segments that were kept for readers


def _everything(store: Store) -> Iterator[pa.Table]:
    yield store.sql.table("fragments").to_arrow_table()
    yield from map(store.hot, STREAMS)
    yield from (read_parquet(segment.path(store.data)) for segment in store.segments)
