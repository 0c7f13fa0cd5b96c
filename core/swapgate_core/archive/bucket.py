"""The archive's layout, over Arrow's file systems."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs

from swapgate_core.config.archive import ArchiveConfig
from swapgate_core.errors import StoreError
from swapgate_core.files import write_atomic
from swapgate_core.parquet import read_parquet, to_parquet

NOTE_VERSION = 1
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_FILE = re.compile(r"/date=[\d-]+/collector=[^/]+/\w+-\w+_(-?\d+)_(-?\d+)_(\d+)\.parquet$")


class ArchivedFile(NamedTuple):
    """Its name says what it holds, so that readers can pass it over without opening it."""

    path: str
    first_ts: datetime
    last_ts: datetime
    rows: int  # when it was shipped; erasure may have left fewer


@dataclass(frozen=True)
class Archive:
    settings: ArchiveConfig

    @property
    def root(self) -> str:
        return (self.settings.url or "").removeprefix("s3://").rstrip("/")

    @property
    def filesystem(self) -> fs.FileSystem:
        return _filesystem(self.settings)

    def locate(self, stream: str, collector: str, segment: str, table: pa.Table) -> ArchivedFile:
        """Where rows of one date from one segment go. Shipping them again overwrites them."""
        first, last = pc.min_max(table["ts"]).as_py().values()
        span = "_".join(str((time - _EPOCH) // _MICROSECOND) for time in (first, last))
        folder = f"{self.root}/{stream}/date={first:%Y-%m-%d}/collector={collector}"
        name = f"{segment.removesuffix('.parquet')}_{span}_{len(table)}.parquet"
        return ArchivedFile(f"{folder}/{name}", first, last, len(table))

    def files(self, stream: str, since: datetime = datetime.min) -> list[ArchivedFile]:
        dates = [f"{self.root}/{stream}"]
        if since > datetime.min:
            start = f"date={since:%Y-%m-%d}"
            dates = [entry.path for entry in self._list(dates[0]) if entry.base_name >= start]
        files = []
        for entry in (entry for folder in dates for entry in self._list(folder, recursive=True)):
            if found := _FILE.search(entry.path):
                first, last = (_EPOCH + int(found[n]) * _MICROSECOND for n in (1, 2))
                files.append(ArchivedFile(entry.path, first, last, int(found[3])))
        return sorted(file for file in files if file.last_ts >= since)

    def read(self, path: str) -> pa.Table | None:
        """None if the file has expired since it was listed, or never arrived."""
        with (
            self._reaching(),
            contextlib.suppress(FileNotFoundError),
            self.filesystem.open_input_file(path) as file,
        ):
            try:
                return read_parquet(file, path.removeprefix(self.root).split("/")[1])
            except pa.ArrowInvalid as error:
                raise StoreError(
                    f"The archived file {path} is damaged: {error}", "Restore or delete it."
                ) from error
        return None

    def write(self, path: str, table: pa.Table) -> None:
        self._put(path, bytes(to_parquet(table)))

    def delete(self, path: str) -> None:
        with self._reaching(), contextlib.suppress(FileNotFoundError):
            self.filesystem.delete_file(path)

    def delete_leftovers(self, stream: str, before: datetime) -> None:
        """A writer that was killed leaves its temporary file in a shared folder."""
        if isinstance(self.filesystem, fs.LocalFileSystem):
            for entry in self._list(f"{self.root}/{stream}", recursive=True):
                if entry.extension == "tmp" and entry.mtime <= before.replace(tzinfo=UTC):
                    self.delete(entry.path)

    def note_names(self, folder: str) -> list[str]:
        entries = self._list(f"{self.root}/{folder}")
        return sorted(e.base_name.removesuffix(".json") for e in entries if e.extension == "json")

    def read_note(self, folder: str, name: str) -> dict[str, Any]:
        path = f"{self.root}/{folder}/{name}.json"
        with self._reaching(), self.filesystem.open_input_stream(path) as stream:
            note: dict[str, Any] = json.loads(stream.read())
        if note["version"] > NOTE_VERSION:
            raise StoreError(f"{path} has the newer format {note['version']}", "Upgrade swapgate.")
        return note

    def write_note(self, folder: str, name: str, **note: Any) -> None:
        text = json.dumps({"version": NOTE_VERSION, **note}, indent=1)
        self._put(f"{self.root}/{folder}/{name}.json", text.encode())

    def delete_note(self, folder: str, name: str) -> None:
        self.delete(f"{self.root}/{folder}/{name}.json")

    def _list(self, folder: str, *, recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(folder, allow_not_found=True, recursive=recursive)
        with self._reaching():
            return list(self.filesystem.get_file_info(selector))

    def _put(self, path: str, data: bytes) -> None:
        """Readers see all of the file or none. Returns once the archive has confirmed it."""
        with self._reaching():
            if isinstance(self.filesystem, fs.LocalFileSystem):
                write_atomic(Path(path), data)
            else:
                with self.filesystem.open_output_stream(path, compression=None) as stream:
                    stream.write(data)
            if self.filesystem.get_file_info(path).size != len(data):
                raise OSError(f"{path} did not arrive whole")

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot use the archive {self.settings.url}: {error}",
                "Check that it is up, and the settings in [archive].",
            ) from error


@functools.cache
def _filesystem(settings: ArchiveConfig) -> fs.FileSystem:
    if not (settings.url or "").startswith("s3://"):
        return fs.LocalFileSystem()
    if settings.access_key:  # there is then nothing to ask a cloud's metadata service for
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    return fs.S3FileSystem(
        access_key=settings.access_key,
        secret_key=settings.secret_key.get_secret_value() if settings.secret_key else None,
        endpoint_override=settings.endpoint,
        region=settings.region or ("us-east-1" if settings.endpoint else None),
        connect_timeout=5,
        request_timeout=30,
        allow_delayed_open=True,  # one PUT for a small file
    )
