"""How far a file has been read, and whether it still is that file."""

from __future__ import annotations

import io
import os
from typing import NamedTuple

import msgspec

from swapgate_core.errors import UsageError
from swapgate_daemon.decode.batch import stable_id
from swapgate_daemon.decode.framing import START, Piece, Position

_VERSION = 1
_WITNESS_BYTES = 2**16


class Witness(NamedTuple):
    """Both ends of what was read. The beginning alone is often the same after a rotation."""

    head: bytes = b""
    tail: bytes = b""

    @classmethod
    def read(cls, file: io.BufferedReader, offset: int) -> Witness:
        size = min(offset, _WITNESS_BYTES)
        return cls(os.pread(file.fileno(), size, 0), os.pread(file.fileno(), size, offset - size))

    def extend(self, data: bytes) -> Witness:
        head = self.head + data[: _WITNESS_BYTES - len(self.head)]
        return Witness(head, (self.tail + data[-_WITNESS_BYTES:])[-_WITNESS_BYTES:])

    @property
    def digest(self) -> str:
        """All that is stored: the bytes themselves are unredacted."""
        return stable_id(*self)


class Bookmark(msgspec.Struct, frozen=True):
    at: Position = START
    digest: str = Witness().digest
    version: int = _VERSION

    def fits(self, file: io.BufferedReader) -> Witness | None:
        """The witness, if the file still holds what was read."""
        witness = Witness.read(file, self.at.offset)
        return witness if witness.digest == self.digest else None

    @classmethod
    def after(cls, witness: Witness, piece: Piece) -> Bookmark:
        # From the bytes that were read: by now the file may hold others.
        return cls(piece.end, witness.extend(piece.consumed).digest)

    @classmethod
    def at_end(cls, file: io.BufferedReader, size: int) -> Bookmark:
        return cls(Position(size), Witness.read(file, size).digest)

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> Bookmark:
        if (version := msgspec.json.decode(text)["version"]) > _VERSION:
            raise UsageError(
                f"The store's bookmarks have version {version}, newer than {_VERSION}",
                "Upgrade swapgate.",
            )
        return msgspec.json.decode(text, type=cls)
