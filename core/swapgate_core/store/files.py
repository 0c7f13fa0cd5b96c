"""Which segment files may be deleted, and whether those that must be there are.

Only a file with a marker beside it is ever deleted. `NAME.new` is made before the file is written
and `NAME.old` before it leaves the list, and both are removed from a file that is listed. So a
file that is neither listed nor marked holds rows that the database has lost track of.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError

NEW, OLD = ".new", ".old"
REPAIR = "Stop the collector and run `swapgate repair`, which rebuilds the store from what is left."

_PARQUET_ENDING = b"PAR1"


class DamagedStoreError(StoreError):
    def __init__(self, problem: str, remedy: str = REPAIR) -> None:
        super().__init__(problem, remedy)


def segment_files(data: DataDir) -> set[Path]:
    return set(data.segments.glob("*/[!.]*.parquet"))


def mark(path: Path, marker: str) -> None:
    path.with_suffix(marker).touch(0o600)


def marked(data: DataDir, marker: str) -> set[Path]:
    return {path.with_suffix(".parquet") for path in data.segments.glob(f"*/*{marker}")}


def unmark(path: Path) -> None:
    for marker in (NEW, OLD):
        path.with_suffix(marker).unlink(missing_ok=True)


def delete(path: Path) -> None:
    """Delete a file and, if it is a link, the file that it leads to."""
    path.resolve().unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def is_freed(path: Path) -> bool:
    """Whether retention deleted the file to free a full disk, before it could change the list."""
    return not path.exists() and path.with_suffix(OLD).exists()


def unknown_files(data: DataDir, listed: Collection[Path]) -> list[Path]:
    return sorted(segment_files(data).difference(listed, marked(data, NEW), marked(data, OLD)))


def check_whole(paths: Iterable[Path]) -> None:
    """Notice a missing or truncated segment without reading it."""
    for path in paths:
        try:
            with path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - len(_PARQUET_ENDING), 0))
                ending = file.read()
        except FileNotFoundError:
            raise DamagedStoreError(f"The segment {path} is missing") from None
        if ending != _PARQUET_ENDING:
            raise DamagedStoreError(f"The segment {path} is cut short")


def present(paths: Iterable[Path]) -> list[Path]:
    """A snapshot's segments, checked, without those that retention has deleted since."""
    check_whole(kept := [path for path in paths if not is_freed(path)])
    return kept


def check_live_database(data: DataDir) -> None:
    """A new database must not take the place of a lost one: it would list none of the rows."""
    if data.has_store and not data.live.exists():
        raise DamagedStoreError(f"The store's database {data.live} is missing")
