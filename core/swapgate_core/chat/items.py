"""The limit on the items in one request, or in one record of a file.

Bytes are no bound on memory: an item of two can take two hundred once it is decoded. So items
are counted just before they are decoded, in every input that is large enough to hold too many.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from swapgate_core.errors import SwapgateError, TooLargeError

MOST_ITEMS = 5_000_000
"""JSON values, attributes and messages. 64 MiB of the densest real traffic has 4.5 million."""

_STEP_BYTES = 2**20
_NOT_MARKS = bytes(set(range(256)) - set(b'",[{'))  # one of the last three precedes each value
_left: ContextVar[int | None] = ContextVar("items left", default=None)


class TooManyItemsError(SwapgateError):
    """No InputError, since it ends the whole request and not only the record that meets it."""

    http_status, grpc_status = TooLargeError.http_status, TooLargeError.grpc_status


def worth_counting(data: bytes) -> bool:
    return len(data) > MOST_ITEMS


def item_limit(data: bytes, *, is_json: bool) -> contextlib.AbstractContextManager[None]:
    """Decode `data` inside this block. A record in a request draws on the request's count."""
    return _counting(data, is_json=is_json) if worth_counting(data) else contextlib.nullcontext()


@contextlib.contextmanager
def _counting(data: bytes, *, is_json: bool) -> Iterator[None]:
    left = _checked(MOST_ITEMS - (_json_values(data) if is_json else 0))
    with contextlib.ExitStack() as stack:
        if _left.get() is None:
            stack.callback(_left.reset, _left.set(left))
        yield
        count_items(0)  # the refusal of one record in it may have been caught


def count_items(items: int) -> None:
    if (left := _left.get()) is not None:
        _left.set(left - items)
        _checked(left - items)


def count_json(text: str) -> None:
    """For JSON inside a text value, which the count of the whole passed over."""
    if _left.get() is not None:
        count_items(_json_values(text.encode(errors="replace")))


def _checked(left: int) -> int:
    if left < 0:
        raise TooManyItemsError(
            f"There are more than {MOST_ITEMS:,} items (JSON values, attributes and messages)",
            "Send smaller batches.",
        )
    return left


def _json_values(document: bytes) -> int:
    """How many there are, or any number over the limit. An empty array or object counts twice."""
    marks = document.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
    values = quotes = 0
    for start in range(0, len(marks), _STEP_BYTES):
        runs = marks[start : start + _STEP_BYTES].split(b'"')
        values += sum(map(len, runs[quotes % 2 :: 2]))  # every other run is inside a string
        quotes += len(runs) - 1
        if values > MOST_ITEMS:
            break
    return values
