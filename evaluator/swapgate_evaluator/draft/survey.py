"""Which prompts the traffic has, without drafting anything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.parallel import Mapper, open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_evaluator.case import Suite, Template
from swapgate_evaluator.cluster import Cluster, learn, select
from swapgate_evaluator.draft.calls import CallReader
from swapgate_evaluator.draft.conversations import TrafficCounts, count_calls
from swapgate_evaluator.draft.feedback import badly_rated
from swapgate_evaluator.draft.lost_tools import LostTools, find_lost_tools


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
    parts = select(config, since, where)
    with open_mapper(config) as mapper:
        counts, clusters, _ = count_traffic(config, parts, mapper, 0, progress)
    calls, names = Counter[str](), {}
    for key, count in sorted(counts.calls.items()):
        calls[clusters[key].template] += count
        names[clusters[key].template] = clusters[key].template_name
    templates = {key: Template(names[key], n / counts.total) for key, n in calls.most_common()}
    return Survey(counts.total, templates)


def count_traffic(
    config: Config, parts: Sequence[scan.Part], mapper: Mapper, keep: int | None, progress: Progress
) -> tuple[TrafficCounts, Mapping[str, Cluster], LostTools]:
    """Cluster and count every event, listing `keep` conversations of each cluster, or all."""
    settings = config.draft
    lost_tools = find_lost_tools(settings.tools, parts, mapper)
    rated_bad = badly_rated(config)
    progress("Clustering", 0, None)
    clusterer = learn(config, parts, mapper)

    def tables() -> Iterator[pa.Table]:
        read = CallReader(clusterer, lost_tools, settings.media)
        for done, table in enumerate(mapper(read, parts), 1):
            progress("Sampling", done, len(parts))
            yield table

    template_of = {key: cluster.template for key, cluster in clusterer.clusters.items()}
    counts = count_calls(
        tables(), template_of, rated_bad, models=settings.models, seed=settings.seed, keep=keep
    )
    return counts, clusterer.clusters, lost_tools
