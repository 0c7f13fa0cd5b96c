"""A report's last line, which lets erasure find the report and draw it again."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from swapgate_evaluator.receipt.model import Receipt

LONGEST_STAMP = 120  # bytes
_STAMP = re.compile(
    r"<!-- swapgate (html|markdown|junit) receipt=([0-9a-f]{16}) erased=(\d{1,9}) "
    r"length=(\d{1,12}) text=([0-9a-f]{16}) -->\n?"
)


class Stamp(NamedTuple):
    form: str
    receipt: str  # the `short_hash` of its content hash, which erasure does not change
    erased: int  # the cases that the receipt had lost when the report was drawn
    span: slice | None  # the report with its stamp, or None if someone has edited it


def stamped(report: str, form: str, receipt: Receipt) -> str:
    report = report.rstrip("\n") + "\n\n"
    return (
        f"{report}<!-- swapgate {form} receipt={short_hash(receipt.content_hash)} "
        f"erased={sum(case.erased for case in receipt.cases)} "
        f"length={len(report)} text={short_hash(report)} -->\n"
    )


def stamps_in(text: str) -> Iterator[Stamp]:
    """A document may hold several reports among text of its own."""
    for found in _STAMP.finditer(text):
        start = max(found.start() - int(found[4]), 0)
        intact = short_hash(text[start : found.start()]) == found[5]
        span = slice(start, found.end()) if intact else None
        yield Stamp(found[1], found[2], int(found[3]), span)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
