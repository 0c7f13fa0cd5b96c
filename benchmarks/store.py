"""Work on stored traffic: queries, clustering, drafting, erasure and the archive."""

from __future__ import annotations

import json
from collections.abc import Iterator

from benchmarks import traffic
from benchmarks.ingest import ROUND, feed
from benchmarks.lab import SUITE, Lab
from benchmarks.process import Row, expect

_QUERIES = {
    "totals by model": "select model, count(*), sum(output_tokens) from traces group by 1",
    "search of every prompt": "select count(*) from traces where messages like '%beschädigt%'",
}


def queries(lab: Lab) -> Iterator[Row]:
    """Whole commands on stores of several sizes. `forget` erases one call in 5,000."""
    for events, templates in (
        (1000, 20),
        (lab.scaled(100_000), lab.scaled(2000)),
        (lab.scaled(1_000_000), 20),
    ):
        project = lab.fresh()
        fill(project, events, templates)
        for row in _jobs(project, events):
            yield row | {"Events": events, "Templates": templates}


def archive(lab: Lab) -> Iterator[Row]:
    """`capture` ships to a folder before it exits. A machine with no store then works from it."""
    events = lab.scaled(200_000)
    log = lab.write_log("calls.jsonl", traffic.ordinary(events))
    alone, shipping, reading = lab.fresh(), lab.fresh(), lab.fresh()
    for project in (shipping, reading):
        project.write("swapgate.toml", '[archive]\nurl = "../archive"\n')
    (lab.folder / "archive").mkdir()
    rows = [
        alone.swapgate("capture --from litellm", log).row("`capture`, no archive"),
        shipping.swapgate("capture --from litellm", log).row("`capture` and ship"),
    ]
    reading.expect_stored(events)
    for row in (*rows, *_jobs(reading, events, erase=False)):
        yield row | {"Events": events}


def fill(lab: Lab, events: int, templates: int) -> None:
    with lab.collector() as collector:
        for first in range(0, events, ROUND):
            count = min(ROUND, events - first)
            feed(collector, traffic.ordinary(count, first=first, templates=templates))


def _jobs(lab: Lab, events: int, *, erase: bool = True) -> Iterator[Row]:
    for name, query in _QUERIES.items():
        yield lab.swapgate("sql", query).row(f"`sql`, {name}")

    usage = lab.swapgate("clusters --json")
    found = json.loads(usage.output)
    expect("calls clustered", found["calls"], events)
    yield usage.row(f"`clusters`, which finds {len(found['templates']):,} templates")

    usage = lab.swapgate(f"build-evals --out {SUITE} --json")
    cases = sum(cluster["cases"] for cluster in json.loads(usage.output)["clusters"])
    expect("at least the default number of cases", cases >= min(300, events), True)
    yield usage.row(f"`build-evals`, {cases:,} cases")

    if erase:
        usage = lab.swapgate("forget --yes", traffic.PERSON)
        expect("events left", lab.count(), events - len(range(0, events, traffic.PERSON_EVERY)))
        yield usage.row("`forget`")
