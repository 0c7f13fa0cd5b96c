"""Reading what is new in the files of one pattern.

A file is known by its inode, and trusted only while its bookmark fits its content. When that
content turns up in another file, by a rename or a copy, the bookmark moves there. In any doubt
a file is read again from its start, which is safe: the store drops the ids that it has seen.
"""

from __future__ import annotations

import asyncio
import contextlib
import io
import logging
import os
import stat
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import aiofiles
from aiofiles.threadpool.binary import AsyncFileIO

from swapgate_daemon.decode.frames import UNREADABLE_FILE, is_gzip, open_log
from swapgate_daemon.decode.framing import (
    MAX_RECORD_BYTES,
    READ_BYTES,
    START,
    Piece,
    Position,
    read_pieces,
)
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail.bookmark import Bookmark, read_at
from swapgate_daemon.receive.tail.ledger import Ledger
from swapgate_daemon.receive.tail.pattern import Pattern

_HELD_OPEN = 64  # the newest files stay open, to be read on if they are moved away or deleted
_COPIES_TRIED = 32
LINGER_SECONDS = 60.0
_SETTLE_SECONDS = 2.0  # a file's clock is coarse: a time this recent may hide a later write
_TURN_BYTES = 32 * 2**20  # then other files get theirs
log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    path: Path
    status: os.stat_result


@dataclass
class _Held:
    path: Path
    file: AsyncFileIO
    active_at: float = field(default_factory=time.monotonic)


class Follower:
    """Used by one task. Files are read with aiofiles, and records decoded in a thread."""

    def __init__(self, pattern: Pattern, pipeline: MeteredPipeline, ignored: Path) -> None:
        self.pattern, self._ignored = pattern, ignored.resolve()
        self._ledger = Ledger(pattern, pipeline)
        self._held: dict[str, _Held] = {}
        self._settled: dict[str, tuple[int, int]] = {}
        self._listing: dict[str, _Entry] = {}
        self._troubles: dict[Path, str] = {}
        self._failed = False
        self.idle_cost = 0.0
        """CPU seconds that the last look took if it found nothing new, else 0."""

    async def aclose(self) -> None:
        while self._held:
            await self._held.popitem()[1].file.close()

    async def catch_up(self, stop: Callable[[], bool] = lambda: False) -> bool:
        """Give each changed file a turn, and return whether more is waiting."""
        if self._failed:
            await asyncio.to_thread(self._ledger.reload)
            self._settled.clear()
        self._failed, self.idle_cost = True, 0.0
        changed, cost = await asyncio.to_thread(self._look)
        if gone := self._ledger.bookmarks.keys() - self._listing.keys() - self._held.keys():
            for file_id in gone:
                await self._move_bookmark(file_id)
            changed = await asyncio.to_thread(self._changed)
        more = False
        for file_id, entry in changed:
            if stop():
                break
            more |= await self._visit(file_id, entry, stop)
        departed = await self._finish_departed()
        await asyncio.to_thread(self._ledger.flush)
        for file_id in departed:
            await self._held.pop(file_id).file.close()
        self._failed = False
        self.idle_cost = 0.0 if changed else cost
        return more

    def _look(self) -> tuple[list[tuple[str, _Entry]], float]:
        """In one thread's turn, since a folder may hold thousands of files to `stat`."""
        started = time.thread_time()
        self._listing = self._list()
        return self._changed(), time.thread_time() - started

    def _list(self) -> dict[str, _Entry]:
        listing = {}
        for path in self.pattern.listing():
            with contextlib.suppress(OSError):  # it has just gone
                if stat.S_ISREG((status := path.stat()).st_mode):
                    listing[_file_id(status)] = _Entry(path, status)
        return listing

    def _changed(self) -> list[tuple[str, _Entry]]:
        """Files with bookmarks come first, so that a copy is not read afresh."""
        entries = {
            file_id: _Entry(held.path, os.fstat(held.file.fileno()))
            for file_id, held in self._held.items()
        } | self._listing
        known = self._ledger.bookmarks.keys() | self._held.keys()
        self._settled = {key: self._settled[key] for key in self._settled.keys() & entries.keys()}
        changed = [
            (file_id, entry)
            for file_id, entry in entries.items()
            if self._settled.get(file_id) != _stamp(entry.status)
            and (file_id in known or self._wanted(entry.path))
        ]
        return sorted(changed, key=lambda item: (item[0] not in known, item[1].status.st_mtime_ns))

    def _wanted(self, path: Path) -> bool:
        return self.pattern.matches(path.name) and not path.resolve().is_relative_to(self._ignored)

    async def _visit(self, file_id: str, entry: _Entry, stop: Callable[[], bool]) -> bool:
        try:
            file = await self._hold(file_id, entry.path)
            if file is None or await self._read(file_id, entry, file, stop):
                return True
        except FileNotFoundError:
            return False
        except UNREADABLE_FILE as error:
            if self._troubles.get(entry.path) != str(error):
                log.warning("Cannot read %s: %s", entry.path, error)
            self._troubles[entry.path] = str(error)
            if not isinstance(error, PermissionError) and getattr(error, "errno", None):
                return False  # the system's trouble, not the file's: try again unchanged
        if time.time() - entry.status.st_ctime > _SETTLE_SECONDS:
            self._settled[file_id] = _stamp(entry.status)
        return False

    async def _hold(self, file_id: str, path: Path) -> AsyncFileIO | None:
        """None if another file has taken the name since the listing."""
        if held := self._held.pop(file_id, None):
            file = held.file
        else:
            file = await aiofiles.open(path, "rb", buffering=0)
            if _file_id(os.fstat(file.fileno())) != file_id:
                await file.close()
                return None
        self._held[file_id] = _Held(path, file)
        if len(self._held) > _HELD_OPEN:
            await self._held.pop(next(iter(self._held))).file.close()
        return file

    async def _read(
        self, file_id: str, entry: _Entry, file: AsyncFileIO, stop: Callable[[], bool]
    ) -> bool:
        """Return whether more is waiting."""
        for _ in range(_TURN_BYTES // READ_BYTES):
            bookmark = self._ledger.bookmarks.get(file_id, Bookmark())
            if (fingerprint := await bookmark.fits(file)) is None:
                # The copy may be younger than the last listing.
                self._listing = await asyncio.to_thread(self._list)
                await self._move_bookmark(file_id)
                return True
            if is_gzip(await read_at(file, 0, 2)):
                # It cannot be entered in the middle, so it is marked once it has been read whole.
                if (end := await Bookmark.at_end(file, entry.status.st_size)) == bookmark:
                    return False
                if is_whole := await asyncio.to_thread(
                    self._read_rest, file, entry.path, START, stop
                ):
                    self._ledger.mark(file_id, end)
                return not is_whole
            if (piece := await _next_piece(file, bookmark.at)) is None:
                return False
            if await bookmark.fits(file):  # else it was truncated while we read
                await asyncio.to_thread(self._ledger.add, str(entry.path), piece)
                self._ledger.mark(file_id, Bookmark.after(fingerprint, piece))
                await asyncio.to_thread(self._ledger.submit_if_full)
        return True

    def _read_rest(
        self, file: AsyncFileIO, path: Path, at: Position, stop: Callable[[], bool] = lambda: False
    ) -> bool:
        """For a file that will not grow. Returns whether its end was reached."""
        with _reader(file, at.offset) as rest:
            for piece in read_pieces((rest if at.offset else open_log(rest)).read, at):
                if stop():
                    return False
                self._ledger.add(str(path), piece)
                self._ledger.submit_if_full()
        return True

    async def _move_bookmark(self, file_id: str) -> None:
        """Move a bookmark whose file is gone or rewritten to a file that has its content."""
        bookmark = self._ledger.bookmarks[file_id]
        self._ledger.drop(file_id)
        unmarked = self._listing.keys() - self._ledger.bookmarks.keys() - {file_id}
        for other in self._newest(unmarked):
            with contextlib.suppress(OSError):
                async with aiofiles.open(self._listing[other].path, "rb", buffering=0) as file:
                    if await bookmark.fits(file):
                        self._ledger.mark(other, bookmark)
                        self._settled.pop(other, None)
                        return

    def _newest(self, file_ids: Iterable[str]) -> list[str]:
        by_age = sorted(file_ids, key=lambda key: -self._listing[key].status.st_ctime_ns)
        return by_age[:_COPIES_TRIED]

    async def _finish_departed(self) -> list[str]:
        """Files that left the folder and fell quiet. A half-written ending becomes a reject."""
        quiet_since = time.monotonic() - LINGER_SECONDS
        gone = self._held.keys() - self._listing.keys()
        departed = [file_id for file_id in gone if self._held[file_id].active_at < quiet_since]
        for file_id in departed:
            held, bookmark = self._held[file_id], self._ledger.bookmarks.get(file_id, Bookmark())
            if held.path not in self._troubles:
                await asyncio.to_thread(self._read_rest, held.file, held.path, bookmark.at)
            self._ledger.drop(file_id)
        return departed


async def _next_piece(file: AsyncFileIO, at: Position) -> Piece | None:
    """The whole records that start at `at`. The first may be far larger than one read."""
    size = READ_BYTES
    while data := await read_at(file, at.offset, size):
        pieces = read_pieces(io.BytesIO(data).read, at, final=False)
        if (piece := await asyncio.to_thread(next, pieces, None)) or len(data) < size:
            return piece
        size = min(4 * size, size + MAX_RECORD_BYTES // 2)
    return None


def _reader(held: AsyncFileIO, offset: int) -> io.BufferedReader:
    """A blocking reader of the same open file."""
    os.lseek(held.fileno(), offset, os.SEEK_SET)
    return io.BufferedReader(io.FileIO(held.fileno(), closefd=False))


def _file_id(status: os.stat_result) -> str:
    return f"{status.st_dev}-{status.st_ino}"


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_ctime_ns
