"""What recorded calls cost."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

import pyarrow as pa

from swapgate_core.config import Config

if TYPE_CHECKING:
    from swapgate_evaluator.replay.prices import Price

SPEND_COLUMNS = (
    "cost_usd",
    "response_model",
    "model",
    "provider",
    "input_tokens",
    "output_tokens",
    "cached_tokens",
)


def spend_of(config: Config, table: pa.Table) -> list[float | None]:
    """Each row's recorded cost, or else its tokens at today's price. Unknown is not free."""

    @functools.cache
    def price_of(served: str | None, asked: str | None, provider: str | None) -> Price | None:
        from swapgate_evaluator.replay.models import recorded_price  # the table is slow to load

        prices = [recorded_price(name, config, provider) for name in (served, asked) if name]
        return min(filter(None, prices), key=lambda price: price.source != "config", default=None)

    spend: list[float | None] = []
    rows = zip(*(table[column].to_pylist() for column in SPEND_COLUMNS), strict=True)
    for recorded, served, asked, provider, read, wrote, cached in rows:
        if recorded is not None and math.isfinite(recorded):
            spend.append(recorded)
        elif (
            read is not None and wrote is not None and (price := price_of(served, asked, provider))
        ):
            spend.append(price.cost(read, wrote, cached or 0))
        else:
            spend.append(None)
    return spend
