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
from swapgate_core.errors import InputError, UsageError
from swapgate_core.parallel import open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.redaction import Redactor, pseudonym_key
from swapgate_daemon.control import open_sink
from swapgate_daemon.decode.files import WrongFormatError, file_frames
from swapgate_daemon.decode.formats import FORMATS
from swapgate_daemon.decode.frames import UNREADABLE_FILE
from swapgate_daemon.decode.pairing import Frames, paired
from swapgate_daemon.receive.decoding import Part, prepare_part, recognised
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
    passed_over: dict[str, str] = field(default_factory=dict)  # files of another format, likewise
    reasons: dict[str, Rejected] = field(default_factory=dict)  # the first few

    def check(self, source: str) -> None:
        """Raise if the import failed, even though part of it may be stored."""
        if self.unreadable:
            causes = "; ".join(f"{name}: {cause}" for name, cause in self.unreadable.items())
            raise InputError(f"Not every file could be read ({causes})", "What was read is stored.")
        if not recognised(self):
            hints = [f"{name}: {cause}" for name, cause in self.passed_over.items()]
            hint = next(iter([*hints, *self.reasons]), "Check --from, and what the files hold.")
            raise InputError(f"No {source} record was recognised", hint)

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
    if source not in FORMATS:
        raise UsageError(f"Unknown format {source!r}", f"Use one of {', '.join(FORMATS)}.")
    total = Captured()
    files = [file for path in paths for file in _files(path, config.data_dir)]
    pieces = _read_all(files, source, total, progress)
    parts = _parts(paired(pieces) if source == "openai" else pieces)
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
    files: Sequence[Path], source: str, outcome: Captured, progress: Progress
) -> Iterator[Frames]:
    """A damaged file does not cost the others."""
    sizes = [path.stat().st_size if path != _STDIN else 0 for path in files]
    total = sum(sizes) or None
    for path, before in zip(files, itertools.accumulate(sizes, initial=0), strict=False):
        name = "stdin" if path == _STDIN else str(path)
        try:
            with _open(path) as file:
                for frames in file_frames(file, source):
                    progress("Importing", before + (file.tell() if file.seekable() else 0), total)
                    yield name, frames
        except WrongFormatError as error:
            outcome.passed_over[name] = str(error)
        except UNREADABLE_FILE as error:
            outcome.unreadable[name] = getattr(error, "strerror", None) or str(error)


def _open(path: Path) -> contextlib.AbstractContextManager[io.BufferedReader]:
    if path == _STDIN:
        return contextlib.nullcontext(cast(io.BufferedReader, sys.stdin.buffer))
    return path.open("rb")


def _parts(pieces: Iterator[Frames]) -> Iterator[Part]:
    part: Part = []
    held = 0
    for name, frames in pieces:
        part.append((name, frames))
        held += sum(len(frame.data) + _FRAME_BYTES for frame in frames)
        if held >= _PART_BYTES:
            yield part
            part, held = [], 0
    if part:
        yield part
