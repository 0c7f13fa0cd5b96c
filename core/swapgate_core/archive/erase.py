"""Erasure and retention in the archive.

An erasure first leaves a request, from which each collector erases what it has not shipped yet.
A request holds digests of the pseudonyms, so that it is no trace of them itself.
One that is never marked as finished was killed, and a collector finishes it.
"""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import pyarrow as pa

from swapgate_core.archive.bucket import Archive, ArchivedFile
from swapgate_core.event import STREAMS
from swapgate_core.parallel import Mapper, in_process
from swapgate_core.store.erase import Doomed, Holding, pseudonyms_in, without
from swapgate_core.times import utc_now

_REQUESTS, _FINISHED = "erasures", "erased"
ABANDONED_AFTER = timedelta(hours=1)


def digest(pseudonym: str) -> str:
    return hashlib.sha256(pseudonym.strip("<>").encode()).hexdigest()


@dataclass(frozen=True)
class Requested:
    """Rows that hold a pseudonym with one of these digests."""

    digests: frozenset[str]

    def found_in(self, table: pa.Table) -> set[str]:
        return {name for name in pseudonyms_in(table) if digest(name) in self.digests}

    def __call__(self, table: pa.Table) -> pa.ChunkedArray:
        if found := self.found_in(table):
            return Holding(sorted(found))(table)
        return pa.chunked_array([pa.repeat(False, len(table))])


def request_erasure(archive: Archive, pseudonyms: Iterable[str]) -> str:
    name = f"{_stamp(utc_now())}-{os.urandom(4).hex()}"
    archive.write_note(_REQUESTS, name, digests=sorted(map(digest, pseudonyms)))
    return name


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="microseconds").replace(":", "")


def requests_since(archive: Archive, start: str) -> list[str]:
    """The names of the requests made after this ISO time."""
    return [name for name in archive.note_names(_REQUESTS) if name > start.replace(":", "")]


def requested(archive: Archive, names: Iterable[str]) -> Requested:
    notes = (archive.read_note(_REQUESTS, name) for name in names)
    return Requested(frozenset(digest for note in notes for digest in note["digests"]))


def carry_out(archive: Archive, requests: Iterable[str], doomed: Doomed, mapper: Mapper) -> None:
    """Erase from the whole archive, and mark the requests as finished."""
    for stream in STREAMS:
        archive.delete_leftovers(stream, utc_now())
    scrub(archive, [file.path for file in _all_files(archive)], doomed, mapper)
    for name in requests:
        archive.write_note(_FINISHED, name)


def finish_abandoned(archive: Archive) -> None:
    unfinished = set(archive.note_names(_REQUESTS)).difference(archive.note_names(_FINISHED))
    if names := [name for name in unfinished if name < _stamp(utc_now() - ABANDONED_AFTER)]:
        carry_out(archive, names, requested(archive, names), in_process)


def scrub(archive: Archive, paths: Sequence[str], doomed: Doomed, mapper: Mapper) -> None:
    """Replace each file in one step. Go round again, in case another erasure wrote over ours."""
    while paths:
        changed = mapper(functools.partial(_scrub_file, archive, doomed), paths)
        paths = [path for path, again in zip(paths, changed, strict=True) if again]


def _scrub_file(archive: Archive, doomed: Doomed, path: str) -> bool:
    if not (table := archive.read(path)):
        return False
    if changed := len(kept := without(table, doomed)) < len(table):
        archive.write(path, kept)
    return changed


def expire(archive: Archive, cutoff: datetime) -> None:
    """Only whole files go, which any number of collectors can do at once."""
    for stream in STREAMS:
        archive.delete_leftovers(stream, utc_now() - ABANDONED_AFTER)
    for file in _all_files(archive):
        if file.last_ts < cutoff:
            archive.delete(file.path)


def _all_files(archive: Archive) -> list[ArchivedFile]:
    return [file for stream in STREAMS for file in archive.files(stream)]
