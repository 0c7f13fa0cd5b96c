"""The files of the cluster index: one model, and the assignments of each part of the store.

They are a cache of ids, hashes and figures. One that is missing or unreadable is made again.
"""

from __future__ import annotations

import contextlib
import io
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from swapgate_core.datadir import DataDir
from swapgate_core.files import write_atomic
from swapgate_evaluator.cluster.model import Model

_MODEL = "model-1.msgpack"
"""The number changes with the model's layout or meaning."""


class Learned(msgspec.Struct):
    model: Model
    edits: str  # a digest of the merges and splits that it was learned with
    parts: str  # a digest of the store's parts at the time
    events: int
    time: float


def load_model(data: DataDir) -> Learned | None:
    try:
        content = (_folder(data) / _MODEL).read_bytes()
        return msgspec.msgpack.decode(content, type=Learned, dec_hook=_read_array)
    except (OSError, ValueError):
        return None


def save_model(data: DataDir, learned: Learned) -> None:
    _save(data, _MODEL, msgspec.msgpack.encode(learned, enc_hook=_array_bytes))


def load_assignments(data: DataDir, key: str) -> pa.Table | None:
    try:
        return _read_table(_folder(data) / f"{key}.parquet")
    except (OSError, pa.ArrowInvalid):
        return None


def save_assignments(data: DataDir, key: str, table: pa.Table) -> None:
    pq.write_table(table, content := io.BytesIO())
    _save(data, f"{key}.parquet", content.getvalue())


def keep_only(data: DataDir, keys: Collection[str]) -> None:
    """Delete the assignments of earlier models, and of parts that have changed or gone."""
    with contextlib.suppress(OSError):
        for path in _folder(data).glob("*.parquet"):
            if path.stem not in keys:
                path.unlink()


def _folder(data: DataDir) -> Path:
    return data.root / "clusters"


def _read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(use_threads=False)


def _save(data: DataDir, name: str, content: bytes) -> None:
    with contextlib.suppress(OSError):  # a read-only copy of the store can still be clustered
        write_atomic(_folder(data.create()) / name, content)


def _array_bytes(array: Any) -> bytes:
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def _read_array(_: type, content: bytes) -> Any:
    return np.load(io.BytesIO(content))
