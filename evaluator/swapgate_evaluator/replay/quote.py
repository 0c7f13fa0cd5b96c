"""How many tokens a request holds, and the most that it can cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.media import Media, media_in
from swapgate_evaluator.replay.prices import Price

_TEMPLATE_TOKENS = 100
_TOOL_PROMPT_TOKENS = 1000
_BYTES_A_TOKEN = 4


class _Size(NamedTuple):
    """Media is billed by its pixels, seconds or pages, of which its bytes are a rough guide."""

    tokens: int
    bytes_a_token: float = float("inf")

    def of(self, media: Media) -> int:
        return self.tokens + int(len(media.data) * 0.75 / self.bytes_a_token)


# The dearest image is a tiled one on gpt-4o-mini. Sound is at most 32 tokens a second, at 8 kbit/s.
_MOST = {"image": _Size(50_000), "audio": _Size(1000, 30), "document": _Size(50_000, 10)}
_LIKELY = {"image": _Size(1000), "audio": _Size(0, 500), "document": _Size(1500, 50)}


def input_tokens(request: Request) -> int:
    """The likely count, for estimates."""
    media = list(_billed_as_media(request))
    text = _text_bytes(request, media) // _BYTES_A_TOKEN
    return text + sum(_LIKELY.get(each.kind, _LIKELY["document"]).of(each) for each in media)


def most_input_tokens(request: Request) -> tuple[int, Counter[str]]:
    """An upper bound, and the part of it that each kind of media makes up.

    No token of text is shorter than a byte, and servers add a template.
    """
    media = list(_billed_as_media(request))
    by_kind: Counter[str] = Counter()
    for each in media:
        by_kind[each.kind] += _MOST.get(each.kind, _MOST["document"]).of(each)
    added = _TOOL_PROMPT_TOKENS if request.tools else _TEMPLATE_TOKENS
    return _text_bytes(request, media) + added + by_kind.total(), by_kind


def _billed_as_media(request: Request) -> Iterator[Media]:
    for message in request.messages:
        if isinstance(parts := message.get("content"), list):
            yield from (each for each in map(media_in, parts) if each and not each.is_text)


def _text_bytes(request: Request, media: list[Media]) -> int:
    return len(msgspec.json.encode(request)) - sum(len(each.data) for each in media)


class Quote:
    """Bounds for one attempt. With no `price` there is nothing to bound, and they are zero."""

    def __init__(
        self, price: Price | None, request: Request, cap: int | None, least_cap: int
    ) -> None:
        self._cap = cap
        self.input_tokens = 0
        self.worst_usd = self.least_usd = self.token_usd = 0.0
        if price and cap:
            tokens, media = most_input_tokens(request)
            self.input_tokens = tokens
            self.token_usd = price.at(tokens).dearest_output / 1e6
            self.worst_usd = price.worst(tokens, cap, media)
            self.least_usd = self.worst_usd - max(cap - least_cap, 0) * self.token_usd

    def cap_within(self, usd: float) -> int | None:
        """The cap, lowered if need be so that the call cannot cost more than `usd`."""
        if self._cap is None or not self.token_usd or usd >= self.worst_usd:
            return self._cap
        return max(int(self._cap - (self.worst_usd - usd) / self.token_usd), 1)
