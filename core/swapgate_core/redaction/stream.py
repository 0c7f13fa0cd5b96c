"""Cutting a stream into blocks that can be redacted apart."""

from __future__ import annotations

import codecs
import io
import re
import select
from collections.abc import Iterator

from swapgate_core.errors import UsageError

BLOCK = 1 << 20
MAX_BLOCK = 64 << 20
"""A line or a JSON document is cut once it is longer than this."""

_PAUSE_SECONDS = 0.05
_OPENS_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]\s*\n")
_KEY_LINES = 16 << 10


def blocks(stream: io.BufferedReader) -> Iterator[bytes]:
    """Whole lines, as soon as there are many or the writer pauses."""
    pending, enough = bytearray(), BLOCK
    while chunk := stream.read1(BLOCK):
        if not pending and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UsageError("The text is UTF-16, in which nothing is found", "Save it as UTF-8.")
        pending += chunk
        if len(pending) >= MAX_BLOCK:
            cut = pending.rfind(b"\n") + 1 or pending.rfind(b" ") + 1 or len(pending)
        elif b"\n" in chunk and (len(pending) >= enough or _paused(stream)):
            cut = _last_break(pending)
        else:
            continue
        if cut:
            yield bytes(pending[:cut])
            del pending[:cut]
        enough = max(BLOCK, 2 * len(pending))  # what is held back is searched only as it doubles
    if pending:
        yield bytes(pending)


def _paused(stream: io.BufferedReader) -> bool:
    try:
        return not select.select([stream], [], [], _PAUSE_SECONDS)[0]
    except io.UnsupportedOperation:  # it is in memory
        return False


def _last_break(text: bytearray) -> int:
    """The last line end that splits no indented JSON, private key, or label and value."""
    cut = text.rfind(b"\n") + 1
    line = text.rfind(b"\n", 0, cut - 1) + 1
    if _OPENS_DOCUMENT.match(text) and not text.startswith((b"}", b"]"), line):
        closed = max(text.rfind(b"\n}", 0, cut), text.rfind(b"\n]", 0, cut))
        return text.find(b"\n", closed + 1) + 1 if closed >= 0 else 0
    begin = text.rfind(b"-----BEGIN ", max(cut - _KEY_LINES, 0), cut)
    if begin >= 0 and text.find(b"-----END ", begin, cut) < 0:
        return text.rfind(b"\n", 0, begin) + 1
    return line if text[line:cut].rstrip().endswith(b":") else cut
