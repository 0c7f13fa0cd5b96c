"""What a run knows about one model's server."""

from __future__ import annotations

import time
from collections.abc import Callable

from swapgate_evaluator.replay.adapt import Adapter
from swapgate_evaluator.replay.caps import ModelLimits
from swapgate_evaluator.replay.failures import Failure
from swapgate_evaluator.replay.halt import Halt, HaltedError
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.pace import Pace
from swapgate_evaluator.replay.quote import Quote

_DEAD_AFTER_CALLS = 5
_RUNAWAY_TOKENS = 131_072  # about what a model that loops writes before its context is full
_OUTLIER = 4  # times the cheapest call so far
_LARGE_REQUEST_TOKENS = 20_000


class Bills:
    """What a server's bills so far say about its next."""

    def __init__(self, *, keeps_caps: bool) -> None:
        self.overrun_usd = 0.0
        """The largest bill that broke its worst case, as when a server ignores the cap."""
        self.cheapest_usd: float | None = None
        self._keeps_caps = keeps_caps
        self._streams = False
        self._least_quote_usd: float | None = None

    def add(
        self, cost_usd: float, quote: Quote, held_usd: float, *, at_cap: bool, streams: bool
    ) -> None:
        """`at_cap` if the server stopped at the cap, and `streams` if we can cut its replies."""
        self.cheapest_usd = min(self.cheapest_usd or cost_usd, cost_usd)
        self._least_quote_usd = min(self._least_quote_usd or quote.least_usd, quote.least_usd)
        self._keeps_caps |= at_cap
        self._streams = streams
        if cost_usd > held_usd:
            self.overrun_usd = max(self.overrun_usd, cost_usd)
            self._keeps_caps = self._streams = False

    def risk_usd(self, quote: Quote) -> float:
        """What a call could cost if its cap is ignored, which short answers do not rule out."""
        return 0 if self._keeps_caps or self._streams else quote.token_usd * _RUNAWAY_TOKENS

    def is_outlier(self, quote: Quote) -> bool:
        """Whether a request is so much dearer than others that they could fit where it does not."""
        if self._least_quote_usd is None:
            return quote.input_tokens > _LARGE_REQUEST_TOKENS
        return quote.least_usd > _OUTLIER * self._least_quote_usd


class Endpoint:
    def __init__(
        self, model: Model, concurrency: int, halt: Halt, clean: Callable[[str], str]
    ) -> None:
        from swapgate_evaluator.replay.transport import Transport  # aiohttp is slow to import

        self.model = model
        self.adapter = Adapter(model)
        self.transport = Transport(model)
        self.pace = Pace(concurrency, halt)
        self.served: set[str] = set()
        self.limits = ModelLimits()
        self.bills = Bills(keeps_caps=model.at_own_host)
        self.answered_at: float | None = None
        self._halt = halt
        self._clean = clean
        self._lost_calls = 0

    def answered(self) -> None:
        self.answered_at, self._lost_calls = time.monotonic(), 0
        self.pace.succeeded()

    def lost(self, began_at: float, failure: Failure) -> None:
        """Count a call that was given up. It does not count if the server has answered since."""
        if began_at > (self.answered_at or 0):
            self._lost_calls += 1
            if self._lost_calls >= _DEAD_AFTER_CALLS:
                raise self.give_up(failure)

    def give_up(self, failure: Failure) -> HaltedError:
        model = self.model
        key = f"Check {model.key_env}" if model.key else "Set api_key_env under [models] for it"
        if cloud := self.transport.cloud:
            key = cloud.remedy
        problem, remedy = {
            "key": (
                "refused the key" if model.key else "wants a sign-in" if cloud else "wants a key",
                key,
            ),
            "forbidden": ("is not open to this caller", key),
            "quota": ("is out of quota or credit", "Add some, or raise its spend limit"),
            "address": ("is not served there", f"Check the model's name and {model.base_url}"),
            "unreachable": ("cannot be reached", f"Check that {model.base_url} is up"),
            "limited": ("stays rate-limited", "Wait or check its quota"),
            "timeout": ("keeps timing out", "Lower --concurrency or raise replay.timeout_s"),
        }.get(failure.kind, ("keeps failing", f"Check the server at {model.base_url}"))
        cause = self._clean(failure.message)
        return self._halt.stop(f"{model.label} {problem} ({cause}). {remedy}, then add --resume.")
