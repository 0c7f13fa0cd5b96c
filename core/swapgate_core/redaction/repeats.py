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
_NEXT_MESSAGE = '},{"role":'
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
    offsets = offsets_of(messages)
    pieces = pc.split_pattern(messages, _NEXT_MESSAGE, max_splits=1)
    firsts = offsets_of(pieces)
    opens = pc.starts_with(messages, _SYSTEM).to_numpy(zero_copy_only=False).astype(bool)
    rows = np.flatnonzero(opens & (np.diff(firsts) == 2))
    if not len(rows):
        return as_it_is(messages)
    bounds = offsets.repeat(2)[1:]
    bounds[2 * rows + 1] = (
        offsets[rows] + np.diff(offsets_of(pieces.values))[firsts[rows]] + len("}")
    )
    coded = strings(bounds, _marked(messages, bounds, rows, b" [")).dictionary_encode()
    heads = coded.dictionary.take(coded.indices.take(2 * rows).unique())
    if any(head.count(b'{"') > 1 for head in heads.view(pa.binary()).to_pylist()):
        return as_it_is(messages)  # a cut may have fallen inside a nested list

    def join(redacted: pa.Array) -> pa.Array:
        parts = redacted.take(coded.indices)
        bounds = offsets_of(parts)
        return strings(bounds[::2].copy(), _marked(parts, bounds, rows, b"[,"), messages)

    return coded.dictionary, join


def _marked(texts: pa.Array, bounds: Offsets, rows: Places, marks: bytes) -> Bytes:
    """The bytes of `texts`, with these marks at the start of the rows' two parts."""
    data = np.frombuffer(texts.buffers()[2], np.uint8, bounds[-1]).copy()
    data[bounds[2 * rows]], data[bounds[2 * rows + 1]] = marks
    return data
