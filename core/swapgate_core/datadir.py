"""Where everything lives inside the data folder."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataDir:
    root: Path
    run_group: str | None = None

    def create(self) -> DataDir:
        """Make the folder, private to its owner and ignored by git."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.root.iterdir()):  # a folder that holds other things is not ours to hide
            with contextlib.suppress(PermissionError):  # a volume that belongs to root
                self.root.chmod(0o700)
            (self.root / ".gitignore").write_text("*\n")
        return self

    @property
    def live(self) -> Path:
        return self.root / "live.duckdb"

    @property
    def writer_lock(self) -> Path:
        return self.root / "writer.lock"

    @property
    def unclosed(self) -> Path:
        """Exists while a writer has the store open, and after one was killed."""
        return self.root / "writer.open"

    @property
    def erasing(self) -> Path:
        """Says what is being erased, until no other file holds it."""
        return self.root / "erasing.json"

    @property
    def tombstones(self) -> Path:
        return self.root / "erased.json"

    @property
    def snapshot(self) -> Path:
        return self.root / "traces.duckdb"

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
