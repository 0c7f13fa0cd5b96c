"""Searching once what many calls repeat: tools, system prompts and the earlier turns of a chat."""

from __future__ import annotations

from collections.abc import Iterable

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from swapgate_core.redaction.columns import Column, offsets_of
from swapgate_core.redaction.edits import Edits
from swapgate_core.redaction.view import Bytes, Places, ranges, where

Mask = NDArray[np.bool_]

_FEWEST_BYTES = 16 << 10  # below which cutting costs more than it saves
_REMEMBERED_BYTES = 8 << 20
_BYTES_PER_ENTRY = 100
_NEXT_MESSAGE, _MESSAGE, _SYSTEM, _ASSISTANT = np.frombuffer(
    b'},{"role' + b'{"role":' + b'":"syste' + b'":"assis', np.uint64
)
_check_json = msgspec.json.Decoder(msgspec.Raw).decode


class Clean:
    """Parts in which earlier batches found nothing. It starts afresh when it is full."""

    def __init__(self) -> None:
        self.parts: set[bytes] = set()
        self._size = 0

    def add(self, parts: Iterable[bytes]) -> None:
        for part in parts:
            if part.find(b"base64,") < 0:  # a file is found again in each record that holds it
                self._size += len(part) + _BYTES_PER_ENTRY
                self.parts.add(part)
        if self._size > _REMEMBERED_BYTES:
            self.parts, self._size = set(), 0


class Lists(Column):
    """JSON lists, cut between their items. Each part that is new is a piece, and only once."""

    opening, closing = "[", "]"  # so that a piece is JSON, in which a hidden number gets quotes

    def __init__(self, array: pa.Array, bounds: Places, recurs: Mask, clean: Clean) -> None:
        """`bounds` holds the start and the end of each part."""
        super().__init__(array)
        coded = _parts(array, bounds, recurs).dictionary_encode()
        codes = np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded))[::2][recurs]
        distinct = coded.dictionary.view(pa.binary()).to_pylist()
        parts, copies = np.arange(len(recurs)), np.empty(len(distinct), np.int64)
        copies[codes] = parts[recurs]
        parts[recurs] = copies[codes]
        self._starts, self._searched_as = bounds[::2], parts
        chosen = zip(copies.tolist(), distinct, strict=True)
        self.new = {at: part for at, part in chosen if part not in clean.parts}
        """The recurring parts that are searched, by number, less those that have been edited."""
        searched = ~recurs
        searched[list(self.new)] = True
        self.pieces = _parts(array, bounds, searched)

    def located(self, pieces: Places, edits: Edits) -> Edits:
        """Each edit is made in every copy of its piece."""
        starts, ends, texts = edits
        for whole in np.flatnonzero(starts < 0).tolist():  # it replaces the brackets too
            starts[whole], ends[whole], texts[whole] = 0, ends[whole] - 1, texts[whole][1:-1]
        counts = np.bincount(pieces // 2, minlength=len(self._starts))
        self.new = {at: part for at, part in self.new.items() if not counts[at]}
        sizes = counts[self._searched_as]
        chosen = ranges(counts.cumsum()[self._searched_as], sizes)
        shifts = self._starts.repeat(sizes)
        texts = [texts[at] for at in chosen.tolist()]
        return Edits(starts[chosen] + shifts, ends[chosen] + shifts, texts)


def _parts(array: pa.Array, bounds: Places, wanted: Mask) -> pa.Array:
    """The stretches between bounds, without a copy. Part n is at 2n, and null unless wanted."""
    valid = np.zeros(len(bounds), np.bool_)
    valid[::2] = wanted
    buffers = [
        pa.py_buffer(np.packbits(valid, bitorder="little")),
        pa.py_buffer(bounds.astype(np.int32)),
    ]
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, [*buffers, array.buffers()[2]])


def cut(array: pa.Array, clean: Clean, *, is_chat: bool) -> Column:
    """A column of tools or of messages, as `Lists` if it can be cut and is worth it."""
    offsets = offsets_of(array).astype(np.int64)
    if offsets[-1] - offsets[0] < _FEWEST_BYTES:
        return Column(array)
    data = np.frombuffer(array.buffers()[2], np.uint8, offsets[-1])
    filled = np.flatnonzero(np.diff(offsets))
    opens, closes = offsets[filled], offsets[filled + 1] - 1
    if (data[opens] != ord("[")).any() or (data[closes] != ord("]")).any():
        return Column(array)
    commas = _cuts(data[offsets[0] :]) + offsets[0] if is_chat else opens[:0]
    bounds = np.sort(np.concatenate((opens + 1, commas, commas + 1, closes)), kind="stable")
    # The end of a chat is what is new in it, so it is not worth comparing.
    recurring = data[bounds[1::2]] == ord("," if is_chat else "]")
    if not recurring.any():
        return Column(array)
    lists = Lists(array, bounds, recurring, clean)
    return lists if all(map(_is_whole, lists.new.values())) else Column(array)


def _cuts(data: Bytes) -> Places:
    """The commas after a system message and before an assistant's.

    A reply stays with the question before it, which may say that it is a password.
    """
    words = np.ndarray(len(data) - 7, np.uint64, data, strides=1)  # the 8 bytes from each place on
    braces = where(data[: len(data) // 8 * 8 - 16] == ord("{"))
    messages = braces[words[braces] == _MESSAGE]
    roles = words[messages + len('{"role')]
    is_cut = (roles[1:] == _ASSISTANT) | (roles[:-1] == _SYSTEM)
    is_cut &= words[messages[1:] - len("},")] == _NEXT_MESSAGE
    commas: Places = messages[1:][is_cut] - len(",")
    return commas


def _is_whole(part: bytes) -> bool:
    """It is not if a cut fell in a list of messages that is nested in a message."""
    try:
        _check_json(b"[%b]" % part)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
