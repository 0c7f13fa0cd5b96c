"""Attachments: text files, which are decoded and redacted, and media, which cannot be read."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Callable, Iterable, Sequence

from swapgate_core.chat import Message

TEXT_FILE = (
    r"data:(?:text/[\w.+-]+|application/(?:[\w.-]+\+)?"
    r"(?:json|jsonl|x-ndjson|xml|csv|sql|toml|yaml|x-yaml|javascript|x-sh)|message/rfc822)"
    r"(?:; ?[\w-]+=[\w.-]+)*;base64,"
)
"""How the data URL of a text file starts."""

_TEXT_FILE = re.compile(rf"({TEXT_FILE})((?:[A-Za-z0-9+/]++|\\++/)++=*)".encode())
_DATA_URL = re.compile(r"data:(\w+)/[\w.+-]+(?:; ?[\w-]+=[\w.-]+)*;base64,[\w+/]{64}[\w+/]*=*")
_PART_KINDS = {"image_url": "image", "input_audio": "audio", "file": "file"}


def text_files(data: bytes) -> list[bytes]:
    """The content of each inline text file."""
    return [content for url in _TEXT_FILE.finditer(data) if (content := _decoded(url[2]))]


def with_text_files(data: bytes, contents: Sequence[bytes]) -> bytes:
    """Put new contents in the place of those that `text_files` returned."""
    waiting = iter(contents)

    def encode(url: re.Match[bytes]) -> bytes:
        old = _decoded(url[2])
        new = old and next(waiting)
        return url[1] + base64.b64encode(new) if new and new != old else url[0]

    return _TEXT_FILE.sub(encode, data) if contents else data


def edit_text_files(data: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    return with_text_files(data, [edit(content) for content in text_files(data)])


def media_kinds(messages: Iterable[Message]) -> list[str]:
    """`image`, `audio`, `video` or `file` for each attachment that redaction cannot read."""
    kinds = []
    for content in (message.get("content") for message in messages):
        for part in content if isinstance(content, list) else [{"text": content}]:
            if not isinstance(part, dict):
                continue
            if kind := _PART_KINDS.get(str(part.get("type"))):
                kinds += [] if text_files(str(part).encode(errors="replace")) else [kind]
            else:  # a tool's result often holds a screenshot as text
                urls = _DATA_URL.finditer(str(part.get("text")))
                kinds += (_kind(url[1]) for url in urls if not text_files(url[0].encode()))
    return kinds


def _kind(mime_type: str) -> str:
    return mime_type if mime_type in ("image", "audio", "video") else "file"


def _decoded(encoded: bytes) -> bytes | None:
    """None for what the rules cannot read, such as UTF-16 or a binary file with the wrong type."""
    try:
        content = base64.b64decode(encoded + b"==")
    except binascii.Error:
        return None
    return None if b"\0" in content else content
