"""Reading text and writing files so that a crash leaves the old content or the new."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from swapgate_core.errors import UsageError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text", "Save it as UTF-8.") from error


def fsync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextlib.contextmanager
def _staged(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    """Yield a flushed temporary file beside `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with os.fdopen(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        fsync(staged)
        yield staged
    finally:
        staged.unlink(missing_ok=True)
    fsync(path.parent)


def write_atomic(path: Path, data: bytes | str, mode: int = 0o666) -> None:
    data = data.encode() if isinstance(data, str) else data
    if path.exists() and not path.is_file():  # a pipe or /dev/stdout cannot be renamed over
        path.write_bytes(data)
        return
    path = path.resolve()
    with _staged(path, data, mode) as staged:
        staged.replace(path)


def ensure_secret(path: Path, make: Callable[[], bytes]) -> bytes:
    """Read a key file, first creating it with mode 0600. Racing processes get the same key."""
    if not path.exists():
        with _staged(path, make(), 0o600) as staged, contextlib.suppress(FileExistsError):
            os.link(staged, path)
    return path.read_bytes()


def random_key() -> bytes:
    """256 random bits as a line of hex, the form of every symmetric key file."""
    return os.urandom(32).hex().encode() + b"\n"


@contextlib.contextmanager
def exclusive(path: Path, *, wait: float = 0) -> Iterator[None]:
    """Hold a lock that ends with the process, waiting up to so many seconds for it.

    Raises BlockingIOError if it stays taken.
    """
    deadline = time.monotonic() + wait
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.02)
        yield
