"""Which cells of a table are redacted, and how."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.redaction.columns import Column, Columns, offsets_of
from swapgate_core.redaction.edits import Edits
from swapgate_core.redaction.repeats import Clean, Lists, cut

Find = Callable[[bytes, int], Edits]
"""Gives the edits to a text whose request parameters start at some place."""

_SLICE_BYTES = 2**20
_STRING = pa.string()
_OWN_COLUMNS = frozenset(
    {"id", "event_id", "trace_id", "span_id", "parent_span_id", "source", "status"}
)
# These are shared by many records, or name things, so one record's values say nothing about them.
_SHARED_COLUMNS = _OWN_COLUMNS | {"tools", "model", "provider", "service", "prompt_name", "name"}
_CHAT_COLUMNS = frozenset({"messages", "output", "tool_calls"})
_SETTINGS_COLUMNS = frozenset({"params", "content"})  # a reject's content holds its parameters
_REPETITIVE_COLUMNS = frozenset({"tools", "messages"})


def in_slices(table: pa.Table, redact: Callable[[pa.Table], pa.Table]) -> pa.Table:
    """Redacting takes many times the memory of its input, so a large table goes bit by bit."""
    slices = table.get_total_buffer_size() // _SLICE_BYTES
    if slices < 2 or len(table) < 2:
        return redact(table)
    rows = math.ceil(len(table) / slices)
    parts = [redact(table.slice(start, rows)) for start in range(0, len(table), rows)]
    return pa.concat_tables(parts).combine_chunks()


def redact_cells(
    table: pa.Table,
    find: Find,
    clean: Clean,
    hide_user: Callable[[str | None], bytes | str | None] | None,
) -> pa.Table:
    names, columns = table.schema.names, table.columns
    arrays = {
        index: column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for index, column in enumerate(columns)
        if column.null_count < len(column)
        and names[index] not in _OWN_COLUMNS
        and column.type == _STRING
    }
    changed = {}
    if hide_user and "user_id" in names and (index := names.index("user_id")) in arrays:
        changed[index] = pa.array(map(hide_user, arrays.pop(index).to_pylist()), _STRING)
    if arrays:
        changed.update(_edited(arrays, names, find, clean))
    if not changed:
        return table
    columns = [changed.get(index, column) for index, column in enumerate(columns)]
    return pa.Table.from_arrays(columns, schema=table.schema)


def edit_records(
    table: pa.Table,
    markers: set[str],
    needles: Sequence[bytes | None],
    edit: Callable[[list[list[bytes]]], list[list[bytes]]],
) -> pa.Table:
    """Pass the text cells of some rows to `edit`.

    In those rows, one of the patterns `markers` matches, or the chat holds the row's own needle.
    """
    columns = {
        index: column.combine_chunks()
        for index, (name, column) in enumerate(zip(table.schema.names, table.columns, strict=True))
        if column.type == _STRING
        and name not in _SHARED_COLUMNS
        and column.null_count < len(column)
    }
    marked = np.zeros(len(table), np.bool_)
    for index, column in columns.items():
        if markers:
            marked |= np.array(pc.match_substring_regex(column, "|".join(markers)).fill_null(False))
        if any(needles) and table.field(index).name in _CHAT_COLUMNS:
            marked |= _rows_holding(column, needles)
    if not marked.any():
        return table
    mask = pa.array(marked)
    before = [column.filter(mask).view(pa.binary()).to_pylist() for column in columns.values()]
    after = edit([[cell or b"" for cell in row] for row in zip(*before, strict=True)])
    for (index, column), old, new in zip(
        columns.items(), before, zip(*after, strict=True), strict=True
    ):
        cells = [was and cell for was, cell in zip(old, new, strict=True)]
        if cells != old:
            column = pc.replace_with_mask(column, mask, pa.array(cells, _STRING))
            table = table.set_column(index, table.field(index), column)
    return table


def _rows_holding(column: pa.Array, needles: Sequence[bytes | None]) -> list[bool]:
    """Whether each cell holds its row's needle."""
    offsets = offsets_of(column)
    data = column.buffers()[2][int(offsets[0]) : int(offsets[-1])].to_pybytes()
    bounds = (offsets - offsets[0]).tolist()
    return [
        needle is not None and data.find(needle, start, end) >= 0
        for needle, start, end in zip(needles, bounds, bounds[1:], strict=False)
    ]


def _edited(
    arrays: dict[int, pa.Array], names: list[str], find: Find, clean: Clean
) -> dict[int, pa.Array]:
    """Redact columns in one pass, and return those that changed."""
    content = [index for index in arrays if names[index] not in _SETTINGS_COLUMNS]
    order = content + [index for index in arrays if index not in content]
    columns = [
        cut(arrays[index], clean, is_chat=names[index] == "messages")
        if names[index] in _REPETITIVE_COLUMNS
        else Column(arrays[index])
        for index in order
    ]
    joined = Columns(columns)
    changed = joined.edited(find(joined.text, joined.starts[len(content)]))
    for column in columns:
        if isinstance(column, Lists):
            clean.add(column.new.values())
    return {order[place]: array for place, array in changed.items()}
