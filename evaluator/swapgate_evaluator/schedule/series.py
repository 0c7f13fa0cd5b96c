"""A job's suite files: NAME.yaml, NAME.2.yaml and so on, each of a suite called NAME."""

from __future__ import annotations

import functools
import re
from datetime import UTC, datetime
from pathlib import Path

from swapgate_core.errors import SuiteError


class Series:
    """The files as they are when it is made."""

    def __init__(self, first: Path) -> None:
        self._first = first
        self._files = {1: first} if first.exists() else {}
        later = re.compile(rf"{re.escape(first.stem)}\.([2-9]|[1-9]\d+){re.escape(first.suffix)}")
        for path in first.parent.glob("*"):
            if found := later.fullmatch(path.name):
                self._files[int(found[1])] = path

    def approved(self) -> Path | None:
        """The file that was approved last. It may have been edited since, and then cannot run."""
        approvals = [
            (at, number) for number, path in self._files.items() if (at := self._approved_at(path))
        ]
        return self._files[max(approvals)[1]] if approvals else None

    def pending(self) -> Path | None:
        """The newest file, if nobody has approved it."""
        newest = self._files.get(max(self._files, default=0))
        return newest if newest and not self._approved_at(newest) else None

    def next_path(self) -> Path:
        if not self._files:
            return self._first
        return self._first.with_stem(f"{self._first.stem}.{max(self._files) + 1}")

    def _approved_at(self, path: Path) -> datetime | None:
        status = path.stat()
        return _read_approval(path, self._first.stem, (status.st_ino, status.st_ctime_ns))


@functools.lru_cache(maxsize=1024)
def _read_approval(path: Path, name: str, edition: tuple[int, int]) -> datetime | None:
    """Cached by `edition`, so that a service which waits for an approval parses nothing."""
    from swapgate_evaluator.suite import read_suite

    suite = read_suite(path)
    if suite.name != name:
        raise SuiteError(
            f"{path} holds the suite {suite.name!r}, but a job's suite is named after its file",
            f"Rename the file, or set `name: {name}` in it and approve it again.",
        )
    if suite.approval is None:
        return None
    try:
        return datetime.fromisoformat(suite.approval.at).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise SuiteError(
            f"The approval in {path} has no valid time", "Approve it again."
        ) from error
