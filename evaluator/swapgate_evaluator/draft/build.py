"""From stored events to a suite file."""

from __future__ import annotations

import functools
import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SuiteError
from swapgate_core.event import TraceEvent
from swapgate_core.parallel import Mapper, open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_evaluator.case import Case
from swapgate_evaluator.cluster import Cluster
from swapgate_evaluator.draft.events import case_of
from swapgate_evaluator.draft.rare import unusual, with_rare_decisions
from swapgate_evaluator.draft.sample import Tally, allocate
from swapgate_evaluator.draft.survey import take_stock
from swapgate_evaluator.draft.template import draft_template
from swapgate_evaluator.suite.files import refuse_to_overwrite, write_draft
from swapgate_evaluator.suite.model import FORMAT_VERSION, SuiteFile, Traffic

_LESSONS = 100
"""Answers of a template to learn from, however few of them become cases."""

_ALL_LESSONS = 3000
_SEARCHED = 600
"""Answers of a template among which its rare decisions are sought."""

_MOST_CASES = 100_000


def build_suite(
    config: Config,
    out: Path,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    progress: Progress = silent,
) -> SuiteFile:
    """Write a pending suite, named after its file."""
    refuse_to_overwrite(out)
    parts = scan.select(config, since, where)
    size = None if config.draft.cases == "all" else config.draft.cases
    with open_mapper(config) as mapper:
        clusterer, tally = take_stock(
            config, parts, mapper, size and max(size, _SEARCHED), progress
        )
        if not tally.calls:
            raise _nothing_to_draft(tally, filtered=bool(since or where))
        template_of = {key: clusterer.clusters[key].template for key in tally.calls}
        quotas = allocate(tally, template_of, size)
        if quotas.total() > _MOST_CASES:
            raise SuiteError(
                f"A suite may hold {_MOST_CASES:,} cases, not {quotas.total():,}",
                "Give a number to --cases, or narrow the traffic with --since or --where.",
            )
        chosen = {key: [e for _, e in tally.ranked(key)[:quota]] for key, quota in quotas.items()}
        lessons = min(_LESSONS, _ALL_LESSONS // len({template_of[key] for key in chosen}))
        progress("Reading the sample", 0, None)
        read = functools.partial(_read_cases, parts, mapper, clusterer.clusters)
        by_template = read(_with_lessons(tally, chosen, template_of, lessons))

        shares = {key: count / tally.total for key, count in tally.calls.items()}
        in_suite = {event_id for ids in chosen.values() for event_id in ids}
        drafts = {}
        for done, (template, cases) in enumerate(by_template.items()):
            progress("Drafting rubrics", done, len(by_template))
            drafts[template] = list(draft_template(cases, in_suite, clusterer.clusters, shares))

        lopsided = {t for t, cases in by_template.items() if unusual(cases, drafts[t]) is not None}
        if again := {key: ids for key, ids in chosen.items() if template_of[key] in lopsided}:
            progress("Looking for rare decisions", 0, None)
            for template, cases in read(
                _with_lessons(tally, again, template_of, _SEARCHED)
            ).items():
                drafts[template] = with_rare_decisions(cases, drafts[template], clusterer.clusters)

    clusters = [cluster for drafted in drafts.values() for cluster in drafted]
    clusters.sort(key=lambda cluster: (-cluster.share, cluster.id))
    suite = SuiteFile(
        version=FORMAT_VERSION, name=out.stem, traffic=_traffic(tally, chosen), clusters=clusters
    )
    write_draft(out, suite)
    return suite


def _with_lessons(
    tally: Tally, chosen: Mapping[str, Sequence[str]], template_of: Mapping[str, str], lessons: int
) -> dict[str, str]:
    """The cluster of each event to read, in rank order: the cases, and more to learn from."""
    members = defaultdict(list)
    for key in chosen:
        members[template_of[key]].append(key)
    wanted = {}
    for keys in members.values():
        cases = {event_id for key in keys for event_id in chosen[key]}
        for place, (_, event_id, key) in enumerate(heapq.merge(*(_ranked(tally, k) for k in keys))):
            if place < lessons or event_id in cases:
                wanted[event_id] = key
    return wanted


def _ranked(tally: Tally, cluster: str) -> Iterator[tuple[bytes, str, str]]:
    return ((rank, event_id, cluster) for rank, event_id in tally.ranked(cluster))


def _read_cases(
    parts: Sequence[scan.Part],
    mapper: Mapper,
    clusters: Mapping[str, Cluster],
    wanted: Mapping[str, str],
) -> dict[str, list[Case]]:
    """The cases of each template, given the cluster of each event."""
    found = mapper(functools.partial(_events, frozenset(wanted)), parts)
    events = {event.id: event for batch in found for event in batch}
    by_template = defaultdict(list)
    for event_id, key in wanted.items():
        if event_id in events:  # unless it was erased meanwhile
            template = clusters[key].template
            by_template[template].append(case_of(events[event_id], template, key))
    return by_template


def _events(ids: Collection[str], part: scan.Part) -> list[TraceEvent]:
    return part.events(ids)


def _traffic(tally: Tally, sampled: Collection[str]) -> Traffic:
    unsampled = tally.calls.total() - sum(tally.calls[key] for key in sampled)
    left_out = tally.left_out + Counter({"more clusters than --cases": unsampled})
    ordered = sorted(left_out.items(), key=lambda item: (-item[1], item[0]))
    return Traffic(calls=tally.total, left_out=dict(ordered))


def _nothing_to_draft(tally: Tally, *, filtered: bool) -> SuiteError:
    if tally.left_out:
        reasons = ", ".join(f"{n:,} ({why})" for why, n in _traffic(tally, ()).left_out.items())
        return SuiteError(
            f"No stored event can be replayed: {reasons}",
            "Turn on content capture in the sender; `swapgate status` says what came in.",
        )
    if filtered:
        return SuiteError("No stored event matches", "Widen --since or --where.")
    return SuiteError("There are no stored events", "Run `swapgate collect` or `swapgate capture`.")
