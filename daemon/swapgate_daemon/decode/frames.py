"""Reading the frames of a log into a batch."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable

from swapgate_core.chat.items import TooManyItemsError, item_limit, worth_counting
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.documents import read_record
from swapgate_daemon.decode.framing import MAX_RECORD_BYTES, Frame, Kind

LOG_LINE = "an ordinary log line"

UNREADABLE_FILE = (OSError, EOFError, zlib.error, InputError)
"""What reading a log can raise: gzip reports damage in three ways."""

# Formats whose records stand among other output, or after a logger's prefix. LiteLLM's debug lines
# show a request or a response, not both.
_SIGNS_IN_A_LOG = {"litellm": (b'"messages":', b'"response":'), "bedrock": (b'"modelId":',)}
_REASONS = {
    Kind.TEXT: "not a JSON object",
    Kind.RAGGED: "the row has more cells than the header",
    Kind.OVERSIZE: f"larger than the limit of {MAX_RECORD_BYTES >> 20} MiB a record",
}


class Gzip(gzip.GzipFile):
    """Hands over everything before a damaged ending, and only then raises."""

    _damage: Exception | None = None

    def read(self, size: int | None = -1) -> bytes:
        if self._damage:
            raise self._damage
        data, wanted = bytearray(), size or 0
        try:
            while len(data) != wanted and (chunk := self.read1(wanted - len(data))):
                data += chunk
        except UNREADABLE_FILE as error:
            if not data:
                raise
            self._damage = error
        return bytes(data)


def is_gzip(magic: bytes) -> bool:
    """From a file's first two bytes."""
    if magic in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InputError("The file is UTF-16", "Save it as UTF-8.")
    return magic == b"\x1f\x8b"


def open_log(file: io.BufferedReader) -> io.BufferedIOBase:
    """The file itself, or its content if it is gzip."""
    return Gzip(fileobj=file) if is_gzip(file.peek(2)[:2]) else file


def read_frames(frames: Iterable[Frame], name: str, batch: Batch) -> None:
    name = name.encode(errors="replace").decode()
    for frame in frames:
        kind, data, line, mark = frame
        if kind is Kind.TEXT and batch.source in _SIGNS_IN_A_LOG:
            if not (data := _record_in(data, _SIGNS_IN_A_LOG[batch.source])):
                batch.skipped[LOG_LINE] += 1
                continue
            kind = Kind.RECORD
        origin = Origin(f"{name}:{line}", mark)
        if kind is Kind.RECORD and worth_counting(data):
            _read_large(data, origin, batch)
        elif kind is Kind.RECORD:
            read_record(data, origin, batch)
        else:
            batch.reject(origin, _REASONS[kind], data.decode(errors="replace"))


def _read_large(record: bytes, origin: Origin, batch: Batch) -> None:
    """One with too many items is listed without its content, as one with too many bytes is."""
    own = Batch(batch.source)
    try:
        with item_limit(record, is_json=True):
            read_record(record, origin, own)
    except TooManyItemsError as error:
        batch.reject(origin, error.problem, "")
    else:
        batch.extend(own)


def _record_in(line: bytes, signs: Iterable[bytes]) -> bytes:
    has_one = line.endswith(b"}") and all(sign in line for sign in signs)
    return line[line.find(b"{") :] if has_one else b""
