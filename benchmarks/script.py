"""A user's script that goes from a log to a verified receipt, and prints each step's seconds."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from collections.abc import Iterator


def main(log: str, suite: str, receipt: str) -> None:
    seconds = {}

    @contextlib.contextmanager
    def step(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[f"Python: `{name}`"] = time.perf_counter() - started

    with step("import swapgate"):
        import swapgate
    with step("capture"):
        swapgate.capture("litellm", log)
    with step("query"):
        swapgate.query("from traces")
    with step("clusters"):
        swapgate.clusters()
    with step("build_suite"):
        swapgate.build_suite(suite, cases="all")
    with step("approve"):
        swapgate.approve(suite, by="benchmark")
    with step("compare"):
        swapgate.compare(suite, baseline="old", candidate="new", out=receipt)
    with step("plan"):
        swapgate.plan(suite, baseline="old", candidates=["cheap"])
    with step("verify"):
        swapgate.verify(receipt)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
