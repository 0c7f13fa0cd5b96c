"""Under load, other processes decode. Nothing may depend on them."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import loky
import psutil
import pytest

from tests.support.traffic import export, export_request

pytestmark = pytest.mark.skipif(loky.cpu_count() < 2, reason="one core has no use for workers")

SIZE = 500
QUESTION = "I am buyer{}@example.com. " + "Where is my order? " * 50


def test_spans_are_stored_once_and_redacted_although_workers_are_killed(project):
    requests = [export_request(range(n * SIZE, (n + 1) * SIZE), QUESTION) for n in range(24)]
    with project.collector() as collector, ThreadPoolExecutor(4) as senders:
        killed = 0
        for _ in senders.map(lambda request: export(collector.grpc, request), requests):
            children = psutil.Process(collector.process.pid).children() if not killed else []
            for child in children:
                with contextlib.suppress(psutil.NoSuchProcess):
                    if "LokyProcess" in " ".join(child.cmdline()):
                        child.kill()
                        killed += 1
    assert killed
    counted = "count(*) as n, count(distinct id) as ids, count_if(messages like '%@%') as raw"
    assert project.query(f"select {counted} from traces") == [
        {"n": 12_000, "ids": 12_000, "raw": 0}
    ]
