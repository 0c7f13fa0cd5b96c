"""Running a command so that nothing it starts outlives it."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from swapgate_core.errors import TooLargeError

_POLL_S = 0.02
_WARDEN = "import os, signal; os.read(0, 1); os.killpg(0, signal.SIGKILL)"


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes


async def run_command(
    command: Sequence[str], stdin: bytes, *, cwd: Path | None, env: Mapping[str, str], most: int
) -> Finished:
    """Run `command` without a shell. Its process group ends on return, error or cancellation.

    The streams are files, since a pipe stays open for as long as any child holds it.
    """
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
        _process_group() as group,
    ):
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            command, stdin=given, stdout=out, stderr=err, cwd=cwd, env=env, process_group=group
        )
        try:
            while process.poll() is None and _size(out) + _size(err) <= most:
                await asyncio.sleep(_POLL_S)
        finally:
            _end_group(process.pid)  # a launcher may have made itself a group of its own
            process.kill()
            process.wait()
        if _size(out) + _size(err) > most:
            raise TooLargeError(f"it printed more than {most >> 20} MiB")
        return Finished(process.returncode, _content(out), _content(err))


@contextlib.contextmanager
def _process_group() -> Iterator[int]:
    """A group whose leader ends it when our pipe closes, as it does even if we are killed."""
    warden = [sys.executable, "-I", "-S", "-c", _WARDEN]
    with subprocess.Popen(warden, stdin=subprocess.PIPE, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            _end_group(leader.pid)


def _end_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _content(file: IO[bytes]) -> bytes:
    return os.pread(file.fileno(), _size(file), 0)
