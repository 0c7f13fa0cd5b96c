"""From a model as the user names it to an endpoint."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from swapgate_core.config import Config
from swapgate_core.errors import UsageError


@dataclass(frozen=True)
class Model:
    label: str  # as the user named it, less any credentials: the name in receipts
    name: str  # as the server knows it
    base_url: str
    key: str | None = field(default=None, repr=False)


def resolve_model(spec: str, config: Config) -> Model:
    if named := config.models.get(spec):
        key = os.environ.get(named.api_key_env) if named.api_key_env else None
        return Model(spec, named.model, named.base_url.rstrip("/"), key)
    if found := re.fullmatch(r"(.+?)@(https?://[^@?]+)", spec):
        return Model(spec, found[1], found[2].rstrip("/"))
    raise UsageError("Unknown model", "Name one from [models] in the config, or write MODEL@URL.")
