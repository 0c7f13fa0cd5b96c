"""Erasure and retention in the archive.

An erasure first leaves a request, from which each collector erases what it has not shipped yet
and learns what to keep out. A request holds tombstones, so it is no trace of the person.
One that is never marked as finished was killed, and a collector finishes it.
"""

from __future__ import annotations

import base64
import functools
import hmac
import logging
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from swapgate_core.archive.bucket import Archive, ArchivedFile
from swapgate_core.erasure.clock import Clock, future, has_expired
from swapgate_core.erasure.matching import Matcher, Requested, without
from swapgate_core.erasure.tombstones import Tombstones
from swapgate_core.event import STREAMS
from swapgate_core.parallel import Mapper, in_process
from swapgate_core.tables import changed_rows
from swapgate_core.times import utc_now

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

Change = Callable[[pa.Table], pa.Table]

ABANDONED_AFTER = timedelta(hours=1)
_TEXT_KEPT = timedelta(days=7)
_REQUESTS, _TEXTS, _FINISHED, _RETENTION = "erasures", "erasing", "erased", "retention"
_STAMP = "%Y-%m-%dT%H%M%S.%f"
log = logging.getLogger(__name__)


def request_erasure(archive: Archive, wanted: Tombstones, texts: Sequence[str], key: bytes) -> str:
    """Plain text cannot be found by a digest, so it travels encrypted under the pseudonym key."""
    name = f"{utc_now():{_STAMP}}-{os.urandom(4).hex()}"
    if texts:
        sealed = [_cipher(key).encrypt(text.encode()).decode() for text in texts]
        archive.write_note(_TEXTS, name, texts=sealed)
    archive.write_note(
        _REQUESTS,
        name,
        digests=sorted(wanted.people),
        ids=sorted(wanted.ids),
        contents=sorted(wanted.contents),
    )
    return name


def announce_erased(archive: Archive, ids: set[str]) -> None:
    """Tell the fleet of erased records that never reached the archive, to keep them out."""
    archive.write_note(_FINISHED, request_erasure(archive, Tombstones(ids=ids), [], b""))


def _cipher(key: bytes) -> Fernet:
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hmac.digest(key, b"erasure request", "sha256")))


def request_names(archive: Archive) -> list[str]:
    return archive.note_names(_REQUESTS)


def made_at(request: str) -> datetime:
    return datetime.strptime(request.rpartition("-")[0], _STAMP)


def requested(archive: Archive, names: Iterable[str]) -> Tombstones:
    tombstones = Tombstones()
    for name in names:
        note = archive.read_note(_REQUESTS, name)
        ids, contents = (set(note.get(field, ())) for field in ("ids", "contents"))
        people = dict.fromkeys(note["digests"], made_at(name))
        tombstones.add(Tombstones(ids=ids, contents=contents, people=people, requests={name}))
    return tombstones


def matcher_for(archive: Archive, names: Collection[str], key: bytes) -> Requested:
    notes = (archive.read_note(_TEXTS, n) for n in archive.note_names(_TEXTS) if n in names)
    texts = [_cipher(key).decrypt(text).decode() for note in notes for text in note["texts"]]
    return Requested(requested(archive, names), texts)


def carry_out(archive: Archive, requests: Iterable[str], matcher: Matcher, mapper: Mapper) -> None:
    """Erase from the whole archive, and mark the requests as finished."""
    rewrite_all(archive, functools.partial(without, matcher), mapper)
    for name in requests:
        archive.write_note(_FINISHED, name)


def finish_abandoned(archive: Archive, key: bytes) -> None:
    unfinished = set(request_names(archive)).difference(archive.note_names(_FINISHED))
    if names := [name for name in unfinished if made_at(name) < utc_now() - ABANDONED_AFTER]:
        carry_out(archive, names, matcher_for(archive, names, key), in_process)
    for name in archive.note_names(_TEXTS):
        if made_at(name) < utc_now() - _TEXT_KEPT:
            archive.delete_note(_TEXTS, name)


def rewrite_all(archive: Archive, change: Change, mapper: Mapper) -> int:
    for stream in STREAMS:
        archive.delete_leftovers(stream, utc_now())
    return rewrite(archive, [file.path for file in _all_files(archive)], change, mapper)


def rewrite(archive: Archive, paths: Sequence[str], change: Change, mapper: Mapper) -> int:
    """Replace each file in one step, and return how many records changed.

    It goes round until nothing changes, in case another erasure wrote over ours.
    """
    total = 0
    while paths:
        changed = list(mapper(functools.partial(_rewrite_file, archive, change), paths))
        paths = [path for path, rows in zip(paths, changed, strict=True) if rows]
        total += sum(changed)
    return total


def _rewrite_file(archive: Archive, change: Change, path: str) -> int:
    if not (before := archive.read(path)):
        return 0
    if changed := changed_rows(before, after := change(before)):
        archive.write(path, after)
    return changed


def advance_clock(archive: Archive) -> Clock:
    """The fleet shares one clock: a new collector has none of its own to notice a jump by."""
    if "clock" in archive.note_names(_RETENTION):
        clock = msgspec.convert(archive.read_note(_RETENTION, "clock"), Clock)
    else:
        times = (file.last_ts for file in _all_files(archive) if file.last_ts < future())
        clock = Clock(trusted=max(times, default=utc_now()))
    clock.advance(utc_now())
    archive.write_note(_RETENTION, "clock", **msgspec.to_builtins(clock))
    return clock


def expire(archive: Archive, cutoff: datetime) -> None:
    """Only whole files go, which any number of collectors can do at once."""
    for stream in STREAMS:
        archive.delete_leftovers(stream, utc_now() - ABANDONED_AFTER)
    expired = [
        f for f in _all_files(archive) if has_expired(PurePath(f.path).name, f.last_ts, cutoff)
    ]
    if not expired:
        return
    archive.write_note(_RETENTION, "expired", before=cutoff.isoformat())
    for file in expired:
        archive.delete(file.path)
    records = sum(file.rows for file in expired)
    log.warning(
        "Retention erased %d archived records from before %s UTC.", records, f"{cutoff:%F %R}"
    )


def expired_before(archive: Archive) -> datetime | None:
    if "expired" not in archive.note_names(_RETENTION):
        return None
    return datetime.fromisoformat(archive.read_note(_RETENTION, "expired")["before"])


def _all_files(archive: Archive) -> list[ArchivedFile]:
    return [file for stream in STREAMS for file in archive.files(stream)]
