"""Reading what is new in the files of one pattern.

A file is known by its inode, and trusted only while its bookmark fits its content. When that
content turns up in another file, by a rename or a copy, the bookmark moves there. In any doubt
a file is read again from its start, which is safe: the store drops the ids that it has seen.
"""

from __future__ import annotations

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

from swapgate_daemon.decode.frames import UNREADABLE_FILE, open_log
from swapgate_daemon.decode.framing import read_pieces
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail.bookmark import Bookmark
from swapgate_daemon.receive.tail.ledger import Ledger
from swapgate_daemon.receive.tail.pattern import Pattern

_HELD_OPEN = 64  # the newest files stay open, to be read on if they are moved away or deleted
_HEIRS = 32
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
    file: io.BufferedReader
    active_at: float = field(default_factory=time.monotonic)


class Follower:
    """Used by one thread at a time."""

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

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].file.close()

    def catch_up(self, stop: Callable[[], bool] = lambda: False) -> bool:
        """Give each changed file a turn, and return whether more is waiting."""
        if self._failed:
            self._ledger.reload()
            self._settled.clear()
        self._failed, self.idle_cost = True, 0.0
        started = time.thread_time()
        self._listing = self._list()
        for file_id in self._ledger.bookmarks.keys() - self._listing.keys() - self._held.keys():
            self._bequeath(file_id)
        changed = self._changed()
        more = False
        for file_id, entry in changed:
            if stop():
                break
            more |= self._visit(file_id, entry, stop)
        leavers = self._leavers()
        self._ledger.flush()
        for file_id in leavers:
            self._held.pop(file_id).file.close()
        self._failed = False
        if not changed:
            self.idle_cost = time.thread_time() - started
        return more

    def _list(self) -> dict[str, _Entry]:
        listing = {}
        for path in self.pattern.listing():
            with contextlib.suppress(OSError):  # it has just gone
                if stat.S_ISREG((status := path.stat()).st_mode):
                    listing[_file_id(status)] = _Entry(path, status)
        return listing

    def _changed(self) -> list[tuple[str, _Entry]]:
        """Files with bookmarks come first, so that a copy inherits before it is read afresh."""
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

    def _visit(self, file_id: str, entry: _Entry, stop: Callable[[], bool]) -> bool:
        try:
            file = self._hold(file_id, entry.path)
            if file is None or self._read(file_id, entry, file, stop):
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

    def _hold(self, file_id: str, path: Path) -> io.BufferedReader | None:
        """None if another file has taken the name since the listing."""
        if held := self._held.pop(file_id, None):
            file = held.file
        else:
            file = path.open("rb")
            if _file_id(os.fstat(file.fileno())) != file_id:
                file.close()
                return None
        self._held[file_id] = _Held(path, file)
        if len(self._held) > _HELD_OPEN:
            self._held.pop(next(iter(self._held))).file.close()
        return file

    def _read(
        self, file_id: str, entry: _Entry, held: io.BufferedReader, stop: Callable[[], bool]
    ) -> bool:
        """Return whether more is waiting."""
        for _ in range(_TURN_BYTES >> 20):
            bookmark = self._ledger.bookmarks.get(file_id, Bookmark())
            if (witness := bookmark.fits(held)) is None:
                self._listing = self._list()  # the copy may be younger than the last listing
                self._bequeath(file_id)
                return True
            with _reader(held, 0) as file:
                if (content := open_log(file)) is not file:
                    end = Bookmark.at_end(held, entry.status.st_size)
                    return bookmark != end and self._read_archive(
                        file_id, entry, content, end, stop
                    )
            with _reader(held, bookmark.at.offset) as file:
                piece = next(read_pieces(file.read, bookmark.at, final=False), None)
            if piece is None:
                return False
            if bookmark.fits(held):  # else it was truncated while we read
                self._ledger.add(str(entry.path), piece)
                self._ledger.mark(file_id, Bookmark.after(witness, piece))
                self._ledger.submit_if_full()
        return True

    def _read_archive(
        self,
        file_id: str,
        entry: _Entry,
        content: io.BufferedIOBase,
        end: Bookmark,
        stop: Callable[[], bool],
    ) -> bool:
        """A compressed file cannot be entered in the middle, so it is marked once it is whole."""
        for piece in read_pieces(content.read):
            if stop():
                return True
            self._ledger.add(str(entry.path), piece)
            self._ledger.submit_if_full()
        self._ledger.mark(file_id, end)
        return False

    def _bequeath(self, file_id: str) -> None:
        """Move a bookmark whose file is gone or rewritten to a file that has its content."""
        bookmark = self._ledger.bookmarks[file_id]
        self._ledger.drop(file_id)
        unmarked = self._listing.keys() - self._ledger.bookmarks.keys() - {file_id}
        for heir in self._newest(unmarked):
            with contextlib.suppress(OSError), self._listing[heir].path.open("rb") as file:
                if bookmark.fits(file):
                    self._ledger.mark(heir, bookmark)
                    self._settled.pop(heir, None)
                    return

    def _newest(self, file_ids: Iterable[str]) -> list[str]:
        return sorted(file_ids, key=lambda key: -self._listing[key].status.st_ctime_ns)[:_HEIRS]

    def _leavers(self) -> list[str]:
        """Files that left the folder and fell quiet. A half-written ending becomes a reject."""
        quiet_since = time.monotonic() - LINGER_SECONDS
        gone = self._held.keys() - self._listing.keys()
        leavers = [file_id for file_id in gone if self._held[file_id].active_at < quiet_since]
        for file_id in leavers:
            held, bookmark = self._held[file_id], self._ledger.bookmarks.get(file_id, Bookmark())
            if held.path not in self._troubles:
                with _reader(held.file, bookmark.at.offset) as file:
                    for piece in read_pieces(file.read, bookmark.at):
                        self._ledger.add(str(held.path), piece)
            self._ledger.drop(file_id)
        return leavers


def _reader(held: io.BufferedReader, offset: int) -> io.BufferedReader:
    """A reader with an empty buffer: an earlier one could hold bytes from before a truncation."""
    os.lseek(held.fileno(), offset, os.SEEK_SET)
    return io.BufferedReader(io.FileIO(held.fileno(), closefd=False))


def _file_id(status: os.stat_result) -> str:
    return f"{status.st_dev}-{status.st_ino}"


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_ctime_ns
