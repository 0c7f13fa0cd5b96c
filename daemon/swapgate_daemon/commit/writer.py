"""The thread that commits whatever is waiting as one group."""

from __future__ import annotations

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, Self, TypeVar

from swapgate_core.errors import StoreError
from swapgate_daemon.commit.grouping import attempts

Item = TypeVar("Item")
Reply = TypeVar("Reply")

_IDLE_SECONDS = 0.25
log = logging.getLogger(__name__)


class Writer(Generic[Item, Reply]):
    def __init__(
        self,
        commit: Callable[[Sequence[Item]], list[Reply]],
        upkeep: Callable[[], None],
        lock: threading.Lock,
    ) -> None:
        self._lock = lock  # held by whichever thread uses the store
        self._commit, self._upkeep = commit, upkeep
        self._queue: queue.SimpleQueue[tuple[Item, Future[Reply]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._failing = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Commit what is waiting, then stop."""
        self._queue.put(None)
        self._thread.join()

    def submit(self, item: Item) -> Future[Reply]:
        future: Future[Reply] = Future()
        future.set_running_or_notify_cancel()  # once queued, a batch is written whoever leaves
        self._queue.put((item, future))
        return future

    def _run(self) -> None:
        while True:
            waiting = self._next_group()
            with self._lock:
                if group := [entry for entry in waiting if entry]:
                    self._write(group)
                try:
                    self._upkeep()
                except Exception as error:
                    self._report(error)
            if None in waiting:
                return

    def _next_group(self) -> list[tuple[Item, Future[Reply]] | None]:
        waiting = []
        with contextlib.suppress(queue.Empty):
            waiting.append(self._queue.get(timeout=_IDLE_SECONDS))
        while not self._queue.empty():
            waiting.append(self._queue.get())
        return waiting

    def _write(self, group: list[tuple[Item, Future[Reply]]]) -> None:
        for attempt in attempts(group, self._fail):
            with attempt as entries:
                replies = self._commit([item for item, _ in entries])
                self._failing = False
                for (_, future), reply in zip(entries, replies, strict=True):
                    future.set_result(reply)

    def _fail(self, entries: Sequence[tuple[Item, Future[Reply]]], error: Exception) -> None:
        self._report(error)
        for _, future in entries:
            future.set_exception(error)

    def _report(self, error: Exception) -> None:
        """Log only the first of consecutive failures."""
        if not self._failing:
            log.error("%s", error, exc_info=not isinstance(error, StoreError))
        self._failing = True
