"""HTTP to one model's host. Redirects are never followed, so its key can go nowhere else.

The client is aiohttp, which takes a quarter of httpx2's CPU time for each call.
"""

from __future__ import annotations

import functools
import io
import ipaddress
import ssl
import urllib.request
from collections.abc import Callable
from urllib.parse import quote

import aiohttp
from yarl import URL

from swapgate_core.errors import UsageError
from swapgate_evaluator.replay.apis import Api
from swapgate_evaluator.replay.apis.base import Json
from swapgate_evaluator.replay.clouds import CLOUDS
from swapgate_evaluator.replay.failures import BrokenError, Response, UnreachableError
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.stream import EVENT_READERS

_MAX_REPLY_BYTES = 32 * 2**20
_MAX_STREAM_BYTES = 64 * 2**20  # each token comes in an envelope of about 300 bytes
_LARGE_BODY_BYTES = 2**20  # aiohttp wants a file for more
_CONNECT_S = 5.0
_KEEP_ALIVE_S = 4.0  # many servers close an idle connection after five


class Transport:
    def __init__(self, model: Model) -> None:
        self._model = model
        try:
            self._base = URL(model.base_url)
        except ValueError as error:
            raise UsageError(f"The URL of {model.label} is not valid: {error}") from error
        self._proxy = _proxy_for(self._base)
        self._routes: dict[tuple[Api, bool], tuple[URL, dict[str, str]]] = {}
        self.cloud = CLOUDS[model.cloud](model.region) if model.cloud else None
        tls = _tls() if self._base.scheme == "https" else True
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_S),
            proxy=self._proxy,
            max_field_size=2**16,
        )

    async def post(
        self, api: Api, body: bytes, *, stream: bool, on_event: Callable[[Json], bool]
    ) -> Response:
        """If the reply is a stream, its events go to `on_event` until that returns False."""
        if (route := self._routes.get((api, stream))) is None:
            route = self._routes[api, stream] = self._route(api, stream=stream)
        url, headers = route
        if self.cloud:
            headers = await self.cloud.headers(str(url), headers, body)
        data = io.BytesIO(body) if len(body) > _LARGE_BODY_BYTES else body
        through = " through the proxy" if self._proxy else ""
        try:
            async with self._client.post(
                url, data=data, headers=headers, allow_redirects=False
            ) as response:
                return Response(response.status, response.headers, await _read(response, on_event))
        except aiohttp.ClientHttpProxyError as error:  # its text would quote the proxy's password
            raise UnreachableError(f"no connection{through}: HTTP {error.status}") from None
        except aiohttp.ClientConnectorError as error:
            raise UnreachableError(f"no connection{through}: {_cause(error.os_error)}") from None
        except aiohttp.ConnectionTimeoutError:
            raise UnreachableError(f"no connection{through} in {_CONNECT_S:g} s") from None
        except aiohttp.ClientResponseError:  # and its text would quote the query
            raise BrokenError("The reply is not HTTP") from None
        except (aiohttp.ClientError, OSError) as error:
            raise BrokenError(f"The connection broke: {type(error).__name__}") from None

    async def close(self) -> None:
        await self._client.close()

    def without_secrets(self, text: str) -> str:
        """Tokens that were fetched during the run are not known to the redaction of errors."""
        for secret in self.cloud.secrets if self.cloud else ():
            text = text.replace(secret, "[key]")
        return text

    def _route(self, api: Api, *, stream: bool) -> tuple[URL, dict[str, str]]:
        model = self._model
        headers = {"content-type": "application/json", "user-agent": "swapgate"}
        if model.login:
            headers["authorization"] = f"Basic {model.basic_token}"
        if model.key and model.key_header:
            headers |= api.headers(None) | {model.key_header.lower(): model.key}
        else:
            headers |= api.headers(model.key)
        url = str(self._base).rstrip("/") + api.path(model.name, stream=stream)
        if model.query:
            url += ("&" if "?" in url else "?") + quote(model.query, safe="%&=+/:,;@")
        return URL(url, encoded=True), headers | model.headers


def _cause(error: Exception) -> str:
    return str(error) or type(error).__name__


async def _read(response: aiohttp.ClientResponse, on_event: Callable[[Json], bool]) -> bytes | None:
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    reader = EVENT_READERS[kind]() if response.status < 300 and kind in EVENT_READERS else None
    most = _MAX_STREAM_BYTES if reader else _MAX_REPLY_BYTES
    chunks, size = [], 0
    while chunk := await response.content.readany():
        if (size := size + len(chunk)) > most:
            raise BrokenError(f"The reply is larger than {most // 2**20} MiB")
        if reader is None:
            chunks.append(chunk)
        elif not all(map(on_event, reader.feed(chunk))):
            response.close()  # which tells the server to stop generating
            return None
    if reader is None:
        return b"".join(chunks)
    for event in reader.feed(b"\n"):  # a last line may lack its end
        on_event(event)
    return None


@functools.cache
def _tls() -> ssl.SSLContext:
    """The same trusted roots as for the rest of swapgate's requests."""
    import httpx2

    return httpx2.create_ssl_context()


def _proxy_for(url: URL) -> URL | None:
    if _is_loopback(url.host or "") or urllib.request.proxy_bypass(url.raw_authority):
        return None
    proxies = urllib.request.getproxies()
    if not (named := proxies.get(url.scheme) or proxies.get("all")):
        return None
    try:
        proxy = URL(named if "://" in named else f"http://{named}")
    except ValueError:  # which would quote its password
        proxy = URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise UsageError(
            f"The proxy for {url.host} cannot be used",
            "Set HTTPS_PROXY to an http:// or https:// URL, or list the host in NO_PROXY.",
        )
    return proxy


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
