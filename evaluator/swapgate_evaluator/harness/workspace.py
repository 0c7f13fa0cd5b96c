"""The Read and Write tools, confined to one task's folder."""

from __future__ import annotations

import contextlib
import json
import os
import re
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from swapgate_core.chat import Tool, ToolCall

MAX_FILE_BYTES = 2**20
MAX_DEPTH = 16


def _tool(name: str, description: str, **arguments: str) -> Tool:
    properties = {key: {"type": "string", "description": text} for key, text in arguments.items()}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


_PATH = "A path relative to your folder."
TOOLS = [
    _tool("Read", "Read a text file from your folder.", path=_PATH),
    _tool(
        "Write", "Create or replace a text file in your folder.", path=_PATH, content="Its text."
    ),
]


class _RefusedError(Exception):
    """Told to the model, which may try again."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, call: ToolCall) -> str:
        """A tool's result. It never names the folder, so a resumed task sends the same text."""
        name = call["function"]["name"]
        try:
            arguments = _arguments(call)
            if name == "Read":
                return self._read(_text(arguments, "path"))
            if name == "Write":
                return self._write(_text(arguments, "path"), _text(arguments, "content"))
            raise _RefusedError(f"there is no tool named {name}; use Read or Write")
        except (_RefusedError, ValueError) as error:
            return f"Error: {error}"
        except OSError as error:
            return f"Error: {error.strerror}"

    def _read(self, path: str) -> str:
        with self._open(path, write=False) as file:
            data = file.read(MAX_FILE_BYTES + 1)
        return _within_limit(data).decode(errors="replace")

    def _write(self, path: str, content: str) -> str:
        data = _within_limit(content.encode())
        with self._open(path, write=True) as file:
            file.truncate()
            file.write(data)
        return f"Wrote {len(data)} bytes to {path}"

    @contextlib.contextmanager
    def _open(self, path: str, *, write: bool) -> Iterator[IO[bytes]]:
        """Walk down by descriptor and follow no link, so no check can go stale before its use."""
        *folders, name = _steps(path)
        with contextlib.ExitStack() as opened:

            def step(name: str | Path, flags: int, parent: int | None) -> int:
                handle = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=parent)
                opened.callback(os.close, handle)
                return handle

            parent = step(self.folder, os.O_DIRECTORY, None)
            for folder in folders:
                if write:
                    with contextlib.suppress(FileExistsError):
                        os.mkdir(folder, 0o700, dir_fd=parent)
                parent = step(folder, os.O_DIRECTORY, parent)
            handle = step(name, os.O_WRONLY | os.O_CREAT if write else os.O_RDONLY, parent)
            status = os.fstat(handle)
            if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                raise _RefusedError(f"{path} is not an ordinary file")
            with os.fdopen(handle, "wb" if write else "rb", closefd=False) as file:
                yield file


@contextlib.contextmanager
def fresh_workspace(root: Path, name: str) -> Iterator[Workspace]:
    """A new folder under `root`. It stays afterwards if the agent left something in it."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    prefix = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII)[-80:] + "-"
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=root))
    try:
        yield Workspace(folder)
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _steps(path: str) -> tuple[str, ...]:
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or ".." in parsed.parts or not parsed.parts:
        raise _RefusedError("the path must name a file inside your folder, without .. or a root")
    if len(parsed.parts) > MAX_DEPTH:
        raise _RefusedError(f"the path is more than {MAX_DEPTH} levels deep")
    return parsed.parts


def _within_limit(data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise _RefusedError(f"a file may hold at most {MAX_FILE_BYTES} bytes")
    return data


def _arguments(call: ToolCall) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call["function"]["arguments"]), dict):
            return arguments
    raise _RefusedError("the arguments are not a JSON object")


def _text(arguments: dict[str, Any], name: str) -> str:
    if not isinstance(value := arguments.get(name), str):
        raise _RefusedError(f"the argument {name} must be text")
    return value
