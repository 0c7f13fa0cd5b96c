"""Which cells of a table are redacted, and how."""

from __future__ import annotations

from collections.abc import Callable

import pyarrow as pa

from swapgate_core.redaction import repeats
from swapgate_core.redaction.columns import Columns
from swapgate_core.redaction.edits import Edit

Find = Callable[[bytes, int], list[Edit]]
"""Gives the edits to a text whose request parameters start at some place."""

_STRING = pa.string()
_OWN_COLUMNS = frozenset(
    {"id", "event_id", "trace_id", "span_id", "parent_span_id", "source", "status"}
)
_SETTINGS_COLUMNS = frozenset({"params", "content"})  # a reject's content holds its parameters
_REPETITIVE_COLUMNS = {"tools": repeats.cells, "messages": repeats.prompts}


def redact_cells(
    table: pa.Table, find: Find, hide_user: Callable[[str | None], bytes | str | None] | None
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
        changed.update(_edited(arrays, names, find))
    if not changed:
        return table
    columns = [changed.get(index, column) for index, column in enumerate(columns)]
    return pa.Table.from_arrays(columns, schema=table.schema)


def _edited(arrays: dict[int, pa.Array], names: list[str], find: Find) -> dict[int, pa.Array]:
    """Redact columns in one pass, and return those that changed."""
    distinct = {
        index: _REPETITIVE_COLUMNS.get(names[index], repeats.as_it_is)(array)
        for index, array in arrays.items()
    }
    content = [index for index in arrays if names[index] not in _SETTINGS_COLUMNS]
    order = content + [index for index in arrays if index not in content]
    texts, rebuild = zip(*(distinct[index] for index in order), strict=True)
    joined = Columns(texts)
    edits = find(joined.text, joined.starts[len(content)])
    return {order[place]: rebuild[place](array) for place, array in joined.edited(edits).items()}
