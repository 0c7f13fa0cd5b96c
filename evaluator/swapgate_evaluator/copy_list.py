"""The list of files that hold copies of stored calls, and the search for unlisted ones."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from swapgate_core.config import Config

_DOCUMENTS = {".yaml", ".yml", ".json", ".jsonl", ".html", ".md", ".xml", ".csv", ".txt"}
_DEEPEST = 4


class Quoted(NamedTuple):
    """The events whose text a file holds without their ids, as a prompt with examples does."""

    events: list[str]
    digest: str  # of the file as it was written


def remember(config: Config, path: Path, quoted: Collection[str] = ()) -> None:
    """Note a file that holds cases, so that erasure finds it from any folder."""
    # A data folder that is absent or read-only has no store that could forget anything.
    with contextlib.suppress(OSError):
        if not path.is_file():
            return
        name, quotes = str(path.resolve()), Quoted([*quoted], digest_of(path)) if quoted else None
        if (listed := remembered(config)).get(Path(name)) != quotes or Path(name) not in listed:
            with _list(config).open("a", encoding="utf-8") as file:
                file.write(json.dumps([name, *quotes] if quotes else name) + "\n")


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def known_files(config: Config) -> set[Path]:
    """What was drafted, run or written with this data folder, and the reviews' copies of it."""
    named = {*remembered(config), *(p for job in config.jobs for p in (job.suite, *job.reports))}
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


def remembered(config: Config) -> dict[Path, Quoted | None]:
    """A file's last line in the list stands."""
    files: dict[Path, Quoted | None] = {}
    with contextlib.suppress(FileNotFoundError):
        for line in _list(config).read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a line that a crash tore
                match json.loads(line):
                    case str(name):
                        files[Path(name)] = None
                    case [name, events, digest]:
                        files[Path(name)] = Quoted(events, digest)
    return files
