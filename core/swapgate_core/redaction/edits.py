"""Replacing stretches of bytes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swapgate_core.redaction.view import Places

_BATCH = 1 << 16  # edits that become Python objects at a time


class Edits(NamedTuple):
    """In order and disjoint. Offsets are arrays, since one prompt can need millions of edits."""

    starts: Places
    ends: Places
    texts: list[bytes]

    def within(self, start: int, end: int) -> Edits:
        first, last = self.starts.searchsorted((start, end)).tolist()
        return Edits(self.starts[first:last], self.ends[first:last], self.texts[first:last])

    def moved(self, places: NDArray[np.integer]) -> Places:
        """Where places between the edits lie once these are made."""
        growth = np.fromiter(map(len, self.texts), np.int64) + self.starts - self.ends
        moved: Places = places + np.append(0, growth.cumsum())[self.starts.searchsorted(places)]
        return moved


NO_EDITS = Edits(np.empty(0, np.int64), np.empty(0, np.int64), [])


def joined(parts: Sequence[Edits]) -> Edits:
    if len(parts) < 2:
        return parts[0] if parts else NO_EDITS
    starts, ends, texts = zip(*parts, strict=True)
    return Edits(np.concatenate(starts), np.concatenate(ends), [*itertools.chain(*texts)])


def splice(data: bytes | memoryview, edits: Edits, start: int, end: int) -> bytes:
    """`data[start:end]` with the edits applied."""
    done: list[bytes | memoryview] = []
    for at in range(0, len(edits.texts), _BATCH):
        batch, pieces = slice(at, at + _BATCH), list[bytes | memoryview]()
        firsts, lasts = edits.starts[batch].tolist(), edits.ends[batch].tolist()
        for first, last, text in zip(firsts, lasts, edits.texts[batch], strict=True):
            pieces += (data[start:first], text)
            start = last
        done += pieces if len(edits.texts) <= _BATCH else [b"".join(pieces)]
    return b"".join([*done, data[start:end]])
