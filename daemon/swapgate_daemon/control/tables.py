"""Arrow tables as the bytes of an append request."""

from __future__ import annotations

from collections.abc import Mapping

import pyarrow as pa


def pack(tables: Mapping[str, pa.Table]) -> dict[str, bytes]:
    packed = {}
    for name, table in tables.items():
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, table.schema) as stream:
            stream.write_table(table)
        packed[name] = buffer.getvalue().to_pybytes()
    return packed


def unpack(packed: Mapping[str, bytes]) -> dict[str, pa.Table]:
    return {name: pa.ipc.open_stream(data).read_all() for name, data in packed.items()}
