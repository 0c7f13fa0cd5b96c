"""The journal of a run: JSON lines, each handed to the kernel whole as soon as it is known.

That survives SIGKILL. Only a power cut can lose the last lines, since calls are not synced.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from swapgate_core.errors import UsageError
from swapgate_core.files import exclusive
from swapgate_evaluator.replay.reply import Reply

VERSION = 2


class Header(msgspec.Struct):
    version: int
    suite: str = ""  # its hash
    models: list[str] = []  # their fingerprints


class Money(msgspec.Struct, tag="money", omit_defaults=True):
    held: float = 0  # reserved if positive, released if negative
    spent: float = 0
    reported: bool = False  # a receipt has reported all that was spent before this line


class Finished(msgspec.Struct, tag="call", omit_defaults=True):
    call: str  # a digest of its key, model and request
    reply: Reply
    adaptations: list[str] = []
    terms: str = ""  # a digest of the settings that an answer was withheld under
    at: float | None = None  # when it was answered, in seconds since 1970
    events: list[str] = []  # the stored calls that its case was made from
    encrypted: str = ""  # the answer as it came, if redaction changed the one in `reply`


class Checkpoint:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.modified_at = os.fstat(file.fileno()).st_mtime
        """Stands in for the time of an answer that has none of its own."""
        self.header: Header | None = None
        """Of the run being resumed."""
        self.finished: dict[str, Finished] = {}
        self.spent_usd = 0.0
        self.reported_usd = 0.0
        """The part of the spend that an earlier receipt has reported."""
        self._has_marks = False
        self.unsettled_usd = 0.0
        """The worst case of the calls that were in flight when an earlier process died."""

    def record(self, line: Header | Money | Finished) -> None:
        self._file.write(msgspec.json.encode(line) + b"\n")
        self._file.flush()
        if isinstance(line, Finished):
            self.finished[line.call] = line

    def mark_reported(self) -> None:
        self.record(Money(reported=True))

    def load(self) -> None:
        self._file.seek(0)
        decoder = msgspec.json.Decoder(Money | Finished)
        content = self._file.read()
        lines = content.splitlines(keepends=True)
        for number, text in enumerate(lines, 1):
            ended = text.endswith((b"\n", b"\r"))
            if not text.strip():
                continue
            try:
                if self.header is None:
                    self.header = self._header(text)
                else:
                    self._apply(decoder.decode(text))
            except ValueError as error:
                if ended:
                    raise UsageError(
                        f"Line {number} of the checkpoint {self._file.name} is damaged",
                        "Delete that line, or run without --resume to start again.",
                    ) from error
                self._file.truncate(len(content) - len(text))  # torn by a crash
            else:
                self._file.write(b"" if ended else b"\n")

    def _header(self, text: bytes) -> Header:
        header = msgspec.json.decode(text.decode("utf-8-sig"), type=Header)
        if header.version > VERSION:
            raise UsageError(
                f"The checkpoint {self._file.name} has format version {header.version}",
                "Upgrade swapgate, or run without --resume to start again.",
            )
        return header

    def _apply(self, line: Money | Finished) -> None:
        if isinstance(line, Money):
            self.spent_usd += line.spent
            self.unsettled_usd += line.held
            self._has_marks |= line.reported
            # Format 1 has no marks, and nearly every run that it holds got a receipt.
            if line.reported or (self.header and self.header.version == 1 and not self._has_marks):
                self.reported_usd = round(self.spent_usd, 10)
        elif not line.reply.transient:
            self.finished[line.call] = line


@contextlib.contextmanager
def open_checkpoint(path: Path, header: Header, *, resume: bool) -> Iterator[Checkpoint]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(exclusive(path))
        except BlockingIOError:
            raise UsageError(
                "This suite is already running on these models", "Wait for that run to end."
            ) from None
        path.chmod(0o600)
        file = stack.enter_context(path.open("a+b"))
        checkpoint = Checkpoint(file)
        if resume:
            checkpoint.load()
        if checkpoint.header is None:
            file.truncate(0)
            checkpoint.record(header)
        stack.callback(os.fsync, file.fileno())
        yield checkpoint
