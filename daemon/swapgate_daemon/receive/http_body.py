"""Reading a request's body within the size limit, which also holds after decompression."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Collection, Iterator, Mapping

from starlette.types import Receive

from swapgate_core.errors import InputError, TooLargeError
from swapgate_daemon.receive.admission import MAX_BODY_BYTES, Body, Charge

Headers = Mapping[str, str]

_TURN_SECONDS = 0.02  # short, since each part is charged as it arrives
_STEP_BYTES = 2**20
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class UnsupportedMediaError(InputError):
    http_status = 415


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def body_of(headers: Headers, receive: Receive, media_types: Collection[str]) -> Body:
    """The types that a web page can send without asking first are never among those accepted."""
    if media_type(headers) not in media_types:
        raise UnsupportedMediaError(f"Content-Type must be {' or '.join(media_types)}")
    encoding = headers.get("content-encoding", "").strip().lower() or "identity"
    if encoding not in ("identity", "gzip", "deflate"):
        raise UnsupportedMediaError("Content-Encoding must be gzip, deflate or absent")
    _check_size(int(headers.get("content-length", 0)))
    return Body(functools.partial(_read, receive, encoding), _TURN_SECONDS)


async def _read(receive: Receive, encoding: str, charge: Charge) -> bytes:
    inflater = None if encoding == "identity" else _Inflater()
    parts, size, has_more = [], 0, True
    try:
        while has_more:
            if (message := await receive())["type"] == "http.disconnect":
                raise InputError("The sender left before its body ended")
            chunk, has_more = message.get("body", b""), message.get("more_body", False)
            for part in inflater.feed(chunk) if inflater else (chunk,):
                size += len(part)
                _check_size(size)
                charge(len(part))
                parts.append(part)
    except zlib.error as error:
        raise InputError(f"The body is not valid gzip: {error}") from None
    if inflater and inflater.unfinished:
        raise InputError("The gzip body is cut short")
    return b"".join(parts)


class _Inflater:
    def __init__(self) -> None:
        self.unfinished = False
        self._member = zlib.decompressobj(_GZIP_OR_ZLIB)

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            yield self._member.decompress(data, _STEP_BYTES)
            data, self.unfinished = self._member.unconsumed_tail, not self._member.eof
            if self._member.eof:  # another may follow (RFC 1952, 2.2)
                data, self._member = self._member.unused_data, zlib.decompressobj(_GZIP_OR_ZLIB)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLargeError(
            f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB", "Send smaller batches."
        )
