"""Editing many Arrow columns as one text."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from swapgate_core.allocator import reuse_large_blocks
from swapgate_core.redaction.edits import Edits, splice
from swapgate_core.redaction.view import END, Places

Offsets = NDArray[np.int32]

_BINARY = pa.binary()

reuse_large_blocks()


class Column:
    """A string array. Its `pieces` are what is searched: here, the cells."""

    opening = closing = b""  # what stands around each piece while it is searched

    def __init__(self, array: pa.Array, pieces: list[bytes] | None = None) -> None:
        self._array = array
        self.pieces = _cells(array) if pieces is None else pieces

    def located(self, pieces: Places, edits: Edits) -> Edits:
        """Move edits, each counted from the start of its piece, to the bytes of the array."""
        starts = offsets_of(self._array)[pieces]
        return Edits(edits.starts + starts, edits.ends + starts, edits.texts)

    def edited(self, edits: Edits) -> pa.Array:
        array, offsets = self._array, offsets_of(self._array)
        data = splice(memoryview(array.buffers()[2]), edits, offsets[0], offsets[-1])
        offsets = (edits.moved(offsets) - offsets[0]).astype(np.int32)
        valid = array.is_valid().buffers()[1] if array.null_count else None
        buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(data)]
        return pa.Array.from_buffers(pa.string(), len(array), buffers)


class Columns:
    """The pieces of some columns end to end in `text`, with `END` around each."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        texts, self.starts = [END], [len(END)]
        for column in columns:
            between = column.closing + END + column.opening
            joined = column.opening, between.join(column.pieces), column.closing + END
            texts += joined
            self.starts.append(self.starts[-1] + sum(map(len, joined)))
        self.text = b"".join(texts)

    def edited(self, edits: Edits) -> dict[int, pa.Array]:
        """The arrays that `edits` to `text` change, by their position."""
        changed = np.flatnonzero(np.diff(edits.starts.searchsorted(self.starts))).tolist()
        return {index: self._edit(index, edits) for index in changed}

    def _edit(self, index: int, edits: Edits) -> pa.Array:
        column = self._columns[index]
        starts, ends, texts = edits.within(*self.starts[index : index + 2])
        sizes = np.fromiter(map(len, column.pieces), np.int64)
        sizes += len(column.opening + column.closing + END)
        places = sizes.cumsum() - sizes + self.starts[index]
        pieces = places.searchsorted(starts, "right") - 1
        shifts = places[pieces] + len(column.opening)
        return column.edited(column.located(pieces, Edits(starts - shifts, ends - shifts, texts)))


def _cells(array: pa.Array) -> list[bytes]:
    cells: list[bytes] = array.view(_BINARY).to_pylist()
    return [cell or b"" for cell in cells] if array.null_count else cells


def offsets_of(array: pa.Array) -> Offsets:
    return np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)
