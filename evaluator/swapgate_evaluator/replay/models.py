"""From a model as the user names it to an endpoint."""

from __future__ import annotations

import base64
import difflib
import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from swapgate_core.config import Config
from swapgate_core.config.replay import ModelConfig
from swapgate_core.errors import UsageError
from swapgate_evaluator.replay.apis import Host, all_apis
from swapgate_evaluator.replay.clouds import CLOUDS
from swapgate_evaluator.replay.prices import Price, price_of

_AT_URL = re.compile(r"(.+?)@(https?://.*)", re.IGNORECASE)
_SECRET_HEADER = r"auth|key|token|secret|cookie|password|credential|signature"
_SELF_HOSTING = ("ollama", "vllm", "llama", "lm_studio", "lmstudio", "sglang")


@dataclass(frozen=True)
class Model:
    label: str  # as the user named it, less any credentials: the name in receipts
    name: str  # as the server knows it
    base_url: str  # less any credentials
    key: str | None = field(default=None, repr=False)
    key_env: str | None = None
    key_header: str | None = None
    login: str = field(default="", repr=False)  # the URL's `user:password`
    query: str = field(default="", repr=False)  # the URL's query, which can hold a key
    api: str = "chat"
    params: dict[str, Any] = field(default_factory=dict, hash=False)
    own_price: Price | None = None
    stored_only: bool = False  # never called: its answers come from the checkpoint
    host: Host | None = field(default=None, hash=False)  # the provider whose rules apply
    at_own_host: bool = False  # the URL is a hosted provider's, not a gateway's or the user's
    cloud: str | None = None  # whose credential library signs its requests, if it has no key
    region: str | None = None
    headers: dict[str, str] = field(default_factory=dict, hash=False, repr=False)
    public_headers: dict[str, str] = field(default_factory=dict, hash=False)  # those with no key
    stream: bool | None = None  # None leaves it to each call
    named_provider: str | None = None
    baseline: bool = False  # production's model, which gets each request as it was recorded

    @property
    def provider(self) -> str:
        """The well-known host's name, or else the server's address."""
        if self.host and self.host.cloud and self.named_provider:
            return self.named_provider
        known = (name for name, _, host in _hosts() if host.base_url == self.base_url)
        return min(known, default=urlsplit(self.base_url).netloc)

    @property
    def secrets(self) -> list[str]:
        """What its server is sent in confidence, and so might repeat in an error."""
        secrets = [self.key or ""]
        secrets += [value for name, value in parse_qsl(self.query) if "version" not in name]
        for name, value in self.headers.items():
            if name not in self.public_headers:
                secrets += [value, value.rpartition(" ")[2]]  # with and without "Bearer"
        if self.login:
            user, _, password = self.login.partition(":")
            secrets += [unquote(password or user), self.basic_token]
        return list(filter(None, secrets))

    @property
    def basic_token(self) -> str:
        login = self.login if ":" in self.login else f"{self.login}:"
        return base64.b64encode(unquote(login).encode()).decode()

    @property
    def price(self) -> Price | None:
        return self.price_for({})

    def require_credentials(self) -> None:
        if self.key_env and not self.key:
            raise UsageError(f"{self.label} needs a key", f"Set {self.key_env}.")
        if self.cloud:
            CLOUDS[self.cloud].require_library()

    def price_for(self, params: Mapping[str, Any]) -> Price | None:
        """The price of a request with these parameters, of which a few choose a dearer service."""
        if self.own_price or (self.host and not (self.host.key_env or self.host.cloud)):
            return self.own_price
        provider = (self.host and self.host.cloud) or self.named_provider
        return price_of(self.name, self.base_url, provider, params)


def resolve_model(spec: str, config: Config, *, baseline: bool = False) -> Model:
    """Read a name from `[models.*]`, `PROVIDER:MODEL` or `MODEL@URL`."""
    return replace(_resolve(spec.strip(), config), baseline=baseline)


def _resolve(spec: str, config: Config) -> Model:
    entry = config.models.get(spec)
    if entry and (entry.base_url or entry.provider):
        return _model(spec, entry.model or spec, entry, config)
    if found := _AT_URL.fullmatch(spec):
        label = f"{found[1]}@{_split(found[2])[0]}"
        return _model(label, found[1], entry or ModelConfig(), config, url=found[2])
    provider, _, name = spec.partition(":")
    if name and provider.lower() in _providers():
        entry = (entry or ModelConfig()).model_copy(update={"provider": provider})
        return _model(spec, name, entry, config)
    if entry:
        raise UsageError(f"[models.{spec}] has no base_url or provider", "Add one.")
    shown = re.split("@|://", spec)[0]  # the rest of a mistyped URL may hold credentials
    near = difflib.get_close_matches(shown, config.models, 1)
    raise UsageError(
        f"Unknown model {shown!r}" + (f" (did you mean {near[0]!r}?)" if near else ""),
        "Name one from [models] in the config, or write MODEL@http(s)://HOST/v1, or "
        f"PROVIDER:MODEL with one of {', '.join(_providers())}.",
    )


def recorded_price(name: str, config: Config, provider: str | None = None) -> Price | None:
    """The price of a model that is named in recorded traffic: the config's, else the table's."""
    entry = config.models.get(name) or ModelConfig()
    provider = provider or entry.provider
    if own := _own_price(name, entry, config):
        return own
    if any(server in (provider or "").lower() for server in _SELF_HOSTING):
        return None
    return price_of(entry.model or name, entry.base_url, provider)


@functools.cache
def _hosts() -> list[tuple[str, str, Host]]:
    """Each provider's name, API and host. One that serves only some models by an API is first."""
    hosts = [(name, api, h) for api, each in all_apis().items() for name, h in each.hosts.items()]
    return sorted(hosts, key=lambda found: not found[2].models)


def _providers() -> list[str]:
    return sorted({name for name, _, _ in _hosts()})


def _host_at(url: str, api: str) -> Host | None:
    """The provider that a URL belongs to."""
    netloc = urlsplit(url).netloc
    for _, its_api, host in _hosts():
        if its_api == api and (
            netloc.endswith(CLOUDS[host.cloud].domains)
            if host.cloud
            else f".{netloc}".endswith(f".{urlsplit(host.base_url).netloc}")
        ):
            return host
    return None


def _model(label: str, name: str, entry: ModelConfig, config: Config, url: str = "") -> Model:
    api, key_env, key_header = "chat", None if url else entry.api_key_env, entry.api_key_header
    headers = {} if url else _headers(label, entry)
    url = url or entry.base_url or ""
    host = cloud = region = None
    if provider := entry.provider and entry.provider.lower():
        served = ((a, h) for p, a, h in _hosts() if p == provider and name.startswith(h.models))
        api, host = next(served, ("", None))
        if host is None:
            known = ", ".join(_providers())
            raise UsageError(f"Unknown provider {entry.provider!r}", f"Use one of {known}.")
        key_header = key_header or host.key_header
        if host.cloud:  # its endpoints are the user's own, so its credentials go to any base_url
            url = url or host.base_url.format_map(CLOUDS[host.cloud].place(entry))
            key_env = key_env or (host.key_env if os.environ.get(host.key_env or "") else None)
            if not key_env:
                cloud, region = host.cloud, CLOUDS[host.cloud].region(entry)
        elif not url:  # any other provider's key is for its own host alone
            url, key_env = host.base_url, key_env or host.key_env
    if entry.api and entry.api not in all_apis():
        raise UsageError(f"{label} has an unknown api", f"Use one of {', '.join(all_apis())}.")
    if entry.api not in (None, api):
        api, host = entry.api, host and host._replace(params=None, rewrites=())
    base_url, login, query = _split(url)
    owner = _host_at(base_url, api)
    return Model(
        label=label,
        name=name,
        base_url=base_url.removesuffix(all_apis()[api].path(name, stream=False)),
        key=_key(label, key_env),
        key_env=key_env,
        key_header=key_header,
        login=login,
        query=query,
        api=api,
        params=entry.params,
        own_price=_own_price(name, entry, config),
        host=host or owner,
        at_own_host=bool(owner and (owner.key_env or owner.cloud)),
        cloud=cloud,
        region=region,
        headers=headers,
        public_headers={
            name.lower(): value
            for name, value in entry.headers.items()
            if headers and "${" not in value and not re.search(_SECRET_HEADER, name.lower())
        },
        stream=entry.stream,
        named_provider=provider,
    )


def _headers(label: str, entry: ModelConfig) -> dict[str, str]:
    def variable(found: re.Match[str]) -> str:
        if not (value := os.environ.get(found[1], "").strip()):
            raise UsageError(f"A header of {label} needs {found[1]}", "Set that variable.")
        return value

    headers = {k.lower(): re.sub(r"\$\{(\w+)\}", variable, v) for k, v in entry.headers.items()}
    for name, value in headers.items():
        if not (re.fullmatch(r"[a-z0-9_-]+", name) and value.isascii() and value.isprintable()):
            raise UsageError(
                f"The header {name!r} of {label} holds characters that no header may have",
                "Use printable ASCII.",
            )
    return {name: value.strip() for name, value in headers.items()}


def _key(label: str, variable: str | None) -> str | None:
    if variable is None:
        return None
    if variable not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
        raise UsageError(  # unquoted, as it may be the key itself
            f"The api_key_env of {label} names no variable",
            "Give the variable's name, not the key.",
        )
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds characters that no API key has", "Set it again.")
    return key or None


def _own_price(name: str, entry: ModelConfig, config: Config) -> Price | None:
    """The entry's price, else that of an entry for the same model.

    An entry with a host of its own lends its price only to `MODEL@URL`: a free local copy of a
    model says nothing about what a provider charges for it.
    """
    hosted = entry.provider or entry.base_url
    others = (
        other
        for title, other in config.models.items()
        if name in (title, other.model) and not (hosted and (other.base_url or other.provider))
    )
    prices = [
        Price(other.input_price, other.output_price)
        for other in ([entry] if entry.input_price is not None else others)
        if other.input_price is not None and other.output_price is not None
    ]
    return max(prices, key=lambda price: price.cost(1, 1), default=None)


def _split(url: str) -> tuple[str, str, str]:
    """The URL without its secrets, its login, and its query."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or "@" in parts.fragment or re.search(r"[\s\x00-\x1f]", url.strip()):
        raise UsageError(
            "A model's URL is not valid",
            "Write it like https://host:8000/v1, and percent-encode any password in it.",
        )
    login, _, host = parts.netloc.rpartition("@")
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}", login, parts.query
