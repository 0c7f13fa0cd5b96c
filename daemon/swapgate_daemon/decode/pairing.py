"""Joining the requests in OpenAI's files to their responses, which are in other files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from swapgate_core.chat.values import as_name, as_object
from swapgate_daemon.decode.documents import rows_of_page
from swapgate_daemon.decode.framing import Frame, Kind

Row = dict[str, Any]
Frames = tuple[str, list[Frame]]


class _Half(NamedTuple):
    file: str
    frame: Frame  # holds only this half


def paired(pieces: Iterable[Frames]) -> Iterator[Frames]:
    """Whole records at once, and the others when all files have been read."""
    requests: dict[str, list[_Half]] = defaultdict(list)
    responses: dict[str, list[_Half]] = defaultdict(list)
    for file, frames in pieces:
        whole = []
        for frame in frames:
            if not (halves := list(_halves(frame))):
                whole.append(frame)
            for key, is_request, row in halves:
                own = frame._replace(data=msgspec.json.encode(row))
                (requests if is_request else responses)[key].append(_Half(file, own))
        yield file, whole
    for key in requests.keys() | responses.keys():
        for file, frame in _joined(requests.pop(key, []), responses.pop(key, [])):
            yield file, [frame]


def _halves(frame: Frame) -> Iterator[tuple[str, bool, Row]]:
    """Each with the key that it shares with its other half, and whether it is the request."""
    if frame.kind is not Kind.RECORD or not any(
        key in frame.data for key in (b'"custom_id"', b'"object"')
    ):
        return
    document = as_object(frame.data.decode(errors="replace"))
    rows = list(map(as_object, rows_of_page(document) or [document]))
    if custom_id := as_name(document.get("custom_id")):
        yield custom_id, "body" in document, document
    elif all(row.get("object") == "chat.completion" for row in rows):
        yield from ((str(row.get("id")), False, row) for row in rows)
    elif all("role" in row for row in rows):  # a message's id is its completion's and a number
        yield str(rows[0].get("id")).rpartition("-")[0], True, _messages(document, rows)


def _messages(page: Row, rows: list[Row]) -> Row:
    """One page of several is only part of a conversation, so it is passed on as no messages."""
    numbers = [str(row.get("id")).rpartition("-")[2] for row in rows]
    is_whole = not page.get("has_more") and "0" in numbers
    return {"messages": rows if numbers[0] == "0" else rows[::-1]} if is_whole else {}


def _joined(requests: list[_Half], responses: list[_Half]) -> list[_Half]:
    """Batches reuse ids such as `request-1`, so different requests under one are left unjoined."""
    if len({half.frame.data for half in requests}) != 1 or not responses:
        return requests + responses
    request = msgspec.json.decode(requests[0].frame.data)
    rows = (request | msgspec.json.decode(half.frame.data) for half in responses)
    return [
        _Half(half.file, half.frame._replace(data=msgspec.json.encode(row)))
        for half, row in zip(responses, rows, strict=True)
    ]
