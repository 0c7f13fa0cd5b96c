"""When to seal, publish and tidy the store."""

from __future__ import annotations

import time

from swapgate_core.config import Config
from swapgate_core.parquet import has_histories
from swapgate_core.store import erase, retention, sealing
from swapgate_core.store.live import Store
from swapgate_core.times import Every, utc_now
from swapgate_daemon.commit.join import Joiner
from swapgate_daemon.upkeep.compactor import Compactor, compaction_stages

_PUBLISH_SECONDS = 0.8
_TRIM_SECONDS = 10.0
SWEEP_SECONDS = 30.0
_SEAL_SECONDS = 3600.0
_DELETE_SECONDS = 2.0

_CHEAP_TO_PUBLISH = 4 * 2**20
"""Past this many hot bytes, sealing them once is cheaper than copying them into every snapshot."""

_HOT_HISTORIES = 2**19
"""Hot rows are stored twice and uncompressed, which for agents is many times their text."""


class Upkeep:
    def __init__(self, config: Config, store: Store, joiner: Joiner, compactor: Compactor) -> None:
        self._compactor = compactor
        self._store, self._joiner, self._retention = store, joiner, config.store.retention
        self._sweep, self._hourly = Every(SWEEP_SECONDS), Every(_SEAL_SECONDS)
        self._trim = Every(_TRIM_SECONDS)
        self._delete = Every(_DELETE_SECONDS)
        self._published_at = time.monotonic()
        self._incremental = sealing.IncrementalEncoder()
        self._kept_bytes = 0  # what the last seal left hot
        self._tidy()
        joiner.standalone.store_until(
            utc_now()
        )  # recalls those that the last run stored as it ended

    def tick(self) -> None:
        """Do whatever is due. Called after every commit, and several times a second when idle."""
        store, waited = self._store, time.monotonic() - self._published_at
        due = store.unpublished and waited >= _PUBLISH_SECONDS
        sealed = self._seal_above(self._worth_sealing() if due else sealing.SEGMENT_BYTES)
        if due or (sealed and waited >= _PUBLISH_SECONDS / 2):  # it is cheapest after a seal
            self._published_at = time.monotonic()
            store.publish()
        if store.has_replaced and not store.unpublished and self._delete.due():
            store.delete_replaced()
        if not self._joiner.expects_more:
            self._incremental.advance(store)
        if self._sweep.due():
            self._joiner.sweep()
        if self._hourly.due():
            self.seal()
            self._tidy()

    def seal(self) -> None:
        store = self._store
        histories, earlier = has_histories(store.hot("traces")), set(store.segments)
        sealing.seal(store, self._joiner.unsettled, self._incremental, self._joiner.release)
        self._kept_bytes = store.hot_bytes
        if histories:
            new = [s for s in store.segments if s not in earlier and s.stream == "traces"]
            self._compactor.add(new)
        sealing.merge_small(store, compaction_stages(store))
        if self._trim.due():  # with the hot rows gone, all that is cached is on disk too
            self._store.drop_cache()

    def finish(self) -> None:
        self._joiner.standalone.store_until(utc_now())
        self._seal_above(self._worth_sealing())
        retention.expire(self._store, self._retention)

    def _worth_sealing(self) -> int:
        hot = self._store.hot_bytes - self._kept_bytes
        if _HOT_HISTORIES < hot <= _CHEAP_TO_PUBLISH and has_histories(self._store.hot("traces")):
            return _HOT_HISTORIES
        return _CHEAP_TO_PUBLISH

    def _seal_above(self, size: int) -> bool:
        if above := self._store.hot_bytes - self._kept_bytes > size:
            self.seal()
        return above

    def _tidy(self) -> None:
        erase.resume_erasure(self._store)
        self._joiner.sweep()
        retention.expire(self._store, self._retention)
        self._store.delete_replaced()
