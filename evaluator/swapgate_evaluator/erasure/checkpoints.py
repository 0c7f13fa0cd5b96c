"""Erasing answers from a checkpoint."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from swapgate_core.files import exclusive


class _Line(msgspec.Struct):
    """The fields that erasure reads, of any kind of line."""

    suite: str | None = None
    call: str | None = None
    events: list[str] = []


class Answer(NamedTuple):
    suite: str | None  # the hash of the run's suite
    events: list[str]  # format 1 did not record them
    text: str


def erase_answers(path: Path, is_erased: Callable[[Answer], bool]) -> int:
    """Overwrite those answers with blanks, which a reader skips. What was spent stays.

    It is done in place, since a run may have the file open and locked.
    """
    count, offset, suite = 0, 0, None
    with path.open("r+b") as file:
        for text in file:
            try:
                line = msgspec.json.decode(text, type=_Line)
            except ValueError:  # blank, or torn by a crash
                line = _Line(call="torn" if text.strip() else None)
            suite = suite or line.suite
            if line.call and is_erased(Answer(suite, line.events, text.decode(errors="replace"))):
                os.pwrite(file.fileno(), b" " * len(text.rstrip(b"\r\n")), offset)
                count += 1
            offset += len(text)
        if count:
            os.fsync(file.fileno())
    return count


def is_in_use(path: Path) -> bool:
    try:
        with exclusive(path):
            return False
    except BlockingIOError:
        return True
