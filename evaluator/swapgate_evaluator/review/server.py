"""Serving a review's page and its actions to one person's browser."""

from __future__ import annotations

import contextlib
import json
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from importlib import resources
from pathlib import PurePath
from typing import Any, Protocol

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from swapgate_core.errors import (
    InputError,
    NotFoundError,
    SwapgateError,
    TooLargeError,
    UnauthenticatedError,
    describe_invalid,
)
from swapgate_core.web import check_bearer, local_only, serve_http

MAX_BODY = 2**20

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Desk(Protocol):
    """What a page works on. Its actions run one at a time, and none runs once it is finished."""

    page: str
    finished: threading.Event

    def actions(self) -> list[Callable[..., object]]: ...


@contextlib.contextmanager
def serving(desk: Desk, port: int, announce: Callable[[str], None]) -> Iterator[str]:
    """Yield a link that opens once. If it is opened again, `announce` is given a new one."""
    site = _Site(desk, announce)
    routes = [
        Route("/api/{action}", site.act, methods=["POST"]),
        Route("/", site.file),
        Route("/{name}", site.file),
    ]
    with serve_http(local_only(Starlette(routes=routes)), f"127.0.0.1:{port}") as site.port:
        yield site.link()


class _Site:
    """The link's token is traded for a key, as links linger in histories and process lists.

    The page keeps the key in its own storage: a cookie would be sent to every loopback port.
    """

    def __init__(self, desk: Desk, announce: Callable[[str], None]) -> None:
        self.port = 0
        self._desk, self._announce = desk, announce
        self._token, self._key = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._spent: set[str | None] = set()
        self._turn = threading.Lock()
        self._actions = {action.__name__: validate_call(action) for action in desk.actions()}
        folder = resources.files(__package__) / "static"
        self._files = {file.name: file.read_bytes() for file in folder.iterdir()}

    def link(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self._token}"

    async def file(self, request: Request) -> Response:
        """These are the same for every review, and hold nothing of it."""
        name = request.path_params.get("name", self._desk.page)
        if name not in self._files:
            return _json({"error": "There is no such page."}, 404)
        return Response(self._files[name], 200, _HEADERS, _TYPES.get(PurePath(name).suffix))

    async def act(self, request: Request) -> Response:
        name, credential = request.path_params["action"], request.headers.get("authorization")
        try:
            if name == "enter":
                return _json({"key": self._enter(credential)})
            check_bearer(credential, self._key)
            return _json(await run_in_threadpool(self._run, name, await _arguments(request)))
        except ValidationError as error:
            return _json({"error": describe_invalid(error)}, 400)
        except SwapgateError as error:
            return _json({"error": str(error)}, error.http_status)
        except OSError as error:
            return _json({"error": str(error)}, 503)

    def _enter(self, credential: str | None) -> str:
        if credential in self._spent:
            self._announce(self.link())
            raise UnauthenticatedError("This link has been used", "A new one is in the terminal.")
        check_bearer(credential, self._token)
        self._spent.add(credential)
        self._token = secrets.token_urlsafe()
        return self._key

    def _run(self, name: str, arguments: Mapping[str, Any]) -> object:
        with self._turn:
            if self._desk.finished.is_set():
                raise NotFoundError("This review has ended.")
            if name not in self._actions:
                raise NotFoundError("There is no such action.")
            return self._actions[name](**arguments)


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
