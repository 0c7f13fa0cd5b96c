"""What tokens cost."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any, NamedTuple

# Nobody else can host these makers' models, so an unlisted server that offers one is a gateway.
_CLOSED_MAKERS = ("anthropic", "google", "openai", "x-ai")
_CLOSED_NAMES = re.compile(r"claude|gemini|grok|^gpt-|^o\d", re.IGNORECASE)
_OPEN_WEIGHTS = re.compile(r"gpt-oss|gemma|distill|gguf", re.IGNORECASE)
_HUB_OWNERS = ("mistralai", "moonshotai", "minimaxai")  # of weights, though named like providers
_PRICED_PARAMS = ("service_tier", "speed")
_MEDIA = ("audio", "image", "video")


class Usage(NamedTuple):
    input_tokens: int  # cache reads and writes included
    output_tokens: int  # reasoning included
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    details: Mapping[str, int] = MappingProxyType({})
    """Parts of the totals under their genai-prices names, such as `input_audio_tokens`."""

    @property
    def reasoning_tokens(self) -> int:
        return self.details.get("output_reasoning_tokens", 0)


@dataclass(frozen=True)
class Price:
    """Dollars a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    tiers: tuple[tuple[int, Price], ...] = ()  # each applies above so many input tokens
    source: str = "config"
    others: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The table's further rates under its own names, such as `input_audio_mtok`."""
    listed: Any = field(default=None, compare=False, repr=False)  # the table's entry

    @property
    def free(self) -> bool:
        return not (self.input or self.output)

    def at(self, input_tokens: int) -> Price:
        """The rates for a request of this size."""
        return next((tier for start, tier in reversed(self.tiers) if input_tokens > start), self)

    def cost(
        self,
        input_tokens: int,
        output_tokens: int,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
    ) -> float:
        """The cost of a call that has only text."""
        rates = self.at(input_tokens)
        fresh = max(input_tokens - cache_read_tokens - cache_write_tokens, 0)
        return self.others.get("requests_kcount", 0) / 1e3 + (
            fresh * rates.input
            + cache_read_tokens * (rates.input if rates.cache_read is None else rates.cache_read)
            + cache_write_tokens * (rates.cache_write or rates.input)
            + output_tokens * rates.output
        ) / 1e6  # fmt: skip

    def bill(self, usage: Usage) -> float:
        """The cost of a call, with each kind of token at its own rate."""
        if not (usage.details and self.others):
            return self.cost(*usage[:4])
        import genai_prices

        counts = dict(zip(Usage._fields[:4], usage[:4], strict=True)) | dict(usage.details)
        for kind in _MEDIA:
            # Few APIs say how much of the media was cached. Assume as little as the totals allow.
            if media := counts.get(f"input_{kind}_tokens"):
                overlap = max(media + usage.cache_read_tokens - usage.input_tokens, 0)
                counts.setdefault(f"cache_{kind}_read_tokens", overlap)
        try:
            return float(self.listed.calc_price(genai_prices.Usage(**counts))["total_price"])
        except ValueError:  # the server's counts contradict each other
            media_tokens = {kind: counts.get(f"input_{kind}_tokens", 0) for kind in _MEDIA}
            return self.worst(usage.input_tokens, usage.output_tokens, media_tokens)

    def worst(self, input_tokens: int, output_tokens: int, media: Mapping[str, int]) -> float:
        """The cost at the dearest rates that could apply. `media` is part of the input, by kind."""
        rates = self.at(input_tokens)
        text = max(rates.input, rates.cache_write or 0, rates.others.get("cache_write_1h_mtok", 0))
        extra = sum(
            tokens * max(rates.others.get(f"input_{kind}_mtok", 0) - text, 0)
            for kind, tokens in media.items()
        )
        tokens_usd = input_tokens * text + extra + output_tokens * rates.dearest_output
        return self.cost(0, 0) + tokens_usd / 1e6

    @functools.cached_property
    def dearest_output(self) -> float:
        return max([self.output, *(r for key, r in self.others.items() if "output_" in key)])


def price_of(
    model_name: str,
    base_url: str | None = None,
    provider: str | None = None,
    params: Mapping[str, Any] | None = None,
) -> Price | None:
    """The bundled table's price at this hour, for a request with these `params`.

    A model with open weights has a price only at a host that the table lists. Unknown is not free.
    """
    may_be_listed = provider or "/" in model_name or (base_url or "").startswith("https:")
    if not (may_be_listed or _CLOSED_NAMES.search(model_name)):
        return None  # without loading the table, which is slow
    given = params or {}
    variant = tuple((name, str(given[name])) for name in _PRICED_PARAMS if name in given)
    minute = datetime.now(UTC).replace(second=0, microsecond=0)
    return _price(model_name, base_url, provider, variant, minute)


@functools.lru_cache(maxsize=1024)
def _price(
    name: str,
    base_url: str | None,
    provider: str | None,
    variant: tuple[tuple[str, str], ...],
    when: datetime,
) -> Price | None:
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    searches: list[tuple[str, str | None, str | None]]
    searches = [(name, None, base_url)] if base_url else []
    searches += [(name, provider, None)] if provider else []
    prefix, _, rest = name.partition("/")
    if rest and prefix.lower() not in _HUB_OWNERS:  # a gateway's way to name the provider
        searches.append((rest, prefix, None))
    for model, host, url in [*searches, (name, None, None)]:
        with contextlib.suppress(LookupError):
            found, listed = get_snapshot().find_provider_model(model, None, host, url)
            # An SDK reports its maker as the provider even when it calls a local server.
            by_maker = found.id in _CLOSED_MAKERS
            if url or (not _OPEN_WEIGHTS.search(name) if by_maker else host):
                source = f"genai-prices {genai_prices.__version__}"
                return _read(listed.get_prices(when, dict(variant)), source)
    return None


def _read(listed: Any, source: str) -> Price | None:
    rates = {key: rate for key, rate in vars(listed).items() if rate is not None and key[0] != "_"}
    if "input_mtok" not in rates or "output_mtok" not in rates:
        return None

    def rate_above(rate: Any, start: int) -> float:
        steps = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= start]
        return float(steps[-1] if steps else getattr(rate, "base", rate))

    def above(start: int, tiers: tuple[tuple[int, Price], ...] = ()) -> Price:
        others = {key: rate_above(rate, start) for key, rate in rates.items()}
        fresh, output = others.pop("input_mtok"), others.pop("output_mtok")
        read, write = others.pop("cache_read_mtok", None), others.pop("cache_write_mtok", None)
        return Price(fresh, output, read, write, tiers, source, others, listed)

    starts = sorted({tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())})
    return above(0, tuple((start, above(start)) for start in starts))
