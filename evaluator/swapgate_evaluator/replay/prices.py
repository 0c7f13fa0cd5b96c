"""What tokens cost."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple


class Usage(NamedTuple):
    input_tokens: int  # cache reads and writes included
    output_tokens: int  # reasoning included
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class Price:
    """Dollars a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    tiers: tuple[tuple[int, Price], ...] = ()  # each applies above so many input tokens
    source: str = "config"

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
        rates = self.at(input_tokens)
        fresh = max(input_tokens - cache_read_tokens - cache_write_tokens, 0)
        return (
            fresh * rates.input
            + cache_read_tokens * (rates.input if rates.cache_read is None else rates.cache_read)
            + cache_write_tokens * (rates.cache_write or rates.input)
            + output_tokens * rates.output
        ) / 1e6

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        """The cost if every input token is billed at the dearest rate."""
        return max(
            self.cost(input_tokens, output_tokens),
            self.cost(input_tokens, output_tokens, cache_write_tokens=input_tokens),
        )


@functools.lru_cache(maxsize=1024)
def price_of(model_name: str, base_url: str | None = None) -> Price | None:
    """Today's price in the bundled table, at that host if it is listed. Unknown is not free."""
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    prefix, _, rest = model_name.partition("/")
    searches: list[tuple[str, str | None, str | None]]
    searches = [(model_name, None, base_url), (model_name, None, None)]
    if rest:
        searches.append((rest, prefix, None))
    for name, provider, url in searches:
        try:
            _, listed = get_snapshot().find_provider_model(name, None, provider, url)
        except LookupError:
            continue
        return _read(
            listed.get_prices(datetime.now(UTC)), f"genai-prices {genai_prices.__version__}"
        )
    return None


def _read(listed: Any, source: str) -> Price | None:
    rates = [listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok]
    if rates[0] is None or rates[1] is None:
        return None

    def rate_above(rate: Any, start: int) -> Any:
        steps = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= start]
        return None if rate is None else float(steps[-1] if steps else getattr(rate, "base", rate))

    def above(start: int, tiers: tuple[tuple[int, Price], ...] = ()) -> Price:
        fresh, output, read, write = (rate_above(rate, start) for rate in rates)
        return Price(fresh, output, read, write, tiers, source)

    starts = sorted({tier.start for rate in rates for tier in getattr(rate, "tiers", ())})
    return above(0, tuple((start, above(start)) for start in starts))
