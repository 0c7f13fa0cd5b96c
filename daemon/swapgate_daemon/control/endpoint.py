"""The file in which a running collector tells its owner how to reach it.

A port and a token serve where a Unix socket would not: in a folder with a long path, on a
file system without sockets, and in a folder that is copied while the collector runs.
"""

from __future__ import annotations

from pathlib import Path

import msgspec

from swapgate_core.datadir import DataDir
from swapgate_core.files import write_atomic

SERVICE = "swapgate.control.v1.Control"
VERSION = 2


class Endpoint(msgspec.Struct):
    port: int
    token: str
    folder: int  # the data folder's inode, so that a copy does not lead to the original's collector
    version: int = VERSION


def announce(data: DataDir, port: int, token: str) -> None:
    endpoint = Endpoint(port, token, data.root.stat().st_ino)
    write_atomic(_path(data), msgspec.json.encode(endpoint), 0o600)


def withdraw(data: DataDir) -> None:
    _path(data).unlink(missing_ok=True)


def find_endpoint(data: DataDir) -> Endpoint | None:
    """The last one announced. A collector that was killed leaves its own behind."""
    try:
        endpoint = msgspec.json.decode(_path(data).read_bytes(), type=Endpoint)
    except FileNotFoundError:
        return None
    if endpoint.folder != data.root.stat().st_ino:
        return None
    return endpoint


def _path(data: DataDir) -> Path:
    return data.root / "control.json"
