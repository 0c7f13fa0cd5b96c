"""Reading a request's body within the size limit, which also holds after decompression."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Collection, Iterator

from starlette.requests import ClientDisconnect, Request

from swapgate_core.errors import InputError, TooLargeError
from swapgate_daemon.receive.admission import MAX_BODY_BYTES, Body, Charge

_TURN_SECONDS = 0.02  # short, since each part is charged as it arrives
_STEP_BYTES = 2**20
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class UnsupportedMediaError(InputError):
    http_status = 415


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def body_of(request: Request, media_types: Collection[str]) -> Body:
    """The types that a web page can send without asking first are never among those accepted."""
    if media_type(request) not in media_types:
        raise UnsupportedMediaError(f"Content-Type must be {' or '.join(media_types)}")
    if _encoding(request) not in ("identity", "gzip", "deflate"):
        raise UnsupportedMediaError("Content-Encoding must be gzip, deflate or absent")
    _check_size(int(request.headers.get("content-length", 0)))
    return Body(functools.partial(_read, request), _TURN_SECONDS)


async def _read(request: Request, charge: Charge) -> bytes:
    inflater = None if _encoding(request) == "identity" else _Inflater()
    parts, size = [], 0
    try:
        async for chunk in request.stream():
            for part in inflater.feed(chunk) if inflater else (chunk,):
                size += len(part)
                _check_size(size)
                charge(len(part))
                parts.append(part)
    except ClientDisconnect:
        raise InputError("The sender left before its body ended") from None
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


def _encoding(request: Request) -> str:
    return request.headers.get("content-encoding", "").strip().lower() or "identity"


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLargeError(
            f"The body is over the limit of {MAX_BODY_BYTES >> 20} MiB", "Send smaller batches."
        )
