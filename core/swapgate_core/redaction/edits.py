"""Replacing stretches of bytes."""

from collections.abc import Iterable

Edit = tuple[int, int, bytes]
"""Start, end and replacement."""


def splice(data: bytes | memoryview, edits: Iterable[Edit], start: int, end: int) -> bytes:
    pieces: list[bytes | memoryview] = []
    for first, last, replacement in edits:
        pieces += (data[start:first], replacement)
        start = last
    return b"".join([*pieces, data[start:end]])
