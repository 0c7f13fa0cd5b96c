"""HTTP to one model's host. Redirects are never followed, so its key can go nowhere else."""

from __future__ import annotations

import contextlib
import functools
import ipaddress
import ssl
import urllib.request
from collections.abc import Callable, Mapping
from typing import NamedTuple

import httpx2

from swapgate_core.errors import UsageError
from swapgate_evaluator.replay.apis import Api
from swapgate_evaluator.replay.apis.base import Json
from swapgate_evaluator.replay.clouds import CLOUDS
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.stream import events_in, is_stream

MAX_REPLY_BYTES = 32 * 2**20
_MAX_STREAM_BYTES = 4 * MAX_REPLY_BYTES  # each token comes in an envelope of about 300 bytes
_CONNECT = {"timeout": {"connect": 5.0}}


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes | None  # None if it was a stream


class UnreachableError(Exception):
    """Nothing was sent, so nothing is owed."""


class BrokenError(Exception):
    """The request may have been served, but its reply did not arrive."""


class Transport:
    """Each call in flight has a connection pool of its own: a shared one is rescanned per call."""

    def __init__(self, model: Model) -> None:
        self._model = model
        try:
            self._base = httpx2.URL(model.base_url)
        except httpx2.InvalidURL as error:
            raise UsageError(f"The URL of {model.label} is not valid: {error}") from error
        self._proxy = _proxy_for(self._base)
        self._routes: dict[tuple[Api, bool], tuple[httpx2.URL, httpx2.Headers]] = {}
        self._idle = [self._new_pool()]
        self.cloud = CLOUDS[model.cloud](model.region) if model.cloud else None

    async def post(
        self, api: Api, body: bytes, *, stream: bool, on_event: Callable[[Json], bool]
    ) -> Response:
        """If the reply is a stream, its events go to `on_event` until that returns False."""
        if (route := self._routes.get((api, stream))) is None:
            route = self._routes[api, stream] = self._route(api, stream=stream)
        url, headers = route
        if self.cloud:
            headers = httpx2.Headers(await self.cloud.headers(str(url), dict(headers), body))
        request = httpx2.Request("POST", url, headers=headers, content=body, extensions=_CONNECT)
        pool = self._idle.pop() if self._idle else self._new_pool()
        try:
            response = await pool.handle_async_request(request)
            try:
                if response.status_code < 300 and is_stream(response):
                    response.request = request
                    await _read_stream(response, on_event)
                    return Response(response.status_code, response.headers, None)
                return Response(response.status_code, response.headers, await _read(response))
            finally:
                await response.aclose()
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            through = " through the proxy" if self._proxy else ""
            raise UnreachableError(f"no connection{through}: {_cause(error)}") from None
        except (httpx2.RequestError, OSError) as error:
            raise BrokenError(f"The connection broke: {_cause(error)}") from None
        finally:
            self._idle.append(pool)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def without_secrets(self, text: str) -> str:
        """Tokens that were fetched during the run are not known to the redaction of errors."""
        for secret in self.cloud.secrets if self.cloud else ():
            text = text.replace(secret, "[key]")
        return text

    def _route(self, api: Api, *, stream: bool) -> tuple[httpx2.URL, httpx2.Headers]:
        model = self._model
        headers = {"content-type": "application/json", "user-agent": "swapgate"}
        if model.login:
            headers["authorization"] = f"Basic {model.basic_token}"
        if model.key and model.key_header:
            headers |= api.headers(None) | {model.key_header.lower(): model.key}
        else:
            headers |= api.headers(model.key)
        url = model.base_url + api.path(model.name, stream=stream)
        if model.query:
            url += ("&" if "?" in url else "?") + model.query
        return httpx2.URL(url), httpx2.Headers(headers | model.headers)

    def _new_pool(self) -> httpx2.AsyncHTTPTransport:
        tls = _tls(self._base.scheme == "https")
        try:
            return httpx2.AsyncHTTPTransport(tls, proxy=self._proxy)
        except (ValueError, ImportError, httpx2.InvalidURL):  # which would quote its password
            raise UsageError(
                f"The proxy for {self._base.host} cannot be used",
                "Set HTTPS_PROXY to an http:// or https:// URL, or list the host in NO_PROXY.",
            ) from None


def _cause(error: Exception) -> str:
    return str(error) or type(error).__name__


async def _read(response: httpx2.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise BrokenError(f"The reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    return bytes(body)


async def _read_stream(response: httpx2.Response, on_event: Callable[[Json], bool]) -> None:
    async with contextlib.aclosing(events_in(response, MAX_REPLY_BYTES)) as events:
        async for event in events:
            if not on_event(event):
                return
            if response.num_bytes_downloaded > _MAX_STREAM_BYTES:
                raise BrokenError(f"The stream is longer than {_MAX_STREAM_BYTES // 2**20} MiB")


@functools.cache
def _tls(needed: bool) -> ssl.SSLContext:
    """Loading the trusted roots is slow, so plain HTTP gets a context that trusts nobody."""
    return httpx2.create_ssl_context() if needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _proxy_for(url: httpx2.URL) -> str | None:
    if _is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
