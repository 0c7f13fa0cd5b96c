"""How far a file has been read, and whether it still is that file."""

from __future__ import annotations

from typing import NamedTuple

import msgspec
from aiofiles.threadpool.binary import AsyncFileIO

from swapgate_core.errors import UsageError
from swapgate_daemon.decode.batch import stable_id
from swapgate_daemon.decode.framing import START, Piece, Position

_VERSION = 1
_END_BYTES = 2**16


async def read_at(file: AsyncFileIO, offset: int, size: int) -> bytes:
    """Logs are opened without a buffer, which could hold bytes from before a truncation."""
    await file.seek(offset)
    return await file.read(size)


class Fingerprint(NamedTuple):
    """Both ends of what was read. The beginning alone is often the same after a rotation."""

    head: bytes = b""
    tail: bytes = b""

    @classmethod
    async def read(cls, file: AsyncFileIO, offset: int) -> Fingerprint:
        size = min(offset, _END_BYTES)
        return cls(await read_at(file, 0, size), await read_at(file, offset - size, size))

    def extend(self, data: bytes) -> Fingerprint:
        head = self.head + data[: _END_BYTES - len(self.head)]
        return Fingerprint(head, (self.tail + data[-_END_BYTES:])[-_END_BYTES:])

    @property
    def digest(self) -> str:
        """All that is stored: the bytes themselves are unredacted."""
        return stable_id(*self)


class Bookmark(msgspec.Struct, frozen=True):
    at: Position = START
    digest: str = Fingerprint().digest
    version: int = _VERSION

    async def fits(self, file: AsyncFileIO) -> Fingerprint | None:
        """The fingerprint, if the file still holds what was read."""
        fingerprint = await Fingerprint.read(file, self.at.offset)
        return fingerprint if fingerprint.digest == self.digest else None

    @classmethod
    def after(cls, fingerprint: Fingerprint, piece: Piece) -> Bookmark:
        # From the bytes that were read: by now the file may hold others.
        return cls(piece.end, fingerprint.extend(piece.consumed).digest)

    @classmethod
    async def at_end(cls, file: AsyncFileIO, size: int) -> Bookmark:
        return cls(Position(size), (await Fingerprint.read(file, size)).digest)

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
