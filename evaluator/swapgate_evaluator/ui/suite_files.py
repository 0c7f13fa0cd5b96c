"""The suites in reach of the application, and the editors that are open on them."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path

from swapgate_core.errors import NotFoundError
from swapgate_evaluator.receipt.model import SuiteInfo
from swapgate_evaluator.review.suite_editor import SuiteEditor

_DEPTH, _MOST_FOLDERS = 3, 2000
_HEAD_BYTES = 2**16
_SKIPPED = ("node_modules", "site-packages", "__pycache__")
_SUITE = re.compile(rb"^version: *\d.*^clusters:", re.MULTILINE | re.DOTALL)
_CATALOG = re.compile(rb"^tasks:\s*(?:#.*\s*)*[-[]", re.MULTILINE)


class SuiteFiles:
    """Files are named as a person would name them, from the working folder."""

    def __init__(self) -> None:
        self.editors: dict[str, SuiteEditor] = {}
        self._known: set[str] = set()
        self._opening = threading.Lock()

    def find(self) -> dict[str, bool]:
        """Whether each is a drafted suite and not a catalog, the newest first."""
        found = dict(_search()) | {file: True for file in self.editors if Path(file).exists()}
        self._known |= found.keys()
        return dict(sorted(found.items(), key=lambda item: -Path(item[0]).stat().st_mtime))

    def add(self, path: Path) -> str:
        """Let in a file that may lie anywhere, and return its name."""
        with contextlib.suppress(ValueError):
            path = path.relative_to(Path.cwd())
        self._known.add(str(path))
        return str(path)

    def check(self, file: str) -> Path:
        if file not in self._known and file not in self.find():
            raise NotFoundError(
                f"There is no suite {file} in this folder", "`swapgate review FILE` opens any file."
            )
        return Path(file)

    def editor(self, file: str) -> SuiteEditor:
        with self._opening:
            if file not in self.editors:
                self.editors[file] = SuiteEditor(self.check(file))
            return self.editors[file]

    def current(self, file: str) -> SuiteEditor:
        """Its editor, which has read the file again if that changed and no edit is at stake."""
        editor = self.editor(file)
        with editor.lock:
            if not editor.document.edited and editor.document.changed_on_disk():
                editor.reopen()
        return editor

    def path_of(self, suite: SuiteInfo) -> Path | None:
        """The file that a run was probably made from. The caller compares its hash."""
        files = (suite.file, f"{suite.name}.yaml")
        return next((Path(file) for file in files if file and Path(file).is_file()), None)

    def close(self) -> None:
        for editor in self.editors.values():
            with editor.lock:
                editor.close()


def _search() -> Iterator[tuple[str, bool]]:
    for _, (folder, folders, files) in zip(range(_MOST_FOLDERS), os.walk("."), strict=False):
        deep = len(Path(folder).parts) >= _DEPTH
        folders[:] = [] if deep else [f for f in folders if f[0] != "." and f not in _SKIPPED]
        for path in (Path(folder, name) for name in files if name.endswith((".yaml", ".yml"))):
            if path.is_file() and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    head = file.read(_HEAD_BYTES)
                if (drafted := bool(_SUITE.search(head))) or _CATALOG.search(head):
                    yield str(path), drafted
