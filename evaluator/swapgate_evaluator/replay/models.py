"""From a model as the user names it to an endpoint."""

from __future__ import annotations

import base64
import difflib
import os
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from swapgate_core.config import Config
from swapgate_core.config.replay import ModelConfig
from swapgate_core.errors import UsageError
from swapgate_evaluator.replay.apis import Host, all_apis
from swapgate_evaluator.replay.prices import Price, price_of

_AT_URL = re.compile(r"(.+?)@(https?://.*)", re.IGNORECASE)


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
    baseline: bool = False  # production's model, which gets each request as it was recorded

    @property
    def provider(self) -> str:
        """The well-known host's name, or else the server's address."""
        known = (name for name, (_, host) in _hosts().items() if host.base_url == self.base_url)
        return min(known, default=urlsplit(self.base_url).netloc)

    @property
    def secrets(self) -> list[str]:
        """What its server is sent in confidence, and so might repeat in an error."""
        secrets = [self.key or ""]
        secrets += [value for name, value in parse_qsl(self.query) if "version" not in name]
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
        return self.own_price or price_of(self.name, self.base_url)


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
    if name and provider.lower() in _hosts():
        entry = (entry or ModelConfig()).model_copy(update={"provider": provider})
        return _model(spec, name, entry, config)
    if entry:
        raise UsageError(f"[models.{spec}] has no base_url or provider", "Add one.")
    shown = re.split("@|://", spec)[0]  # the rest of a mistyped URL may hold credentials
    near = difflib.get_close_matches(shown, config.models, 1)
    raise UsageError(
        f"Unknown model {shown!r}" + (f" (did you mean {near[0]!r}?)" if near else ""),
        "Name one from [models] in the config, or write MODEL@http(s)://HOST/v1, or "
        f"PROVIDER:MODEL with one of {', '.join(sorted(_hosts()))}.",
    )


def recorded_price(name: str, config: Config) -> Price | None:
    """The price of a model that is named in recorded traffic: the config's, else the table's."""
    entry = config.models.get(name) or ModelConfig()
    return _own_price(name, entry, config) or price_of(entry.model or name)


def _hosts() -> dict[str, tuple[str, Host]]:
    return {
        provider: (api_name, host)
        for api_name, api in all_apis().items()
        for provider, host in api.hosts.items()
    }


def _model(label: str, name: str, entry: ModelConfig, config: Config, url: str = "") -> Model:
    api, key_env = "chat", None if url else entry.api_key_env
    url = url or entry.base_url or ""
    if entry.provider:
        if entry.provider.lower() not in _hosts():
            known = ", ".join(sorted(_hosts()))
            raise UsageError(f"Unknown provider {entry.provider!r}", f"Use one of {known}.")
        api, host = _hosts()[entry.provider.lower()]
        if not url:  # a provider's key is for its own host alone
            url, key_env = host.base_url, key_env or host.key_env
    if (api := entry.api or api) not in all_apis():
        raise UsageError(f"{label} has an unknown api", f"Use one of {', '.join(all_apis())}.")
    base_url, login, query = _split(url)
    return Model(
        label=label,
        name=name,
        base_url=base_url.removesuffix(all_apis()[api].path),
        key=_key(label, key_env),
        key_env=key_env,
        key_header=entry.api_key_header,
        login=login,
        query=query,
        api=api,
        params=entry.params,
        own_price=_own_price(name, entry, config),
    )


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
