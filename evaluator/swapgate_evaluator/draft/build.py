"""From stored events to a suite file."""

from __future__ import annotations

import functools
import hashlib
import heapq
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SuiteError
from swapgate_core.event import TraceEvent
from swapgate_core.parallel import open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_evaluator.case import Answer
from swapgate_evaluator.cluster import COLUMNS, Clusterer, learn
from swapgate_evaluator.draft.rubric import draft_checks
from swapgate_evaluator.suite import write_suite
from swapgate_evaluator.suite.model import CaseEntry, ClusterEntry, SuiteFile


def build_suite(
    config: Config,
    out: Path,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    progress: Progress = silent,
) -> SuiteFile:
    """Write a pending suite, named after its file."""
    if out.exists():
        raise SuiteError(f"{out} exists", "Choose another name with --out.")
    parts = scan.select(config, since, where)
    calls, chosen = Counter[str](), list[tuple[bytes, str, str]]()
    with open_mapper(config) as mapper:
        clusterer = learn(config, parts, mapper)
        rank = functools.partial(_rank, clusterer, config.draft.seed)
        for done, ranked in enumerate(mapper(rank, parts)):
            progress("Sampling", done, len(parts))
            calls.update(cluster for _, _, cluster in ranked)
            chosen += ranked
            if config.draft.cases != "all":
                chosen = heapq.nsmallest(config.draft.cases, chosen)
    if not chosen:
        raise SuiteError("No stored event can be replayed", "`swapgate status` says what came in.")
    cluster_of = {event_id: cluster for _, event_id, cluster in chosen}
    cases = defaultdict(list)
    for event in sorted((e for part in parts for e in part.events(cluster_of)), key=lambda e: e.id):
        cases[cluster_of[event.id]].append(_case(event))
    clusters = [
        ClusterEntry(
            id=key,
            name=clusterer.clusters[key].name,
            template=clusterer.clusters[key].template,
            share=count / calls.total(),
            checks=draft_checks([case.recorded for case in cases[key]]),
            cases=cases[key],
        )
        for key, count in calls.most_common()
        if key in cases
    ]
    suite = SuiteFile(version=1, name=out.stem, clusters=clusters)
    write_suite(out, suite)
    return suite


def _rank(clusterer: Clusterer, seed: int, part: scan.Part) -> list[tuple[bytes, str, str]]:
    """A random but repeatable rank, the id and the cluster of each event that can be replayed."""
    table = part.read(["id", "status", "incomplete", *COLUMNS])
    return [
        (hashlib.sha256(f"{seed} {row['id']}".encode()).digest(), row["id"], cluster)
        for row, cluster in zip(table.to_pylist(), clusterer.assign(table), strict=True)
        if row["status"] == "ok" and row["messages"] and not row["incomplete"]
    ]


def _case(event: TraceEvent) -> CaseEntry:
    return CaseEntry(
        id=event.id,
        messages=event.messages or [],
        tools=event.tools or [],
        params=event.params or {},
        recorded=Answer(event.output or "", event.tool_calls or [], event.finish_reason),
    )
