"""Erasure and retention in the archive.

An erasure first leaves a request, from which each collector erases what it has not shipped yet.
A request holds digests of the pseudonyms, so that it is no trace of them itself.
"""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Iterable, Sequence
from datetime import datetime

from swapgate_core.archive.bucket import Archive, ArchivedFile
from swapgate_core.parallel import Mapper
from swapgate_core.store.erase import Doomed, without
from swapgate_core.store.schema import STREAMS
from swapgate_core.times import utc_now

_REQUESTS = "erasures"


def digest(pseudonym: str) -> str:
    return hashlib.sha256(pseudonym.strip("<>").encode()).hexdigest()


def request_erasure(archive: Archive, pseudonyms: Iterable[str]) -> None:
    name = f"{utc_now().isoformat(timespec='microseconds').replace(':', '')}-{os.urandom(4).hex()}"
    archive.write_note(_REQUESTS, name, digests=sorted(map(digest, pseudonyms)))


def requests_since(archive: Archive, start: str) -> list[str]:
    """The names of the requests made after this ISO time."""
    return [name for name in archive.note_names(_REQUESTS) if name > start.replace(":", "")]


def requested_digests(archive: Archive, names: Iterable[str]) -> set[str]:
    return {digest for name in names for digest in archive.read_note(_REQUESTS, name)["digests"]}


def all_files(archive: Archive) -> list[ArchivedFile]:
    return [file for stream in STREAMS for file in archive.files(stream)]


def scrub(archive: Archive, files: Sequence[ArchivedFile], doomed: Doomed, mapper: Mapper) -> None:
    """Replace each file in one step. Go round again, in case another erasure wrote over ours."""
    while files:
        changed = mapper(functools.partial(_scrub_file, archive, doomed), files)
        files = [file for file, again in zip(files, changed, strict=True) if again]


def _scrub_file(archive: Archive, doomed: Doomed, file: ArchivedFile) -> bool:
    table = archive.read(file)
    if changed := len(kept := without(table, doomed)) < len(table):
        archive.write(file, kept)
    return changed


def expire(archive: Archive, cutoff: datetime) -> None:
    """Only whole files go, which any number of collectors can do at once."""
    for file in all_files(archive):
        if file.last_ts < cutoff:
            archive.delete(file)
