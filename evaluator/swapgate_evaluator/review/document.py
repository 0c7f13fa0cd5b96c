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
from swapgate_evaluator.suite.approval import suite_hash
from swapgate_evaluator.suite.files import ChangedError, notes_of, replace_text
from swapgate_evaluator.suite.layout import render
from swapgate_evaluator.suite.model import Approval
from swapgate_evaluator.suite.yaml_reader import parse_yaml, read_suite_text

_PAUSE_SECONDS = 0.5  # a large suite takes seconds to write, so a burst of edits is saved once


class Document:
    """`suite` is replaced and never changed in place, so it can be saved while edits go on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = _stamp(path)
        self._mode = stat.S_IMODE(path.stat().st_mode)
        self._original = self._on_disk = read_suite_text(path)
        content = parse_yaml(self._original, path)
        self.suite = self._saved = self._as_read = read_suite(path, content)
        approval = self.suite.approval
        self._approver = approval.by if approval and approval.hash == suite_hash(content) else None
        self._saving = threading.RLock()
        self._writing = threading.Lock()  # keeps `_on_disk` and the file in step
        self._timer: threading.Timer | None = None
        self.copy: Path | None = None
        """Where edits went because the file had changed."""
        self.save_error: str | None = None

    @property
    def approved_by(self) -> str | None:
        return self._approver if self.suite is self._as_read else None

    @property
    def unsaved(self) -> bool:
        return self.suite is not self._saved

    def replace(self, suite: SuiteFile) -> None:
        self.suite = suite
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_PAUSE_SECONDS, self._save_unattended)
        self._timer.start()

    def changed_on_disk(self) -> bool:
        with self._writing, contextlib.suppress(OSError, SwapgateError):
            stamp = _stamp(self.path)
            if stamp == self._stamp or read_text(self.path) == self._on_disk:
                self._stamp = stamp
                return False
        return True

    def save(self) -> None:
        with self._saving:
            if (suite := self.suite) is self._saved:
                return
            text = self._original if suite is self._as_read else render(suite, self._notes)
            try:
                with self._writing:
                    replace_text(self.path, text, over=self._on_disk)
                    self._on_disk = text
            except ChangedError:
                self.copy = self.copy or _free_name(self.path)
                write_atomic(self.copy, text, self._mode)
            self._saved, self.save_error = suite, None

    def approve(self, by: str) -> Approval:
        with self._saving:
            self.save()
            if self.copy:
                raise ChangedError(self.path)
            return approve(self.path, by, seen=self._on_disk)

    @functools.cached_property
    def _notes(self) -> dict[str | None, list[str]]:
        """From the file as it was opened, so that undoing a drop puts its comments back."""
        return notes_of(self._original, self._as_read)

    def _save_unattended(self) -> None:
        try:
            self.save()
        except OSError as error:
            self.save_error = str(error)


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.review-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
