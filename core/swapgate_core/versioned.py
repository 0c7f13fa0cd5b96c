"""Small JSON files of state that carry their format's version."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import msgspec

from swapgate_core.errors import StoreError
from swapgate_core.files import read_text, write_atomic


class Versioned(msgspec.Struct):
    version: int


Content = TypeVar("Content", bound=Versioned)


def read_versioned(path: Path, kind: type[Content], newest: int, remedy: str) -> Content | None:
    """None if there is no such file. `remedy` says what to do about a damaged one."""
    if not path.exists():
        return None
    text = read_text(path)
    try:
        if (version := msgspec.json.decode(text, type=Versioned).version) > newest:
            raise StoreError(f"{path} has format version {version}", "Upgrade swapgate.")
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise StoreError(f"{path} is damaged: {error}", remedy) from error


def write_versioned(path: Path, content: Versioned) -> None:
    write_atomic(path, msgspec.json.encode(content), 0o660)
