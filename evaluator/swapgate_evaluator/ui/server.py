"""Serving the application to one person's browser."""

from __future__ import annotations

import contextlib
import json
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from swapgate_core.errors import (
    InputError,
    SwapgateError,
    TooLargeError,
    UnauthenticatedError,
    describe_invalid,
)
from swapgate_core.web import check_bearer, local_only, serve_http
from swapgate_evaluator.report.templating import PAGE

MAX_BODY = 2**20

Handler = Callable[[str, dict[str, Any]], object]
"""Runs the action of this name with these arguments, and returns JSON."""

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types server",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


@contextlib.contextmanager
def serving(handle: Handler, port: int, announce: Callable[[str], None]) -> Iterator[str]:
    """Yield a link that opens once. If it is opened again, `announce` is given a new one."""
    site = _Site(handle, announce)
    routes = [
        Route("/api/{action}", site.act, methods=["POST"]),
        Route("/static/{name}", site.file),
        Route("/{screen:path}", site.file),
    ]
    with serve_http(local_only(Starlette(routes=routes)), f"127.0.0.1:{port}") as site.port:
        yield site.link()


class _Site:
    """The link's token is traded for a key, as links linger in histories and process lists.

    The page keeps the key in its own storage: a cookie would be sent to every loopback port.
    """

    def __init__(self, handle: Handler, announce: Callable[[str], None]) -> None:
        self.port = 0
        self._handle, self._announce = handle, announce
        self._token, self._key = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._spent: set[str | None] = set()
        self._files = {file.name: file for file in (*_STATIC.iterdir(), *PAGE.glob("*.css"))}

    def link(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self._token}"

    async def file(self, request: Request) -> Response:
        """These need no key: they hold none of the user's data."""
        if not (file := self._files.get(request.path_params.get("name", "index.html"))):
            return _json({"error": "There is no such file."}, 404)
        return Response(file.read_bytes(), 200, _HEADERS, _TYPES.get(file.suffix))

    async def act(self, request: Request) -> Response:
        name, credential = request.path_params["action"], request.headers.get("authorization")
        try:
            if name == "enter":
                return _json({"key": self._enter(credential)})
            check_bearer(credential, self._key)
            return _json(await run_in_threadpool(self._handle, name, await _arguments(request)))
        except ValidationError as error:
            return _json({"error": f"That is not valid: {describe_invalid(error)}."}, 400)
        except SwapgateError as error:
            return _json({"error": str(error)}, error.http_status)
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            return _json({"error": problem}, 503)

    def _enter(self, credential: str | None) -> str:
        if credential in self._spent:
            self._announce(self.link())
            raise UnauthenticatedError("This link has been used", "A new one is in the terminal.")
        check_bearer(credential, self._token)
        self._spent.add(credential)
        self._token = secrets.token_urlsafe()
        return self._key


async def _arguments(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise TooLargeError(f"A request may hold at most {MAX_BODY >> 20} MiB.")
    with contextlib.suppress(ValueError, RecursionError):
        arguments = json.loads(body)
        # Half of a surrogate pair, or NaN, could not be written to a suite.
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
        if isinstance(arguments, dict):
            return arguments
    raise InputError("The request is not a JSON object of valid text and numbers.")


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, _HEADERS, "application/json")
