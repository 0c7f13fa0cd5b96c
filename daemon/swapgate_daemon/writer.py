"""The thread that owns the store and commits waiting batches as one group."""

from __future__ import annotations

import logging
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, Generic, Self, TypeVar

from swapgate_core.store.live import Store

Item = TypeVar("Item")
Reply = TypeVar("Reply")
Result = TypeVar("Result")

_IDLE_SECONDS = 0.25
log = logging.getLogger(__name__)


class Writer(Generic[Item, Reply]):
    def __init__(self, store: Store, commit: Callable[[Store, Sequence[Item]], list[Reply]]):
        self._store, self._commit = store, commit
        self._store_lock = threading.Lock()
        self._queue: queue.SimpleQueue[tuple[Item, Future[Reply]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="writer")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: Any) -> None:
        """Commit what is waiting, then stop."""
        self._queue.put(None)
        self._thread.join()

    def submit(self, item: Item) -> Future[Reply]:
        future: Future[Reply] = Future()
        future.set_running_or_notify_cancel()  # once queued, a batch is written whoever leaves
        self._queue.put((item, future))
        return future

    def call(self, work: Callable[[Store], Result]) -> Result:
        with self._store_lock:
            return work(self._store)

    def _run(self) -> None:
        while True:
            try:
                waiting = [self._queue.get(timeout=_IDLE_SECONDS)]
            except queue.Empty:
                waiting = []
            while not self._queue.empty():
                waiting.append(self._queue.get())
            with self._store_lock:
                if group := [entry for entry in waiting if entry]:
                    self._write(group)
                try:
                    self._store.maintain()
                except Exception as error:
                    log.error("Cannot seal or publish: %s", error)
            if None in waiting:
                return

    def _write(self, group: list[tuple[Item, Future[Reply]]]) -> None:
        try:
            replies = self._commit(self._store, [item for item, _ in group])
        except Exception as error:
            for _, future in group:
                future.set_exception(error)
        else:
            for (_, future), reply in zip(group, replies, strict=True):
                future.set_result(reply)
