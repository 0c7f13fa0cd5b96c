"""Every input format, behind functions that add to a `Batch`.

A record that cannot be read becomes a reject and never costs its neighbours.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from swapgate_core.errors import InputError
from swapgate_daemon.decode import repair
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.faults import UNREADABLE, reject_reason
from swapgate_daemon.decode.formats import litellm, otel, secmcp
from swapgate_daemon.decode.otlp import from_json, from_protobuf
from swapgate_daemon.decode.otlp.records import Group, check_count

FORMATS: dict[str, Callable[[bytes, Origin, Batch], None]] = {
    "litellm": litellm.read,
    "otel": otel.read,
    "secmcp": secmcp.read,
}


def read_record(record: bytes, origin: Origin, batch: Batch) -> None:
    """Read one JSON document in the format that `batch.source` names, or reject it."""
    try:
        FORMATS[batch.source](record, origin, batch)
    except UNREADABLE as error:
        batch.reject(origin, reject_reason(error), record.decode(errors="replace"))


def read_export(
    signal: Literal["traces", "logs"],
    body: bytes,
    encoding: Literal["protobuf", "json"],
    origin: Origin,
    batch: Batch,
) -> None:
    """Read an OTLP export request. Raises only if it is refused as a whole."""
    if encoding == "protobuf":
        groups: list[Group] | None = from_protobuf.groups(body, logs=signal == "logs")
    else:
        groups = from_json.groups(body or b"{}")
    if groups is not None:
        check_count(sum(len(group.records) for group in groups))
        otel.read_groups(groups, origin, batch)
    elif not isinstance(document := repair.decode(body or b"{}", repair.ANY), dict):
        raise InputError("The body is not an OTLP export request", "Send a JSON object.")
    elif document:
        read_record(body, origin, batch)
