"""What a model's server would be sent, without calling it."""

from __future__ import annotations

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from swapgate_core.config import Config
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.adapt import Adapter
from swapgate_evaluator.replay.caps import ModelLimits, OutputCap
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.stream import MALFORMED


class WireRequest(NamedTuple):
    host: str
    url: str  # without a login or query, which can hold a key
    body: dict[str, Any]
    adaptations: list[str]


def wire_request(model: Model, request: Request, config: Config) -> WireRequest:
    """The first attempt at `request`. Raises ValueError if the model's API cannot carry it."""
    adapter = Adapter(model)
    request, own_cap = adapter.prepare(request)
    price = model.price if config.budget_usd != "none" else None
    bounded = price is not None and not price.free
    caps = OutputCap(ModelLimits(), config.replay.max_output_tokens, as_recorded=model.baseline)
    cap = caps.wanted(request, own_cap, needed=bounded or adapter.api.needs_cap)
    stream = adapter.streams(cap, bounded=bounded)
    url = model.base_url + adapter.api.path(model.name, stream=stream)
    try:
        body = adapter.body(request, cap, stream=stream)
    except MALFORMED as error:
        raise ValueError(f"This API cannot carry the request: {error}") from error
    return WireRequest(urlsplit(url).netloc, url, body, sorted(adapter.notes))
