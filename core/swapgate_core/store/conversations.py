"""Putting the calls of each conversation side by side, so that its history is stored once.

An agent sends its whole history with every call. Parquet stores only what a value adds to the one
before it, so repeats cost nothing once they are neighbours. Any reader still gets whole rows.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from swapgate_core.datadir import DataDir
from swapgate_core.parquet import ASSISTANT_TURN, read_parquet, to_parquet
from swapgate_core.store.segments import Encoded, Segment

GROUPED_BYTES = 32 * 2**20
"""The size in memory of a segment of grouped calls. Each repeats the history that it starts at."""

_USER_TURN = b'"role":"user"'
_ROW = np.dtype([("conversation", np.int64), ("ts", np.int64), ("bytes", np.int64)])

Outline = NDArray[np.void]
"""The conversation, time and size of each row of a segment."""


Group = dict[Segment, NDArray[np.intp]]
"""The rows of one new segment, by their segment and their numbers in it."""


def outline(data: DataDir, segment: Segment) -> Outline:
    table = segment.read(data)
    messages = table["messages"].cast(pa.binary()).fill_null(b"").to_pylist()
    rows = np.empty(len(table), _ROW)
    sessions = zip(table["session_id"].to_pylist(), messages, strict=True)
    rows["conversation"] = [hash(session or _opening(text)) for session, text in sessions]
    rows["ts"] = table["ts"].cast(pa.int64()).to_numpy()
    rows["bytes"] = sum(
        pc.binary_length(column).fill_null(0).to_numpy()
        for column in table.columns
        if column.type == pa.string()
    )
    return rows


def _opening(messages: bytes) -> bytes:
    """The first user message. The system prompt before it may have the time of day in it."""
    start = max(messages.find(_USER_TURN), 0)
    end = messages.find(ASSISTANT_TURN, start)
    return messages[start : end if end > 0 else None].rstrip(b",{]")


def plan_groups(outlines: Mapping[Segment, Outline]) -> Iterator[Group]:
    """Conversations go in the order in which they began, so those that have ended stay in place."""
    segments, rows = list(outlines), np.concatenate(list(outlines.values()))
    source = np.repeat(np.arange(len(segments)), [segment.rows for segment in segments])
    number = np.concatenate([np.arange(segment.rows) for segment in segments])
    names, conversation = np.unique(rows["conversation"], return_inverse=True)
    began = np.full(len(names), np.iinfo(np.int64).max)
    np.minimum.at(began, conversation, rows["ts"])
    order = np.lexsort((rows["bytes"], rows["ts"], conversation, began[conversation]))
    place = (rows["bytes"][order].cumsum() - 1) // GROUPED_BYTES
    for chosen in np.split(order, np.flatnonzero(np.diff(place)) + 1):
        own = source[chosen]
        yield {segments[n]: number[chosen[own == n]] for n in np.unique(own)}


def encode_groups(
    data: DataDir, groups: Sequence[Group], outlines: Mapping[Segment, Outline]
) -> Iterator[tuple[Encoded, Outline]]:
    """A segment that many groups draw on is read once, and its pieces wait compressed."""
    pieces: dict[tuple[int, Segment], bytes] = {}
    for segment in outlines:
        shares = {n: group[segment] for n, group in enumerate(groups) if segment in group}
        if len(shares) > 2:
            table = segment.read(data)
            for n, rows in shares.items():
                pieces[n, segment] = bytes(to_parquet(table.take(rows)))
            del table

    def piece(n: int, segment: Segment) -> pa.Table:
        if (n, segment) in pieces:
            return read_parquet(pa.BufferReader(pieces.pop((n, segment))), "traces")
        return segment.read(data).take(groups[n][segment])

    for n, group in enumerate(groups):
        own = np.concatenate([outlines[segment][numbers] for segment, numbers in group.items()])
        table, own = _in_order(pa.concat_tables(piece(n, segment) for segment in group), own)
        encoded = Encoded.of(table)
        del table  # before the next one is built
        yield encoded, own


def _in_order(table: pa.Table, rows: Outline) -> tuple[pa.Table, Outline]:
    keys = {name: rows[name] for name in ("conversation", "ts", "bytes")}
    if table["session_id"].null_count:  # several conversations may have opened alike
        keys = {"conversation": rows["conversation"], "messages": table["messages"]}
    order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
    return table.take(order), rows[order.to_numpy()]
