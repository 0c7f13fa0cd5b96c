"""Keeping the index of templates up to date without keeping a screen waiting for it."""

from __future__ import annotations

import threading
from concurrent.futures import Future, wait
from typing import NamedTuple

import pyarrow as pa

from swapgate_core.config import Config
from swapgate_evaluator.cluster.index import open_index

_FIRST_SECONDS, _LATER_SECONDS = 0.7, 0.2  # that a screen waits for it


class Indexed(NamedTuple):
    calls: pa.Table  # a row for each, without its text
    names: dict[str, str]  # of the templates
    stale: bool


class Indexer:
    def __init__(self, config: Config) -> None:
        self.progress: tuple[str, int, int | None] = ("Reading the store", 0, None)
        self._config, self._starting = config, threading.Lock()
        self.newest: Indexed | None = None
        self._update: Future[Indexed] | None = None
        self._stamp: object = None

    def get(self) -> Indexed | None:
        """The newest index that is ready. None until the first one is."""
        with self._starting:
            stamp, update = self._store_stamp(), self._update
            due = stamp is None or stamp != self._stamp or not self.newest or self.newest.stale
            if update is None or (update.done() and due):
                self._stamp, self._update = stamp, (update := Future())
                threading.Thread(target=self._run, args=[update], daemon=True).start()
        if wait([update], _LATER_SECONDS if self.newest else _FIRST_SECONDS).done:
            return update.result()
        return self.newest

    def _store_stamp(self) -> int | None:
        """None where only reading the store can tell whether it has changed."""
        snapshot = self._config.data.snapshot
        local = snapshot.exists() and not self._config.archive.url
        return snapshot.stat().st_mtime_ns if local else None

    def _run(self, update: Future[Indexed]) -> None:
        try:
            relearn = bool(self.newest and self.newest.stale)
            index = open_index(self._config, relearn=relearn, progress=self._report)
            names = {c.template: c.template_name for c in index.clusters.values()}
            self.newest = Indexed(index.table, names, index.stale)
            update.set_result(self.newest)
        except Exception as error:
            self._stamp = None
            update.set_exception(error)

    def _report(self, step: str, done: int, total: int | None) -> None:
        self.progress = step, done, total
