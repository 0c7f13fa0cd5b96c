"""The most that a request can cost."""

from __future__ import annotations

import msgspec

from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.prices import Price

FIRST_CAP = 4096
"""Output tokens allowed at first to a request with no cap. An answer that needs more gets more."""
LEAST_CAP = 128

_TEMPLATE_TOKENS = 100
_TOOL_PROMPT_TOKENS = 1000
_MEDIA_TOKENS = 50_000


def input_bytes(request: Request) -> int:
    return len(msgspec.json.encode(request))


def most_input_tokens(request: Request) -> int:
    """No token is shorter than a byte. Servers add a template, and bill media by its content."""
    parts = (m["content"] for m in request.messages if isinstance(m.get("content"), list))
    media = sum(part.get("type") != "text" for content in parts for part in content)
    added = _TOOL_PROMPT_TOKENS if request.tools else _TEMPLATE_TOKENS
    return input_bytes(request) + added + media * _MEDIA_TOKENS


class Quote:
    """Bounds for one attempt. With no `price` there is nothing to bound, and both are zero."""

    def __init__(
        self, price: Price | None, request: Request, cap: int | None, floor_usd: float = 0
    ) -> None:
        self._cap = cap
        self.worst_usd = self.least_usd = self._token_usd = 0.0
        if price and cap:
            tokens = most_input_tokens(request)
            self._token_usd = price.at(tokens).output / 1e6
            self.worst_usd = max(price.worst(tokens, cap), floor_usd)
            self.least_usd = max(price.worst(tokens, min(cap, LEAST_CAP)), floor_usd)

    def cap_within(self, usd: float) -> int | None:
        """The cap, lowered if need be so that the call cannot cost more than `usd`."""
        if self._cap is None or not self._token_usd or usd >= self.worst_usd:
            return self._cap
        return max(int(self._cap - (self.worst_usd - usd) / self._token_usd), 1)
