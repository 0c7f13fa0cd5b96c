"""The marked block of a user's own document, which holds a report."""

from __future__ import annotations

import re
from pathlib import Path

from swapgate_core.errors import UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.report import markdown
from swapgate_evaluator.report.stamp import stamped

_MARKER = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*<!--[ \t]*swapgate:(begin|end)\b([^\n]*?)-->[ \t]*(\r?\n|\Z)",
    re.IGNORECASE | re.MULTILINE,
)


def block_text(receipt: Receipt) -> str:
    """It has no trend, so that a machine without the history gets the same text."""
    return stamped(markdown.render(receipt), "markdown", receipt)


def update_block(document: Path, receipt: Receipt, *, write: bool = True) -> bool:
    """Refresh the block, and return whether it was out of date. No other byte changes."""
    text = document.read_bytes()
    begin, end = _markers(document, text, receipt.suite.name)
    fresh = f"\n{block_text(receipt)}\n".encode()
    if _lines(text[begin.end() : end.start()]) == _lines(fresh):
        return False
    if write:
        text = text[: begin.end()] + fresh.replace(b"\n", begin[3]) + text[end.start() :]
        write_atomic(document, text, document.stat().st_mode & 0o777)
    return True


def _lines(block: bytes) -> list[bytes]:
    """Without the spaces and line ends that editors change on saving."""
    return [line.rstrip() for line in block.strip().splitlines()]


def _markers(document: Path, text: bytes, suite: str) -> tuple[re.Match[bytes], re.Match[bytes]]:
    """Those of the block named for the suite, or else of the one with no name."""
    markers = list(_MARKER.finditer(text))
    if [marker[1].lower() for marker in markers] != [b"begin", b"end"] * (len(markers) // 2):
        raise UsageError(
            f"The swapgate markers in {document} are not in pairs",
            "Follow each <!-- swapgate:begin --> with one <!-- swapgate:end -->.",
        )
    pairs = list(zip(markers[::2], markers[1::2], strict=True))
    for name in (suite.encode(), b""):
        found = [pair for pair in pairs if pair[0][2].strip() == name]
        if len(found) > 1:
            raise UsageError(
                f"{document} has {len(found)} blocks that could hold this report",
                f"Name one for each suite, as in <!-- swapgate:begin {suite} -->.",
            )
        if found:
            return found[0]
    raise UsageError(
        f"{document} has no block for the suite {suite!r}",
        "Add the lines <!-- swapgate:begin --> and <!-- swapgate:end -->, and save it as UTF-8.",
    )
