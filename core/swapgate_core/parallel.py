"""Mapping one function over the parts of a job, on local processes or a Dask cluster."""

from __future__ import annotations

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor, Future
from typing import Protocol, TypeVar

from swapgate_core.config import Config
from swapgate_core.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_POOL = 4
"""With fewer items than this, starting processes costs more than it saves."""

_MOST_PROCESSES = 8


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


@contextlib.contextmanager
def _processes() -> Iterator[tuple[Executor, int]]:
    # Unlike multiprocessing, loky neither forks DuckDB's threads nor runs the user's script again.
    import loky

    count = min(loky.cpu_count(), _MOST_PROCESSES)
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pool = loky.ProcessPoolExecutor(count, timeout=30, env=one_thread)
    try:
        yield pool, count
    finally:
        pool.shutdown(kill_workers=True)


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
