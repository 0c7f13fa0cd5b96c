"""Doing work for a group at once, without letting one bad member fail the others."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from swapgate_core.errors import StoreError

Member = TypeVar("Member")


def attempts(
    group: Sequence[Member], failed: Callable[[Sequence[Member], Exception], None]
) -> Iterator[contextlib.AbstractContextManager[Sequence[Member]]]:
    """Yield a `with` block for the whole group and, if that raises, one for each member alone.

    `failed` is told of the members that will not be tried again. A StoreError is no member's
    fault, so it fails them all at once.
    """
    pending = [group]

    @contextlib.contextmanager
    def attempt(members: Sequence[Member]) -> Iterator[Sequence[Member]]:
        try:
            yield members
        except Exception as error:
            if len(members) > 1 and not isinstance(error, StoreError):
                pending.extend([member] for member in members)
            else:
                failed(members, error)

    return map(attempt, pending)
