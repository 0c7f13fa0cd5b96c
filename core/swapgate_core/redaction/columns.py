"""Editing many Arrow columns as one text, without a Python object for each cell."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from swapgate_core.allocator import reuse_large_blocks
from swapgate_core.redaction.edits import Edits, splice
from swapgate_core.redaction.view import END, Bytes

Offsets = NDArray[np.int32]

_EMPTY, _END = pa.scalar(""), pa.scalar(END.decode())
_NULL_AS_EMPTY = pc.JoinOptions("replace")

reuse_large_blocks()


class Columns:
    """String arrays end to end in `text`, with `END` around each cell."""

    def __init__(self, arrays: Sequence[pa.Array]) -> None:
        self._arrays = arrays
        cells = pc.call_function(
            "binary_join_element_wise", [pa.concat_arrays(arrays), _EMPTY, _END], _NULL_AS_EMPTY
        )
        self._offsets = offsets_of(cells) + len(END)
        self._first_cells = np.cumsum([0, *map(len, arrays)])
        self.starts: list[int] = self._offsets[self._first_cells].tolist()
        self.text = b"".join((END, memoryview(cells.buffers()[2])[: self.starts[-1] - len(END)]))

    def edited(self, edits: Edits) -> dict[int, pa.Array]:
        """The arrays that `edits` to `text` change, by their position."""
        changed = np.flatnonzero(np.diff(edits.starts.searchsorted(self.starts))).tolist()
        return {
            index: self._edit(index, edits.within(*self.starts[index : index + 2]))
            for index in changed
        }

    def _edit(self, index: int, edits: Edits) -> pa.Array:
        array = self._arrays[index]
        joined, offsets = self._offsets[self._first_cells[index] :], offsets_of(array)
        cells = joined.searchsorted(edits.starts, "right") - 1
        shifts = offsets[cells] - joined[cells]
        moved = Edits(edits.starts + shifts, edits.ends + shifts, edits.texts)
        data = splice(memoryview(array.buffers()[2]), moved, offsets[0], offsets[-1])
        growth = np.zeros(len(offsets), np.int32)
        np.add.at(growth, cells + 1, edits.growth())
        offsets = offsets - offsets[0] + growth.cumsum(dtype=np.int32)
        return strings(offsets, data, array)


def offsets_of(array: pa.Array) -> Offsets:
    return np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)


def strings(offsets: Offsets, data: bytes | Bytes, nulls_of: pa.Array | None = None) -> pa.Array:
    valid = nulls_of.is_valid().buffers()[1] if nulls_of and nulls_of.null_count else None
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
