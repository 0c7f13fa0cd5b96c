"""Searching once what a batch repeats: tool definitions and system prompts."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.redaction.columns import Offsets, offsets_of, strings
from swapgate_core.redaction.view import Bytes, Places

Distinct = tuple[pa.Array, Callable[[pa.Array], pa.Array]]
"""The texts to search, and how to make the column again from their redacted forms."""

_SYSTEM = '[{"role":"system","content":"'
_NEXT_MESSAGE = r'\},\{"role":'
_FEWEST_ROWS = 16  # below which cutting costs more than it saves


def as_it_is(column: pa.Array) -> Distinct:
    return column, lambda redacted: redacted


def cells(column: pa.Array) -> Distinct:
    if len(column) == 1:
        return as_it_is(column)
    coded = column.dictionary_encode()
    return coded.dictionary, lambda redacted: redacted.take(coded.indices)


def prompts(messages: pa.Array) -> Distinct:
    """Cut `[system,rest]` into ` system` and `[rest]`, which are JSON and of the same length."""
    if len(messages) < _FEWEST_ROWS:
        return as_it_is(messages)
    offsets, cuts = offsets_of(messages), _cuts(messages)
    rows = np.flatnonzero(cuts >= 0)
    if not len(rows):
        return as_it_is(messages)
    bounds = offsets.repeat(2)[1:]
    bounds[2 * rows + 1] = cuts[rows] + len("}")
    data = _bytes_of(messages, bounds).copy()
    coded = strings(bounds, _marked(data, bounds, rows, b" [")).dictionary_encode()
    heads = coded.dictionary.take(coded.indices.take(2 * rows).unique())
    if any(head.count(b'{"') > 1 for head in heads.view(pa.binary()).to_pylist()):
        return as_it_is(messages)  # a cut may have fallen inside a nested list

    def join(redacted: pa.Array) -> pa.Array:
        parts = redacted.take(coded.indices)
        bounds = offsets_of(parts)
        data = _marked(_bytes_of(parts, bounds), bounds, rows, b"[,")
        return strings(bounds[::2].copy(), data, messages)

    return coded.dictionary, join


def _cuts(messages: pa.Array) -> Places:
    """Where each row's system message ends in the column's bytes, or -1."""
    found = pc.find_substring_regex(messages, _NEXT_MESSAGE).fill_null(-1).to_numpy()
    opens = pc.starts_with(messages, _SYSTEM).fill_null(False).to_numpy(zero_copy_only=False)
    return np.where(opens & (found >= 0), offsets_of(messages)[:-1] + found, -1)


def _bytes_of(texts: pa.Array, bounds: Offsets) -> Bytes:
    return np.frombuffer(texts.buffers()[2], np.uint8, bounds[-1])


def _marked(data: Bytes, bounds: Offsets, rows: Places, marks: bytes) -> Bytes:
    """Put these marks at the start of the rows' two parts."""
    data[bounds[2 * rows]], data[bounds[2 * rows + 1]] = marks
    return data
