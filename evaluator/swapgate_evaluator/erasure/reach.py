"""Finding the files that may hold a copy of a stored call."""

from __future__ import annotations

import contextlib
import glob
import json
import os
from collections.abc import Iterator
from pathlib import Path

from swapgate_core.config import Config

_DOCUMENTS = {".yaml", ".yml", ".json", ".jsonl", ".html", ".md", ".xml", ".csv", ".txt"}
_DEEPEST = 4


def remember(config: Config, path: Path) -> None:
    """Note a file that holds cases, so that erasure finds it from any folder."""
    # A data folder that is absent or read-only has no store that could forget anything.
    with contextlib.suppress(OSError):
        if path.is_file() and path.resolve() not in _remembered(config):
            with _list(config).open("a", encoding="utf-8") as file:
                file.write(json.dumps(str(path.resolve())) + "\n")


def known_files(config: Config) -> set[Path]:
    """What was drafted, run or written with this data folder, and the reviews' copies of it."""
    named = {*_remembered(config), *(p for job in config.jobs for p in (job.suite, *job.reports))}
    later = {
        copy
        for path in named
        for copy in path.parent.glob(f"{glob.escape(path.stem)}.*{glob.escape(path.suffix)}")
    }
    folders = (config.data.root, config.eval.baselines)
    found = {*named, *later, *(path for folder in folders for path in documents_in(folder))}
    return {path.resolve() for path in found if path.is_file()}


def documents_in(root: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(root):
        here = Path(folder)
        shallow = len(here.relative_to(root).parts) < _DEEPEST and "pyvenv.cfg" not in names
        children[:] = [c for c in children if shallow and c[0] != "." and c != "node_modules"]
        paths = (here / name for name in names if Path(name).suffix.lower() in _DOCUMENTS)
        yield from (p.resolve() for p in paths if p.is_file() and os.access(p, os.R_OK))


def _list(config: Config) -> Path:
    return config.data.root / "copies.list"


def _remembered(config: Config) -> set[Path]:
    paths = set()
    with contextlib.suppress(FileNotFoundError):
        for line in _list(config).read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a line that a crash tore
                paths.add(Path(json.loads(line)))
    return paths
