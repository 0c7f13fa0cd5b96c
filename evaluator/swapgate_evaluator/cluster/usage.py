"""Each cluster's share of calls and spend."""

from __future__ import annotations

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.config import Config
from swapgate_core.escape import csv_cell
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.cluster.describe import Cluster
from swapgate_evaluator.cluster.index import index_of, open_index
from swapgate_evaluator.cluster.prompt_files import write_prompt_files
from swapgate_evaluator.cluster.selection import select

_Row = TypeVar("_Row", bound="ClusterUsage")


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
    edited_from: str | None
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

    def add(self, rows: pa.Table) -> None:
        spend = pc.round(pc.multiply(rows["spend_usd"], 1e12))
        grouped = pa.table({"key": rows["cluster"].cast(pa.string()), "spend": spend}).group_by(
            "key"
        )
        for row in grouped.aggregate(
            [([], "count_all"), ("spend", "count"), ("spend", "sum")]
        ).to_pylist():
            self.calls[row["key"]] += row["count_all"]
            self.priced[row["key"]] += row["spend_count"]
            self.spend[row["key"]] += round(row["spend_sum"] or 0)


def traffic_overview(
    config: Config,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    topics: int | None = None,
    assignments: Path | None = None,
    prompts: Path | None = None,
    progress: Progress = silent,
) -> Overview:
    """Cluster the selected events.

    `assignments` gets a CSV line for each of them, and the folder `prompts` each template's text.
    """
    if since is None and where is None and topics is None:
        index = open_index(config, relearn=True, progress=progress)
    else:
        index = index_of(config, select(config, since, where), topics, progress)
    tables = [rows for _, rows in index.parts]
    if prompts and tables:
        write_prompt_files(index, prompts)
    tally = _Tally()
    for rows in tables:
        tally.add(rows)
    if assignments:
        _write_csv(assignments, tables)
    return _overview(index.clusters, tally)


def _write_csv(path: Path, tables: Iterable[pa.Table]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = csv.writer(file, lineterminator="\n")
        lines.writerow(columns := ("id", "template", "cluster"))
        for rows in tables:
            ids, templates, clusters = (rows[c].cast(pa.string()).to_pylist() for c in columns)
            lines.writerows(zip(map(csv_cell, ids), templates, clusters, strict=True))


def _overview(clusters: Mapping[str, Cluster], tally: _Tally) -> Overview:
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
            edited_from=clusters[keys[0]].edited_from,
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
