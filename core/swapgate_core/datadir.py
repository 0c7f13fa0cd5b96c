"""Where everything lives inside the data folder."""

from __future__ import annotations

import contextlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

_FOLDERS = ("segments", "keys", "receipts", "checkpoints", "reviews", "clusters", "schedule")


@dataclass(frozen=True)
class DataDir:
    root: Path
    run_group: str | None = None

    def create(self) -> DataDir:
        """Make the folder, private to its owner and ignored by git.

        A folder that holds other things keeps its mode, and what we put in it is private instead.
        """
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if all(entry.name == "lost+found" for entry in self.root.iterdir()):
            with contextlib.suppress(PermissionError):  # a volume that belongs to root
                self.root.chmod(0o700)
            (self.root / ".gitignore").write_text("*\n")
        if self.root.stat().st_mode & stat.S_IRWXO:
            for name in _FOLDERS:
                with contextlib.suppress(OSError):  # we may only be reading
                    (self.root / name).mkdir(mode=0o700, exist_ok=True)
                self.protect(self.root / name)
        return self

    def protect(self, path: Path) -> None:
        """Close a file to others. The group goes by the folder's mode, unless that lets all in."""
        closed = stat.S_IRWXO | (stat.S_IRWXG if self.root.stat().st_mode & stat.S_IRWXO else 0)
        with contextlib.suppress(OSError):  # not there, or another user's
            if (mode := path.stat().st_mode) & closed:
                path.chmod(mode & ~closed)

    @property
    def has_store(self) -> bool:
        """Whether anything has been collected here, even if the database is lost."""
        database = self.live.exists() or self.live.is_symlink() or self.live_log.exists()
        return database or self.snapshot.exists() or any(self.segments.glob("*/*.parquet"))

    @property
    def live(self) -> Path:
        return self.root / "live.duckdb"

    @property
    def live_log(self) -> Path:
        """DuckDB's write-ahead log."""
        return Path(f"{os.path.realpath(self.live)}.wal")

    @property
    def journal(self) -> Path:
        return self.root / "live.journal"

    @property
    def writer_lock(self) -> Path:
        return self.root / "writer.lock"

    @property
    def unclosed(self) -> Path:
        """Exists while a writer has the store open, and after one was killed."""
        return self.root / "writer.open"

    @property
    def erasing(self) -> Path:
        """Exists while erased records may still lie in some file."""
        return self.root / "erasing.json"

    @property
    def tombstones(self) -> Path:
        return self.root / "erased.json"

    @property
    def snapshot(self) -> Path:
        return self.root / "traces.duckdb"

    @property
    def snapshots(self) -> Path:
        """Earlier snapshots that a reader still has open."""
        return self.root / "snapshots"

    @property
    def clock(self) -> Path:
        return self.root / "clock.json"

    @property
    def damaged(self) -> Path:
        """The files that `repair` could not use."""
        return self.root / "damaged"

    @property
    def segments(self) -> Path:
        return self.root / "segments"

    @property
    def keys(self) -> Path:
        return self.root / "keys"

    @property
    def receipts(self) -> Path:
        return self.root / "receipts"

    @property
    def checkpoints(self) -> Path:
        return self.root / "checkpoints" / (self.run_group or "")
