"""The review page, through the requests that it makes."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx2

from benchmarks.lab import SUITE, SWAPGATE, Lab
from benchmarks.process import PATIENCE_SECONDS, Row, expect


def page(lab: Lab) -> Iterator[Row]:
    """How long the page waits for `swapgate review`. The browser's drawing is not included."""
    for cases in (100, lab.scaled(10_000)):
        project = lab.fresh()
        project.draft_all(cases)
        for step, seconds in _steps(project).items():
            yield {"Step": step, "Cases": cases, "Seconds": seconds}


@contextlib.contextmanager
def _session(lab: Lab) -> Iterator[Callable[..., Any]]:
    """Start a review of the suite. Yields a function that calls its actions."""
    with lab.start(*SWAPGATE, "review", SUITE, "--no-open") as server:
        url, token = server.announced(r"(http\S+)\?token=(\S+)\n").groups()
        with httpx2.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as client:

            def act(action: str, **arguments: object) -> Any:
                reply = client.post(f"/api/{action}", json=arguments)
                expect(f"the status of {reply.text[:200]}", reply.status_code, 200)
                return reply.json()

            client.headers["authorization"] = f"Bearer {token}"
            client.headers["authorization"] = f"Bearer {act('enter')['key']}"
            yield act
        server.finish()


def _steps(lab: Lab) -> dict[str, float]:
    check = {"check": "not_contains", "text": "out of stock"}
    actions: dict[str, tuple[str, dict[str, object]]] = {
        "Load": ("view", {"cursor": {}}),
        "Add a check": ("put-check", {"place": {"revision": 0, "cluster": 0}, "fields": check}),
        "Save": ("save", {}),
        "Approve": ("approve", {"revision": 1, "by": "benchmark"}),
    }
    started = time.perf_counter()
    with _session(lab) as act:
        steps = {"Start": time.perf_counter() - started}
        for step, (action, arguments) in actions.items():
            started = time.perf_counter()
            act(f"suite.{action}", file=SUITE, **arguments)
            steps[step] = time.perf_counter() - started
    expect("the edit is saved", check["text"] in (lab.folder / SUITE).read_text(), True)
    return steps
