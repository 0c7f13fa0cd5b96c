"""Serving an ASGI application, and keeping other people and their web pages out of it."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import hmac
import ipaddress
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import uvicorn
import uvloop
from anyio.from_thread import start_blocking_portal
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from swapgate_core.errors import ForbiddenError, UnauthenticatedError, UsageError

Value = TypeVar("Value")

GRACE_SECONDS = 5
"""How long a server that is stopping waits for the requests in flight."""


class Tls(NamedTuple):
    cert: Path
    key: Path


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise UsageError(f"{address!r} is not HOST:PORT", "An example is 127.0.0.1:4318.")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    """No name is resolved, since it could point elsewhere a moment later."""
    address = _ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


@functools.lru_cache(64)
def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def check_bearer(authorization: str | None, token: str) -> None:
    """Compare an Authorization header with `token` in constant time."""
    scheme, _, given = (authorization or "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode(), token.strip().encode())
    if not (matches and scheme.lower() == "bearer"):
        raise UnauthenticatedError(
            "The bearer token is missing or wrong", "Send `Authorization: Bearer TOKEN`."
        )


def check_origin(headers: Mapping[str, str]) -> None:
    """Refuse what a browser sends for another site's page, short of following a link."""
    origin = headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    embedded = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-dest") != "document"
    )
    if foreign or embedded:
        raise ForbiddenError("Requests from other web pages are refused")


def check_host(headers: Mapping[str, str]) -> None:
    """Refuse DNS rebinding, in which a site points its own name at this machine."""
    host = headers.get("host", "localhost")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if name.lower() != "localhost" and not _ip_address(name):
        raise ForbiddenError("This host name is refused", "Use localhost or an IP address.")


def local_only(app: ASGIApp) -> ASGIApp:
    """Guard a loopback application against every web page but its own."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            check_host(headers)
            check_origin(headers)
        except ForbiddenError as error:
            await PlainTextResponse(str(error), error.http_status)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


@contextlib.asynccontextmanager
async def http_server(app: ASGIApp, address: str, tls: Tls | None = None) -> AsyncIterator[int]:
    """Serve until the block ends, then finish the requests in flight. Yields the port."""
    settings = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=120,  # above senders' own idle limits, so that they close first
        timeout_graceful_shutdown=GRACE_SECONDS,
        ssl_certfile=tls.cert if tls else None,
        ssl_keyfile=tls.key if tls else None,
    )
    settings.load()
    server = uvicorn.Server(settings)
    with _listen(address) as listener:
        port = listener.getsockname()[1]
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield port
        finally:
            server.should_exit = True
            await serving


def _listen(address: str) -> socket.socket:
    host, port = split_address(address)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {address}: {error.strerror}", "Choose another address."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def in_background(service: contextlib.AbstractAsyncContextManager[Value]) -> Iterator[Value]:
    """Hold `service` open on an event loop in a thread of its own."""
    loop = start_blocking_portal(backend_options={"loop_factory": uvloop.new_event_loop})
    with loop as portal, portal.wrap_async_context_manager(service) as value:
        yield value


def serve_http(app: ASGIApp, address: str) -> contextlib.AbstractContextManager[int]:
    """`http_server` for code that has no event loop."""
    return in_background(http_server(app, address))
