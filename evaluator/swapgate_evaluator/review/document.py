"""A suite file while it is being edited: saved soon after each change, over nobody else's."""

from __future__ import annotations

import contextlib
import functools
import itertools
import stat
import threading
from pathlib import Path

from swapgate_core.errors import SwapgateError
from swapgate_core.files import read_text, write_atomic
from swapgate_evaluator.suite import SuiteFile, approve, read_suite
from swapgate_evaluator.suite.files import ChangedError, notes_of, replace_text
from swapgate_evaluator.suite.hashing import suite_hash
from swapgate_evaluator.suite.layout import render
from swapgate_evaluator.suite.model import Approval
from swapgate_evaluator.suite.yaml_reader import parse_yaml, read_suite_text

_PAUSE_SECONDS = 0.5  # a large suite takes seconds to write, so a burst of edits is saved once


class Document:
    """`suite` is replaced and never changed in place, so it can be saved while edits go on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = stamp_of(path)
        self._mode = stat.S_IMODE(path.stat().st_mode)
        self._original = self._on_disk = read_suite_text(path)
        content = parse_yaml(self._original, path)
        self.suite = self._saved = self._as_read = read_suite(path, content)
        approval = self.suite.approval
        self._approver = approval.by if approval and approval.hash == suite_hash(content) else None
        self._saving = threading.RLock()
        self._writing = threading.Lock()  # keeps `_on_disk` and the file in step
        self._timer: threading.Timer | None = None
        self._copied: SuiteFile | None = None
        self.copy: Path | None = None
        """Where edits went because the file had changed."""
        self.save_error: str | None = None

    @property
    def approved_by(self) -> str | None:
        return self._approver if self.suite is self._as_read else None

    @property
    def edited(self) -> bool:
        return self.suite is not self._as_read

    @property
    def unsaved(self) -> bool:
        return self.suite is not self._saved

    def replace(self, suite: SuiteFile) -> None:
        self.suite = suite
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_PAUSE_SECONDS, self.try_saving)
        self._timer.start()

    def changed_on_disk(self) -> bool:
        with self._writing, contextlib.suppress(OSError, SwapgateError):
            stamp = stamp_of(self.path)
            if stamp == self._stamp or read_text(self.path) == self._on_disk:
                self._stamp = stamp
                return False
        return True

    def save(self) -> None:
        with self._saving:
            if self._timer:  # or it could write after the editor has been closed
                self._timer.cancel()
            if (suite := self.suite) is not self._saved:
                text = self._text(suite)
                with self._writing, contextlib.suppress(ChangedError):
                    replace_text(self.path, text, over=self._on_disk)
                    self._on_disk = text
            # Edits that were saved earlier went with the file, if it was replaced or deleted.
            if suite is not self._as_read and suite is not self._copied and self.changed_on_disk():
                copy = self.copy or _free_name(self.path)
                write_atomic(copy, self._text(_without_erased(suite, self.path)), self._mode)
                self.copy, self._copied = copy, suite
            self._saved, self.save_error = suite, None

    def try_saving(self) -> None:
        try:
            self.save()
        except OSError as error:
            self.save_error = error.strerror

    def restore(self) -> None:
        """Write a file that has been deleted again, as it stands here."""
        with self._saving, self._writing:
            if self.path.exists():
                raise ChangedError(self.path)
            self._on_disk, self._saved = self._text(self.suite), self.suite
            write_atomic(self.path, self._on_disk, self._mode)
            if self.copy:
                self.copy.unlink(missing_ok=True)
            self.copy = self._copied = None

    def approve(self, by: str) -> Approval:
        with self._saving:
            self.save()
            if self.copy:
                raise ChangedError(self.path)
            approval = approve(self.path, by, seen=self._on_disk)
            with self._writing:
                self._original = self._on_disk = read_suite_text(self.path)
            approved = self.suite.model_copy(update={"approval": approval})
            self.suite = self._saved = self._as_read = approved
            self._approver = approval.by
            return approval

    @functools.cached_property
    def _notes(self) -> dict[str | None, list[str]]:
        """From the file as it was opened, so that undoing a drop puts its comments back."""
        return notes_of(self._original, self._as_read)

    def _text(self, suite: SuiteFile) -> str:
        return self._original if suite is self._as_read else render(suite, self._notes)


def _without_erased(suite: SuiteFile, path: Path) -> SuiteFile:
    """If it was an erasure that changed the file, a copy must not bring its cases back."""
    try:
        erased = read_suite(path).erased
    except (OSError, SwapgateError):
        return suite
    clusters = [
        cluster.model_copy(update={"cases": [c for c in cluster.cases if c.id not in erased]})
        for cluster in suite.clusters
    ]
    return suite.model_copy(update={"clusters": clusters, "erased": erased})


def stamp_of(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.review-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
