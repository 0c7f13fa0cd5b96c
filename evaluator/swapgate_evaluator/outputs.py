"""Files that a run is asked to leave: checked before it spends, and never an older run's."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from swapgate_core.errors import UsageError


def require_writable(path: Path) -> None:
    """Folders that are missing do not count against it, since they are made."""
    remedy = "Name a file that can be written."
    if path.is_dir():
        raise UsageError(f"Cannot write to {path}: it is a folder", remedy)
    if path.exists() and not path.is_file():  # a pipe or a device
        return
    try:
        folder = next(place for place in path.resolve().parents if place.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}", remedy) from error


def clear_outputs(outputs: Iterable[Path | None], reads: Iterable[Path | None] = ()) -> None:
    """Remove what an older run wrote, so that its pass cannot outlive a run that ends in error."""
    paths = list(filter(None, outputs))
    taken = {path.resolve() for path in reads if path}
    for path in paths:
        require_writable(path)
        if path.resolve() in taken:
            raise UsageError(f"{path} is named for two purposes", "Write to another file.")
        taken.add(path.resolve())
    for path in filter(Path.is_file, paths):
        if path.is_symlink():  # which is written through, and so must stay
            os.truncate(path, 0)
        else:
            path.unlink()
