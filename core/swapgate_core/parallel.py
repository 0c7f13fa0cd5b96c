"""Mapping one function over the parts of a job."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Protocol, TypeVar

from swapgate_core.config import Config

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_POOL = 4
"""With fewer items than this, starting processes costs more than it saves."""


class Mapper(Protocol):
    def __call__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Yield the results in the order of `items`. Work, items and results must pickle."""


def in_process(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    return map(work, items)


@contextlib.contextmanager
def open_mapper(config: Config) -> Iterator[Mapper]:
    # Forking a process that runs DuckDB or gRPC threads can deadlock the child.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8), context) as pool:

        def mapper(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
            return map(work, items) if len(items) < _WORTH_A_POOL else pool.map(work, items)

        yield mapper
