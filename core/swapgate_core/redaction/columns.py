"""Editing many Arrow columns as one text, without a Python object for each cell."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from swapgate_core.allocator import reuse_large_blocks
from swapgate_core.redaction.edits import Edits, splice
from swapgate_core.redaction.view import END, Places

Offsets = NDArray[np.int32]

_EMPTY = pa.scalar("")

reuse_large_blocks()


class Column:
    """A string array. Its `pieces` are what is searched: here, the cells."""

    opening = closing = ""  # what stands around each piece while it is searched

    def __init__(self, array: pa.Array) -> None:
        self._array = self.pieces = array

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
        self._columns, self._offsets = columns, list[Offsets]()
        texts, self.starts = list[bytes | memoryview]([END]), [len(END)]
        for column in columns:
            opening, closing = _around(column.opening, column.closing)
            arguments = [*opening, column.pieces, closing, _EMPTY]
            framed = pc.call_function("binary_join_element_wise", arguments)  # nulls take no room
            self._offsets.append(offsets := offsets_of(framed))
            texts.append(memoryview(framed.buffers()[2])[: offsets[-1]])
            self.starts.append(self.starts[-1] + len(texts[-1]))
        self.text = b"".join(texts)

    def edited(self, edits: Edits) -> dict[int, pa.Array]:
        """The arrays that `edits` to `text` change, by their position."""
        changed = np.flatnonzero(np.diff(edits.starts.searchsorted(self.starts))).tolist()
        return {index: self._edit(index, edits) for index in changed}

    def _edit(self, index: int, edits: Edits) -> pa.Array:
        column = self._columns[index]
        starts, ends, texts = edits.within(*self.starts[index : index + 2])
        places = self._offsets[index].astype(np.int64) + self.starts[index]
        pieces = places.searchsorted(starts, "right") - 1
        shifts = places[pieces] + len(column.opening)
        return column.edited(column.located(pieces, Edits(starts - shifts, ends - shifts, texts)))


@functools.cache
def _around(opening: str, closing: str) -> tuple[list[pa.Scalar], pa.Scalar]:
    return [pa.scalar(opening)] if opening else [], pa.scalar(closing + END.decode())


def offsets_of(array: pa.Array) -> Offsets:
    return np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)
