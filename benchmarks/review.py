"""The review page, through the requests that it makes."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import httpx2

from benchmarks.lab import SUITE, SWAPGATE, Lab
from benchmarks.process import PATIENCE_SECONDS, Row, expect


def page(lab: Lab) -> Iterator[Row]:
    """How long the page waits for `swapgate review`. The browser's drawing is not included."""
    for cases in (100, lab.scaled(10_000)):
        project = lab.fresh()
        project.draft_all(cases)
        for step, seconds in _session(project).items():
            yield {"Step": step, "Cases": cases, "Seconds": seconds}


def _session(lab: Lab) -> dict[str, float]:
    steps, started = {}, time.perf_counter()
    with lab.start(*SWAPGATE, "review", SUITE, "--no-open") as server:
        url, token = server.announced(r"(http\S+)\?token=(\S+)\n").groups()
        steps["Start"] = time.perf_counter() - started
        with httpx2.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as client:

            def act(step: str, action: str, **arguments: object) -> Any:
                started = time.perf_counter()
                reply = client.post(f"/api/{action}", json={"file": SUITE, **arguments})
                steps[step] = steps.get(step, 0) + time.perf_counter() - started
                expect(f"the status of {reply.text[:200]}", reply.status_code, 200)
                return reply.json()

            client.headers["authorization"] = f"Bearer {token}"
            client.headers["authorization"] = f"Bearer {act('Load', 'enter')['key']}"
            act("Load", "suite.view", cursor={})
            check = {"check": "not_contains", "text": "out of stock"}
            act("Add a check", "suite.put-check", place={"revision": 0, "cluster": 0}, fields=check)
            act("Save", "suite.save")
            expect("the edit is saved", check["text"] in (lab.folder / SUITE).read_text(), True)
            act("Approve", "suite.approve", revision=1, by="benchmark")
        server.finish()
    return steps
