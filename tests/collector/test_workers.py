"""Under load, other processes decode. Nothing may depend on them."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from swapgate_core.parallel import cores
from tests.support.project import eventually
from tests.support.traffic import export, export_request

pytestmark = pytest.mark.skipif(cores() < 2, reason="one core has no use for workers")

SIZE = 500
QUESTION = "I am buyer{}@example.com. " + "Where is my order? " * 50


def load():
    return [export_request(range(n * SIZE, (n + 1) * SIZE), QUESTION) for n in range(24)]


def test_spans_are_stored_once_and_redacted_although_workers_are_killed(project):
    with project.collector() as collector, ThreadPoolExecutor(4) as senders:
        killed = 0
        for done, _ in enumerate(senders.map(partial(export, collector.grpc), load())):
            for child in psutil.Process(collector.process.pid).children() if done % 4 == 0 else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
                    killed += 1
    assert killed
    counted = "count(*) as n, count(distinct id) as ids, count_if(messages like '%@%') as raw"
    assert project.query(f"select {counted} from traces") == [
        {"n": 12_000, "ids": 12_000, "raw": 0}
    ]


def test_workers_end_with_a_collector_that_is_killed(project):
    with project.collector() as collector, ThreadPoolExecutor(4) as senders:
        list(senders.map(partial(export, collector.grpc), load()))
        workers = psutil.Process(collector.process.pid).children()
        collector.process.kill()
    assert workers
    eventually(lambda: not any(map(at_work, workers)))


def at_work(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
