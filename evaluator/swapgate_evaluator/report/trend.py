"""The runs that led up to a receipt."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError
from swapgate_core.history import past_runs
from swapgate_evaluator.receipt.model import Receipt

_RUNS = 30


class Point(NamedTuple):
    started_at: str
    outcome: str  # a verdict, or "unfinished"
    baseline: float | None = None  # pass rates
    candidate: float | None = None
    other_suite: bool = False  # the suite has changed since


def trend_of(data: DataDir, receipt: Receipt) -> list[Point]:
    """This candidate's runs on this suite, ending with the receipt's. Empty if it is the first."""
    try:
        runs = past_runs(data, receipt.suite.name, receipt.candidate.model, receipt.kind)
    except (StoreError, OSError):  # the receipt is still worth a report
        return []
    ids = [past.run.id for past in runs]
    if receipt.run_id in ids:
        runs = runs[: ids.index(receipt.run_id)]
    else:  # It was signed elsewhere, where the same name may mean another suite.
        runs = [
            past
            for past in runs
            if past.receipt
            and past.receipt.suite_hash == receipt.suite.hash
            and past.run.started_at < receipt.started_at
        ]
    points = [
        Point(
            run.started_at,
            link.verdict,
            link.baseline_pass_rate,
            link.candidate_pass_rate,
            link.suite_hash != receipt.suite.hash,
        )
        if link
        else Point(run.started_at, "unfinished")
        for run, link, live, _ in runs
        if not live
    ]
    before = receipt.baseline.pass_rate if receipt.baseline else None
    last = Point(receipt.started_at, receipt.verdict, before, receipt.candidate.pass_rate)
    return [*points, last][-_RUNS:] if points else []
