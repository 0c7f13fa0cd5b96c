"""Every input format, behind functions that add to a `Batch`.

A record that cannot be read becomes a reject and never costs its neighbours.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from swapgate_daemon.batch import Batch, Origin
from swapgate_daemon.dialects import litellm, otel, secmcp
from swapgate_daemon.dialects.faults import UNREADABLE
from swapgate_daemon.otlp import wire

FORMATS: dict[str, Callable[[Any, Origin, Batch], None]] = {
    "litellm": litellm.read,
    "otel": otel.read,
    "secmcp": secmcp.read,
}


def read_record(record: bytes, origin: Origin, batch: Batch) -> None:
    """Read one JSON document in the format that `batch.source` names."""
    try:
        FORMATS[batch.source](msgspec.json.decode(record), origin, batch)
    except UNREADABLE as error:
        batch.reject(origin, str(error), record.decode(errors="replace"))


def read_traces(body: bytes, origin: Origin, batch: Batch) -> None:
    """Read a protobuf trace export request. Raises InputError if it is not one."""
    otel.read_spans(wire.spans_from_protobuf(body), origin, batch)


def read_export(
    signal: Literal["traces", "logs"],
    body: bytes,
    encoding: Literal["protobuf", "json"],
    origin: Origin,
    batch: Batch,
) -> None:
    """Read an OTLP export request. Raises InputError only if the whole body is undecodable."""
    if encoding == "json":
        read_record(body, origin, batch)
    elif signal == "traces":
        read_traces(body, origin, batch)
