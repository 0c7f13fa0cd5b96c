"""The screens of `swapgate ui` on a large store and a large run."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.lab import COMPARE, RECEIPT, SUITE, Lab
from benchmarks.process import Row, expect
from benchmarks.review import session
from benchmarks.store import fill


def screens(lab: Lab) -> Iterator[Row]:
    """How long the browser waits for each screen, the first time and again. It does not draw."""
    project, events = lab.fresh(), lab.scaled(1_000_000, 1000)
    fill(project, events, 20)
    with session(project, "ui") as act:
        yield from (
            {"Screen": "", "Size": f"{events:,} events"} | row for row in traffic_screens(act)
        )
    project, cases = lab.fresh(), lab.scaled(10_000)
    project.draft_all(cases)
    project.approve()
    with project.models():
        project.swapgate(COMPARE)
    receipt = json.loads((project.folder / RECEIPT).read_bytes())
    with session(project, "ui") as act:
        rows = run_screens(act, receipt["id"], receipt["cases"][-1]["id"])
        yield from ({"Screen": "", "Size": f"{cases:,} cases"} | row for row in rows)


def traffic_screens(act: Callable[..., Any]) -> Iterator[Row]:
    started = time.perf_counter()
    while not (template := re.search(r"template=([\w.-]+)", _html(act, "traffic"))):
        time.sleep(0.2)
    yield {
        "Screen": "Grouping a new store, with progress",
        "First, s": time.perf_counter() - started,
    }
    yield _timed(act, "Traffic", "traffic")
    yield _timed(act, "Traffic of one template", "traffic", template=template[1])
    yield _timed(act, "Calls", "calls")
    yield _timed(act, "Calls, first page of a search", "calls", q="no such words")
    call = re.findall(r"/call\?id=(\w+)", _html(act, "calls"))[-1]
    yield _timed(act, "Calls, search for an id", "calls", q=call)
    yield _timed(act, "One call and its trace", "call", id=call, view="thread")


def run_screens(act: Callable[..., Any], run: str, case: str) -> Iterator[Row]:
    yield _timed(act, "Runs", "runs")
    yield _timed(act, "Report", "run", id=run)
    yield _timed(act, "Cases", "cases", run=run)
    yield _timed(act, "Cases, search", "cases", run=run, q="no such words")
    yield _timed(act, "One run against another", "diff", a=run, b=run)
    yield _timed(act, "Blind review", "review", run=run)
    yield _timed(act, "Signature, which no screen waits for", "signature", id=run)
    expect("the receipt verifies", "Signed with" in _html(act, "signature", id=run), True)
    yield _timed(act, "One case", "case", run=run, id=case)
    yield _timed(act, "Opening its suite", "suite", file=SUITE)


def _timed(act: Callable[..., Any], label: str, screen: str, **query: str) -> Row:
    row: Row = {"Screen": label}
    for column in ("First, s", "Again, s"):
        started = time.perf_counter()
        _html(act, screen, **query)
        row[column] = time.perf_counter() - started
    return row


def _html(act: Callable[..., Any], screen: str, **query: str) -> str:
    return str(act("screen", name=screen, query=query)["html"])
