"""Traffic in figures, from the index alone."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import duckdb
import pyarrow as pa
from pydantic import BaseModel, NaiveDatetime

from swapgate_core.store.schema import SETTINGS
from swapgate_core.times import parse_duration, utc_now

_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400, 30 * 86_400)
_BARS = 64
_CHOICES = 200


class Filter(BaseModel):
    since: str = ""
    start: NaiveDatetime | None = None
    end: NaiveDatetime | None = None
    template: str = ""
    model: str = ""
    service: str = ""
    status: Literal["", "ok", "error"] = ""

    def condition(self) -> tuple[str, list[object]]:
        terms: dict[str, object] = {
            "ts >= ?": self.start or (self.since and utc_now() - parse_duration(self.since)),
            "ts < ?": self.end,
            "template = ?": self.template,
            "model = ?": self.model,
            "service = ?": self.service,
            "status = ?": self.status,
        }
        given = {term: value for term, value in terms.items() if value}
        return " and ".join(given) or "true", list(given.values())


class Usage(NamedTuple):
    key: Any
    calls: int
    errors: int
    spend: float | None
    unpriced: int
    p50: float | None
    p95: float | None


class Overview(NamedTuple):
    total: Usage
    step: timedelta
    first: datetime  # the start of bucket 0
    over_time: list[Usage]  # by bucket
    stacked: list[Usage]  # by bucket and template or model, without latency
    templates: list[Usage]
    models: list[Usage]


def overview(calls: pa.Table, chosen: Filter, by: Literal["template", "model"]) -> Overview | None:
    condition, values = chosen.condition()
    with duckdb.connect(config=SETTINGS) as database:
        database.register("calls", calls)
        span = database.execute(f"select min(ts), max(ts) from calls where {condition}", values)
        [(low, high)] = span.fetchall()
        if low is None:
            return None
        seconds = (high - low).total_seconds()
        step = next((s for s in _STEPS if seconds / s < _BARS), int(seconds / _BARS) + 1)
        first = low - (low - datetime.min) % timedelta(seconds=step)

        def usage(key: str, latency: bool = True) -> list[Usage]:
            quantiles = "quantile_disc(latency_ms, [0.5, 0.95]) filter (isfinite(latency_ms))"
            rows = database.execute(
                f"""select {key}, count(*), count_if(failed)::bigint, sum(spend_usd),
                       count_if(spend_usd is null and not failed)::bigint,
                       {quantiles if latency else "null"}
                from (select *, (epoch_us(ts) - epoch_us(?)) // ? as bucket,
                             status = 'error' as failed from calls where {condition})
                group by 1 order by 2 desc, 1""",
                [first, step * 10**6, *values],
            ).fetchall()
            return [Usage(*row[:5], *(row[5] or (None, None))) for row in rows]

        return Overview(
            usage("null")[0],
            timedelta(seconds=step),
            first,
            usage("bucket"),
            usage(f"(bucket, {by})", latency=False),
            usage("template"),
            usage("model"),
        )


def choices(calls: pa.Table) -> dict[str, list[str]]:
    """What each filter can be set to, the commonest first."""
    found = {}
    for column in ("template", "model", "service"):
        counts = calls[column].value_counts().to_pylist()
        counts.sort(key=lambda row: -row["counts"])
        found[column] = [row["values"] for row in counts[:_CHOICES] if row["values"]]
    return found
