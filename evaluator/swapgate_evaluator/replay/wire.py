"""What a model's server would be sent, without calling it."""

from __future__ import annotations

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from swapgate_core.config import Config
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.adapt import Adapter
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.quote import FIRST_CAP


class WireRequest(NamedTuple):
    host: str
    url: str  # without a login or query, which can hold a key
    body: dict[str, Any]
    adaptations: list[str]


def wire_request(model: Model, request: Request, config: Config) -> WireRequest:
    """The first attempt at `request`. Raises ValueError if the model's API cannot carry it."""
    adapter = Adapter(model)
    request, cap = adapter.prepare(request)
    budgeted = config.budget_usd != "none" and model.price and not model.price.free
    if not cap and (budgeted or adapter.api.needs_cap):
        cap = min(FIRST_CAP, config.replay.max_output_tokens)
    url = model.base_url + adapter.api.path
    return WireRequest(urlsplit(url).netloc, url, adapter.body(request, cap), sorted(adapter.notes))
