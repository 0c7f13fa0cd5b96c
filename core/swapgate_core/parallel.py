"""Mapping one function over the parts of a job, on local processes or a Dask cluster."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, TypeVar

from swapgate_core.config import Config
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_core.worker import Worker, receive, result_in

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_POOL = 4
"""With fewer items than this, starting processes costs more than it saves."""

_MOST_PROCESSES = 8

_QUOTA_FILES = (
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
)
"""Where versions 2 and 1 of cgroups give a CPU quota and its period."""


class Mapper(Protocol):
    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in the order of `items`. Work, items and results must pickle."""


def in_process(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    return map(work, items)


@contextlib.contextmanager
def open_mapper(config: Config) -> Iterator[Mapper]:
    with contextlib.ExitStack() as stack:

        @functools.cache
        def workers() -> tuple[Executor, int]:
            pool = _cluster(config.scheduler) if config.scheduler else _processes()
            return stack.enter_context(pool)

        def mapper(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
            if not config.scheduler and isinstance(items, Sized) and len(items) < _WORTH_A_POOL:
                return in_process(work, items)
            executor, count = workers()
            return _windowed(executor, 2 * count, work, items)

        yield mapper


def _windowed(
    executor: Executor, window: int, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Stay only a little ahead of the consumer, so that results do not pile up in memory."""
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(executor.submit(work, item))
        if len(running) >= window:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


class WorkerKilledError(SwapgateError):
    pass


class ProcessPool(ThreadPoolExecutor):
    """Each thread hands its jobs to a worker process, and waits. Workers start when needed."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._workers: list[Worker] = []
        self._idle: deque[Worker] = deque()
        self._changing, self._is_closed = threading.Lock(), False

    def submit(self, work: Callable[..., Result], /, *item: Any, **_: Any) -> Future[Result]:
        return super().submit(self._ask, work, *item)

    def _ask(self, work: Callable[[Any], object], item: object) -> Any:
        with self._changing:
            if self._is_closed:
                raise CancelledError
            if not self._idle:
                self._workers.append(Worker())
            worker = self._idle.pop() if self._idle else self._workers[-1]
        try:
            for part in worker.request(work, item):
                worker.connection.sendall(part)
            with worker.connection.makefile("rb") as incoming:
                reply = receive(incoming)
        except (ConnectionError, EOFError):
            worker.kill()
            worker.connection.close()
            raise WorkerKilledError(
                "A worker process was killed, perhaps for lack of memory", "Run the command again."
            ) from None
        with self._changing:
            self._idle.append(worker)
        return result_in(reply)

    def close(self) -> None:
        with self._changing:
            self._is_closed = True
        for worker in self._workers:
            worker.kill()
        self.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.connection.close()


@contextlib.contextmanager
def _processes() -> Iterator[tuple[Executor, int]]:
    count = min(cores(), _MOST_PROCESSES)
    with contextlib.closing(ProcessPool(count)) as pool:
        yield pool, count


def cores() -> int:
    """How many this process may use, a container's quota included."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in _QUOTA_FILES:
        # No limit is spelt "max" or -1.
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path(file).read_text() for file in files).split())
            return min(count, math.ceil(quota / period)) if quota > 0 else count
    return count


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError(
            "--scheduler needs Dask", "Install swapgate with its extra: pip install '.[dask]'."
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"No Dask scheduler with workers answers at {address}",
            "Check the address, and that `dask worker` runs with swapgate installed.",
        ) from error
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
