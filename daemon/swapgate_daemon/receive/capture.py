"""Importing files: cut here, decoded and redacted in parts wherever the mapper runs them."""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from swapgate_core.config import Config
from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.parallel import open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.redaction import Redactor, pseudonym_key
from swapgate_daemon.control import open_sink
from swapgate_daemon.decode.frames import UNREADABLE_FILE, open_log
from swapgate_daemon.decode.framing import Frame, read_pieces
from swapgate_daemon.receive.decoding import Part, prepare_part
from swapgate_daemon.redact import Outcome, Redacted

_STDIN = Path("-")
_PART_BYTES = 2 * 2**20
_FRAME_BYTES = 256  # what one takes beside its text
_PARTS_WORTH_WORKERS = 16  # fewer are done sooner than a process starts
_COMMITS_AT_ONCE = 3
_REASONS_SHOWN = 10


class Rejected(NamedTuple):
    records: int
    first_place: str


@dataclass
class Captured(Outcome):
    unreadable: dict[str, str] = field(default_factory=dict)  # the cause, by file
    reasons: dict[str, Rejected] = field(default_factory=dict)  # the first few

    def note_rejects(self, batch: Redacted) -> None:
        if "rejects" not in batch.tables:
            return
        for row in batch.tables["rejects"].select(["reason", "place"]).to_pylist():
            if row["reason"] in self.reasons or len(self.reasons) < _REASONS_SHOWN:
                records, place = self.reasons.get(row["reason"], (0, row["place"]))
                self.reasons[row["reason"]] = Rejected(records + 1, place)


def capture(
    config: Config, source: str, paths: Sequence[Path], progress: Progress = silent
) -> Captured:
    """Import files and folders in the format `source`. The path `-` is standard input."""
    total = Captured()
    files = [file for path in paths for file in _files(path, config.data_dir)]
    parts = _parts(_read_all(files, total.unreadable, progress))
    with open_sink(config) as sink:
        redaction = _redaction(config.redaction, sink.profile)
        work = functools.partial(prepare_part, source, Redactor(redaction, pseudonym_key(config)))
        commits: deque[Future[Outcome]] = deque()
        for batch in _map(config, work, parts):
            if len(commits) == _COMMITS_AT_ONCE:
                total.add(commits.popleft().result())
            total.note_rejects(batch)
            commits.append(sink.submit_redacted(batch))
        for commit in commits:
            total.add(commit.result())
    return total


def _redaction(own: RedactionConfig, collector_profile: str) -> RedactionConfig:
    """Hide what a running collector hides, unless a profile was named for this import."""
    if "profile" in own.model_fields_set or collector_profile == "none":
        return own
    return own.model_copy(update={"profile": collector_profile})


def _map(
    config: Config, work: Callable[[Part], Redacted], parts: Iterator[Part]
) -> Iterator[Redacted]:
    first = deque(itertools.islice(parts, _PARTS_WORTH_WORKERS))
    if len(first) < _PARTS_WORTH_WORKERS and not config.scheduler:
        yield from map(work, first)
        return
    released = (first.popleft() for _ in range(len(first)))
    with open_mapper(config) as mapper:
        yield from mapper(work, itertools.chain(released, parts))


def _files(path: Path, data_dir: Path) -> Iterator[Path]:
    if path == _STDIN or not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if child.name.startswith("."):
            continue
        if child.is_file() or (
            child.is_dir() and not child.is_symlink() and child.resolve() != data_dir.resolve()
        ):
            yield from _files(child, data_dir)


def _read_all(
    files: Sequence[Path], unreadable: dict[str, str], progress: Progress
) -> Iterator[tuple[str, list[Frame], int]]:
    """Yield each piece's file, frames and size. A damaged file does not cost the others."""
    sizes = [path.stat().st_size if path != _STDIN else 0 for path in files]
    total = sum(sizes) or None
    for path, before in zip(files, itertools.accumulate(sizes, initial=0), strict=False):
        name = "stdin" if path == _STDIN else str(path)
        try:
            with _open(path) as file:
                for piece in read_pieces(open_log(file).read):
                    progress("Importing", before + (file.tell() if file.seekable() else 0), total)
                    yield name, piece.frames, len(piece.consumed)
        except UNREADABLE_FILE as error:
            unreadable[name] = getattr(error, "strerror", None) or str(error)


def _open(path: Path) -> contextlib.AbstractContextManager[io.BufferedReader]:
    if path == _STDIN:
        return contextlib.nullcontext(cast(io.BufferedReader, sys.stdin.buffer))
    return path.open("rb")


def _parts(pieces: Iterator[tuple[str, list[Frame], int]]) -> Iterator[Part]:
    part: Part = []
    held = 0
    for name, frames, size in pieces:
        part.append((name, frames))
        held += size + _FRAME_BYTES * len(frames)
        if held >= _PART_BYTES:
            yield part
            part, held = [], 0
    if part:
        yield part
