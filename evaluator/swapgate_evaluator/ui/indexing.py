"""Keeping the index of templates up to date without keeping a screen waiting for it."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future, wait
from typing import NamedTuple

import pyarrow as pa

from swapgate_core.config import Config
from swapgate_evaluator.cluster.index import Index, open_index

_FIRST_SECONDS, _LATER_SECONDS = 0.7, 0.2  # that a screen waits for an update
_RECENT_SECONDS = 10


class Indexed(NamedTuple):
    calls: pa.Table  # a row for each, without its text
    names: dict[str, str]  # of the templates
    stale: bool = False  # there may be new templates to learn
    read_at: float = 0


class Indexer:
    def __init__(self, config: Config) -> None:
        self.progress: tuple[str, int, int | None] = ("Reading the store", 0, None)
        self.newest: Indexed | None = None
        self._config, self._starting = config, threading.Lock()
        self._update: Future[Indexed] | None = None
        self._named_at = 0.0

    def start(self) -> Future[Indexed]:
        """Begin an update, unless one is under way or its failure has yet to be shown."""
        with self._starting:
            if (update := self._update) is None or (update.done() and not update.exception()):
                self._update = update = Future()
                threading.Thread(target=self._run, args=[update], daemon=True).start()
            return update

    def get(self) -> Indexed | None:
        """The newest index that is ready. None until the first one is."""
        update = self.start()
        if not wait([update], _LATER_SECONDS if self.newest else _FIRST_SECONDS).done:
            return self.newest
        if update.exception():  # which is shown once, and then it is tried again
            self._update = None
        return update.result()

    def is_behind(self, index: Indexed) -> bool:
        """Whether a person would miss calls that an update is still reading."""
        updating = self._update is not None and not self._update.done()
        return updating and time.monotonic() - index.read_at > _RECENT_SECONDS

    def _run(self, update: Future[Indexed]) -> None:
        try:
            started, relearn = time.monotonic(), bool(self.newest and self.newest.stale)
            index = open_index(self._config, relearn=relearn, progress=self._report)
            self.newest = Indexed(index.table, self._names(index), index.stale, started)
            update.set_result(self.newest)
        except Exception as error:
            update.set_exception(error)

    def _names(self, index: Index) -> dict[str, str]:
        """They are read from the calls, which is slow, so they last a while if none was erased."""
        earlier, now = self.newest, time.monotonic()
        if earlier and now - self._named_at < 6 * _RECENT_SECONDS:
            known = earlier.names.keys() >= set(index.table["template"].unique().to_pylist())
            if known and len(index.table) >= len(earlier.calls):
                return earlier.names
        self._named_at = now
        return index.template_names()

    def _report(self, step: str, done: int, total: int | None) -> None:
        self.progress = step, done, total
