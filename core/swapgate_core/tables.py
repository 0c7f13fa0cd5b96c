"""Records as Arrow tables, the form in which they are redacted and stored."""

from __future__ import annotations

import functools
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

Record = TypeVar("Record", bound=msgspec.Struct)

JSON_COLUMNS = frozenset({"messages", "tools", "params", "tool_calls", "attributes", "body"})
"""Columns whose text is encoded JSON."""

_TYPES = {
    "ts": pa.timestamp("us"),
    "input_tokens": pa.int64(),
    "output_tokens": pa.int64(),
    "cached_tokens": pa.int64(),
    "reasoning_tokens": pa.int64(),
    "score": pa.float64(),
    "sequence": pa.int64(),
    "cost_usd": pa.float64(),
    "latency_ms": pa.float64(),
    "policy_probability": pa.float64(),
}
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


@functools.cache
def schema_of(kind: type[msgspec.Struct]) -> pa.Schema:
    return pa.schema([(name, _TYPES.get(name, pa.string())) for name in kind.__struct_fields__])


@functools.cache
def _empty(kind: type[msgspec.Struct]) -> pa.Table:
    return schema_of(kind).empty_table()


def to_table(kind: type[Record], records: Sequence[Record]) -> pa.Table:
    if not records:
        return _empty(kind)
    schema = schema_of(kind)
    columns = zip(*map(msgspec.structs.astuple, records), strict=True)
    return pa.table(
        [_array(field, values) for field, values in zip(schema, columns, strict=True)],
        schema=schema,
    )


def _array(field: pa.Field, values: Sequence[Any]) -> pa.Array:
    if values[0] is None and values.count(None) == len(values):
        return pa.nulls(len(values), field.type)
    if field.name in JSON_COLUMNS:
        encoded = [None if value is None else _encode(value) for value in values]
        return pa.array(encoded, pa.binary()).view(pa.string())
    return pa.array(values, field.type)


def from_table(kind: type[Record], table: pa.Table) -> list[Record]:
    """The reverse of `to_table`. Columns that the table lacks keep their defaults."""
    if not (rows := len(table)):
        return []
    columns = zip(table.column_names, table.columns, strict=True)
    known = kind.__struct_fields__
    filled = [name for name, column in columns if name in known and column.null_count < rows]
    values = zip(*(values_of(table, name) for name in filled), strict=True)
    return [kind(**dict(zip(filled, row, strict=False))) for row in values]


def values_of(table: pa.Table, name: str) -> list[Any]:
    """A column as the values of its records' field."""
    if name in JSON_COLUMNS:
        return list(map(_decode, table[name].cast(pa.binary()).fill_null(b"null").to_pylist()))
    values: list[Any] = (table[name].cast(pa.int64()) if name == "ts" else table[name]).to_pylist()
    return values


def only(table: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    """The rows that a mask keeps, without the copy that `filter` makes when it keeps them all."""
    return table if pc.all(mask, skip_nulls=False).as_py() else table.filter(mask)


def concatenated(parts: Sequence[pa.Table]) -> pa.Table:
    """Many small parts are copied into one chunk, since each chunk has a fixed cost."""
    table = pa.concat_tables(parts)
    return table.combine_chunks() if len(table) < 64 * len(parts) else table


def drop_rows(parts: list[pa.Table], column: str, values: pa.ChunkedArray) -> tuple[int, int]:
    """Replace only the parts that hold any of these values. Returns the rows and bytes dropped."""
    chunks = [chunk for part in parts for chunk in part[column].chunks]
    mask = pc.is_in(pa.chunked_array(chunks, values.type), values)
    start = rows = size = 0
    for index, part in enumerate(parts):
        dropped = mask.slice(start, len(part))
        start += len(part)
        if pc.any(dropped).as_py():
            parts[index] = rest = part.filter(pc.invert(dropped))
            rows += len(part) - len(rest)
            size += part.get_total_buffer_size() - rest.get_total_buffer_size()
    return rows, size


def changed_rows(before: pa.Table, after: pa.Table) -> int:
    """How many rows were dropped or, if none was, how many were edited."""
    if len(after) != len(before) or after is before or after.equals(before):
        return len(before) - len(after)
    texts = [name for name in before.column_names if before[name].type == pa.string()]
    edited = (pc.not_equal(before[name], after[name]).fill_null(False) for name in texts)
    return int(pc.sum(functools.reduce(pc.or_, edited)).as_py())


def has_id(table: pa.Table, ids: Collection[str]) -> pa.ChunkedArray:
    """A mask of the rows with these ids."""
    return pc.is_in(table["id"], pa.array(list(ids), pa.string()))
