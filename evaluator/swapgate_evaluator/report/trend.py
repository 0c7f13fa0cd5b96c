"""The history of runs, and those among them that can be set side by side."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError
from swapgate_core.history import PastRun, past_runs, read_ledger
from swapgate_core.history.ledger import is_live
from swapgate_evaluator.receipt.link import link_of
from swapgate_evaluator.receipt.model import Receipt

_RUNS = 30


class Point(NamedTuple):
    started_at: str
    outcome: str  # a verdict, or "unfinished"
    baseline: float | None = None  # pass rates
    candidate: float | None = None
    other_suite: bool = False  # the suite has changed since


def all_runs(data: DataDir) -> list[PastRun]:
    """Of every suite, oldest first, each with its newest receipt."""
    ledger = read_ledger(data)
    newest = {link.run_id: link for link in ledger.receipts}
    return [
        PastRun(run, newest.get(run.id), run.id not in newest and is_live(data, run), None)
        for run in ledger.runs
    ]


def series(runs: list[PastRun]) -> list[tuple[PastRun, list[Point]]]:
    """Each test that was run more than once, with its newest run. The most recent comes first."""
    groups = defaultdict(list)
    for past in reversed(runs):
        if past.receipt and past.run.kind in ("compare", "eval"):
            groups[past.run.suite, past.run.candidate, _test(past)].append(past)
    return [(group[0], _points(group[::-1])) for group in groups.values() if group[1:]]


def trend_of(data: DataDir, receipt: Receipt) -> list[Point]:
    """The runs of the same test, ending with the receipt's. Empty if it is the first."""
    if receipt.kind not in ("compare", "eval"):
        return []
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
    if not runs:
        return []
    started = replace(runs[0].run, started_at=receipt.started_at)
    own = PastRun(started, link_of(receipt), False, None)
    same = [past for past in runs if not past.live and _test(past) in (None, _test(own))]
    return _points([*same, own]) if same else []


def _test(past: PastRun) -> tuple[object, ...] | None:
    """What must be the same for two runs' rates to be comparable. Unknown without a receipt."""
    if not (link := past.receipt):
        return None
    baseline = link.baseline if past.run.kind == "compare" else None
    return past.run.kind, baseline, link.partial and link.id, *sorted(link.prompts)


def _points(runs: list[PastRun]) -> list[Point]:
    newest = runs[-1].receipt
    return [
        Point(run.started_at, "unfinished")
        if not (link and newest)
        # Its rates count the cases that it could not decide as failed.
        else Point(run.started_at, link.verdict)
        if link.verdict == "inconclusive"
        else Point(
            run.started_at,
            link.verdict,
            link.baseline_pass_rate,
            link.candidate_pass_rate,
            link.suite_hash != newest.suite_hash,
        )
        for run, link, *_ in runs[-_RUNS:]
    ]
