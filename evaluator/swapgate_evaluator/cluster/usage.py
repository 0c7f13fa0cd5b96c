"""Each cluster's share of calls and spend."""

from __future__ import annotations

import contextlib
import csv
import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from swapgate_core.config import Config
from swapgate_core.escape import csv_cell
from swapgate_core.parallel import open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_evaluator.cluster.clusterer import Cluster, Clusterer, learn
from swapgate_evaluator.cluster.prompts import COLUMNS

if TYPE_CHECKING:
    from swapgate_evaluator.replay.prices import Price

_Row = TypeVar("_Row", bound="ClusterUsage")
_COSTS = ("cost_usd", "response_model", "model", "input_tokens", "output_tokens")


class ClusterUsage(msgspec.Struct, kw_only=True):
    id: str
    name: str
    calls: int
    call_share: float
    spend_usd: float | None  # of the calls whose cost is known; None if there are none
    spend_share: float | None
    unpriced_calls: int


class TemplateUsage(ClusterUsage, kw_only=True):
    skeleton: str
    clusters: list[ClusterUsage]


class Overview(msgspec.Struct, kw_only=True):
    """Templates, and the clusters in each, busiest first."""

    calls: int
    spend_usd: float | None
    unpriced_calls: int
    templates: list[TemplateUsage]


@dataclass
class _Tally:
    calls: Counter[str] = field(default_factory=Counter)
    priced: Counter[str] = field(default_factory=Counter)
    # Whole picodollars add up alike in any order.
    spend: Counter[str] = field(default_factory=Counter)

    def add(self, other: _Tally) -> None:
        self.calls.update(other.calls)
        self.priced.update(other.priced)
        self.spend.update(other.spend)


def traffic_overview(
    config: Config,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    topics: int | None = None,
    assignments: Path | None = None,
    progress: Progress = silent,
) -> Overview:
    """Cluster the selected events. `assignments` gets a CSV line for each of them."""
    parts, tally = scan.select(config, since, where), _Tally()
    with contextlib.ExitStack() as stack:
        mapper = stack.enter_context(open_mapper(config))
        progress("Finding templates", 0, None)
        clusterer = learn(config, parts, mapper, topics)
        if assignments:
            assignments.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(assignments.open("w", encoding="utf-8", newline=""))
            lines = csv.writer(file, lineterminator="\n")
            lines.writerow(("id", "template", "cluster"))
        count = functools.partial(_count, clusterer, assignments is not None)
        for done, (counted, assigned) in enumerate(mapper(count, parts), 1):
            progress("Assigning calls", done, len(parts))
            tally.add(counted)
            for event, key in assigned:
                lines.writerow((csv_cell(event), clusterer.clusters[key].template, key))
    return _overview(clusterer.clusters, tally)


def _count(
    clusterer: Clusterer, listed: bool, part: scan.Part
) -> tuple[_Tally, list[tuple[str, str]]]:
    table = part.read(["id", *_COSTS, *COLUMNS])
    keys = clusterer.assign(table)
    tally = _Tally(Counter(keys))
    costs = map(_cost, *(table[column].to_pylist() for column in _COSTS))
    for key, cost in zip(keys, costs, strict=True):
        if cost is not None:
            tally.priced[key] += 1
            tally.spend[key] += round(cost * 1e12)
    return tally, list(zip(table["id"].to_pylist(), keys, strict=True)) if listed else []


def _cost(
    recorded: float | None,
    served: str | None,
    asked: str | None,
    read: int | None,
    wrote: int | None,
) -> float | None:
    if recorded is not None and math.isfinite(recorded):
        return recorded
    if read is None or wrote is None:
        return None
    price = _price(served) or _price(asked)
    return price.cost(read, wrote) if price else None


@functools.cache
def _price(model: str | None) -> Price | None:
    from swapgate_evaluator.replay.prices import price_of  # the table is slow to load

    return price_of(model) if model else None


def _overview(clusters: dict[str, Cluster], tally: _Tally) -> Overview:
    all_calls, all_spend = tally.calls.total(), tally.spend.total()

    def usage(keys: Sequence[str]) -> dict[str, Any]:
        calls, priced, spend = (
            sum(c[k] for k in keys) for c in (tally.calls, tally.priced, tally.spend)
        )
        return {
            "calls": calls,
            "call_share": calls / all_calls,
            "spend_usd": spend / 1e12 if priced else None,
            "spend_share": spend / all_spend if priced and all_spend else None,
            "unpriced_calls": calls - priced,
        }

    by_template = defaultdict(list)
    for key in tally.calls:
        by_template[clusters[key].template].append(key)
    templates = [
        TemplateUsage(
            id=template,
            name=clusters[keys[0]].template_name,
            skeleton=clusters[keys[0]].skeleton,
            clusters=_busiest(
                ClusterUsage(id=k, name=clusters[k].name, **usage([k])) for k in keys
            ),
            **usage(keys),
        )
        for template, keys in by_template.items()
    ]
    return Overview(
        calls=all_calls,
        spend_usd=all_spend / 1e12 if tally.priced else None,
        unpriced_calls=all_calls - tally.priced.total(),
        templates=_busiest(templates),
    )


def _busiest(found: Iterable[_Row]) -> list[_Row]:
    return sorted(found, key=lambda row: (-row.calls, row.id))
