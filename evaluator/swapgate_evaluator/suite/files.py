"""Reading and writing suite files."""

from __future__ import annotations

import contextlib
import hashlib
import re
import stat
from pathlib import Path
from typing import Any

from swapgate_core.errors import SuiteError, UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.suite.layout import render_lines
from swapgate_evaluator.suite.model import FORMAT_VERSION, SuiteFile
from swapgate_evaluator.suite.notes import GENERATED, find_notes
from swapgate_evaluator.suite.yaml_reader import MAX_BYTES, read_as, read_suite_bytes, read_yaml

_SEAL = f"{GENERATED} Drafting again replaces this file only while it is exactly as drafted: "
_FIGURE = re.compile(r"\d[\d,.]*")


class ChangedError(SuiteError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} has changed on disk", "Look at it as it now stands.")


def read_suite(path: Path, content: Any = None) -> SuiteFile:
    """A suite, approved or not. `content` is what `read_yaml` gave, if it was called."""
    content = read_yaml(path) if content is None else content
    if isinstance(content, dict) and "tasks" in content and "clusters" not in content:
        raise SuiteError(
            f"{path} is a catalog, not a drafted suite", "It runs as it is, with no approval."
        )
    if not isinstance(content, dict) or not content.keys() & {"version", "clusters"}:
        raise SuiteError(f"{path} is not a drafted suite", "`swapgate build-evals` drafts one.")
    return read_as(SuiteFile, FORMAT_VERSION, path, content, "docs/suites.md lists the keys.")


def notes_of(text: str, suite: SuiteFile) -> dict[str | None, list[str]]:
    """A person's comments in the `text` of `suite`, even those that start like generated ones."""
    lines = (line.strip() for line in render_lines(suite, {}))
    # Figures are left out, since an edit to the file makes those in its comments stale.
    generated = {_FIGURE.sub("0", line) for line in lines if line.startswith(GENERATED)}
    return find_notes(text, lambda n: n.startswith(_SEAL) or _FIGURE.sub("0", n) in generated)


def write_draft(path: Path, suite: SuiteFile) -> None:
    """Save a new draft, sealed so that a later one can tell whether anybody touched it."""
    refuse_to_overwrite(path)
    data = sealed(b"".join(map(str.encode, render_lines(suite, {}))))
    if len(data) > MAX_BYTES - 2**16:  # with room for an approval
        raise SuiteError(f"The suite would exceed {MAX_BYTES >> 20} MiB", "Ask for fewer --cases.")
    replace_text(path, data)


def refuse_to_overwrite(path: Path) -> None:
    """Raise unless a draft may go here: the file is absent, empty, or a draft as it was written."""
    if not path.is_file():
        return
    with contextlib.suppress(SuiteError, UsageError):
        if is_sealed(data := read_suite_bytes(path)) or not data.strip():
            return
    raise SuiteError(
        f"{path} has been edited or approved, or is no draft, so it was not overwritten",
        "Choose another name with --out, or delete it first.",
    )


def replace_text(path: Path, text: str | bytes, over: str | None = None) -> None:
    """A suite holds prompts, so one that was made private stays private.

    With `over`, the file must still hold that text.
    """
    if over is not None and not _holds(path, over):
        raise ChangedError(path)
    write_atomic(path, text, stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666)


def _holds(path: Path, text: str) -> bool:
    with contextlib.suppress(FileNotFoundError, UsageError):
        return read_suite_bytes(path) == text.encode()
    return False


def sealed(data: bytes) -> bytes:
    """`data` under a first line that holds its checksum."""
    return _seal(data) + data


def is_sealed(data: bytes) -> bool:
    start = data.find(b"\n") + 1
    return data[:start] == _seal(memoryview(data)[start:])


def _seal(data: bytes | memoryview) -> bytes:
    return f"{_SEAL}{hashlib.sha256(data).hexdigest()[:12]}\n".encode()
