"""Which prompts the traffic has, without drafting anything."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from swapgate_core.config import Config
from swapgate_core.parallel import Mapper, open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_evaluator.case import Suite, Template
from swapgate_evaluator.cluster import Clusterer, learn
from swapgate_evaluator.draft.sample import Tally, tally_part


@dataclass(frozen=True)
class Survey:
    calls: int  # all that were recorded, replayable or not
    templates: dict[str, Template]  # those with replayable calls, by id, busiest first

    def missing_from(self, suite: Suite) -> dict[str, Template]:
        """The templates that the suite has no case for."""
        return {key: value for key, value in self.templates.items() if key not in suite.templates}

    def covered_by(self, suite: Suite) -> float:
        """The share of these calls that the suite stands for, comparable with its `coverage`."""
        shares = (value.share for key, value in self.templates.items() if key in suite.templates)
        return min(sum(shares), 1.0)


def survey_traffic(
    config: Config,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    progress: Progress = silent,
) -> Survey:
    parts = scan.select(config, since, where)
    with open_mapper(config) as mapper:
        clusterer, tally = take_stock(config, parts, mapper, 0, progress)
    calls, names = Counter[str](), {}
    for key, count in sorted(tally.calls.items()):
        cluster = clusterer.clusters[key]
        calls[cluster.template] += count
        names[cluster.template] = cluster.template_name
    templates = {key: Template(names[key], n / tally.total) for key, n in calls.most_common()}
    return Survey(tally.total, templates)


def take_stock(
    config: Config, parts: Sequence[scan.Part], mapper: Mapper, keep: int | None, progress: Progress
) -> tuple[Clusterer, Tally]:
    """Cluster and count every event, keeping the `keep` lowest ranks of each cluster."""
    progress("Clustering", 0, None)
    clusterer, tally = learn(config, parts, mapper), Tally(keep)
    work = functools.partial(tally_part, clusterer, config.draft.seed, keep)
    for done, found in enumerate(mapper(work, parts), 1):
        tally.add(found)
        progress("Sampling", done, len(parts))
    return clusterer, tally
