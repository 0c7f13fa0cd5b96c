"""HTTP to one model's host. Redirects are never followed, so its key can go nowhere else."""

from __future__ import annotations

import base64
import functools
import ipaddress
import ssl
import urllib.request
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

import httpx2

from swapgate_core.errors import UsageError
from swapgate_evaluator.replay.apis import Api
from swapgate_evaluator.replay.models import Model

MAX_REPLY_BYTES = 32 * 2**20
_CONNECT = {"timeout": {"connect": 5.0}}


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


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
        self._routes: dict[Api, tuple[httpx2.URL, httpx2.Headers]] = {}
        self._idle = [self._new_pool()]

    async def post(self, api: Api, body: bytes) -> Response:
        if api not in self._routes:
            self._routes[api] = self._route(api)
        url, headers = self._routes[api]
        request = httpx2.Request("POST", url, headers=headers, content=body, extensions=_CONNECT)
        pool = self._idle.pop() if self._idle else self._new_pool()
        try:
            response = await pool.handle_async_request(request)
            try:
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

    def _route(self, api: Api) -> tuple[httpx2.URL, httpx2.Headers]:
        model = self._model
        headers = {"content-type": "application/json", "user-agent": "swapgate"}
        if model.login:
            headers["authorization"] = f"Basic {basic_token(model.login)}"
        if model.key and model.key_header:
            headers |= api.headers(None) | {model.key_header: model.key}
        else:
            headers |= api.headers(model.key)
        query = f"?{model.query}" if model.query else ""
        return httpx2.URL(model.base_url + api.path + query), httpx2.Headers(headers)

    def _new_pool(self) -> httpx2.AsyncHTTPTransport:
        tls = _tls(self._base.scheme == "https")
        try:
            return httpx2.AsyncHTTPTransport(tls, proxy=self._proxy)
        except (ValueError, ImportError, httpx2.InvalidURL):  # which would quote its password
            raise UsageError(
                f"The proxy for {self._base.host} cannot be used",
                "Set HTTPS_PROXY to an http:// or https:// URL, or list the host in NO_PROXY.",
            ) from None


def basic_token(login: str) -> str:
    return base64.b64encode(unquote(login if ":" in login else f"{login}:").encode()).decode()


def _cause(error: Exception) -> str:
    return str(error) or type(error).__name__


async def _read(response: httpx2.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise BrokenError(f"The reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    return bytes(body)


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
