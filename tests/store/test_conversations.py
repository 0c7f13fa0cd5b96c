import json
import os
import random

import pytest

from swapgate_core.config import load_config
from swapgate_core.store import scan
from swapgate_daemon import forget
from swapgate_daemon.pipeline import Pipeline
from tests.support.stores import event, files_holding, open_client, rows, store_events

SESSIONS, TURNS = 6, 30


def agent_calls(*, named=True, clock=False):
    """Interleaved sessions whose calls each hold the whole history, and their distinct size."""
    draw = random.Random(0)
    histories, calls, distinct = [[] for _ in range(SESSIONS)], [], 0
    for number in range(SESSIONS * TURNS):
        history, text = histories[number % SESSIONS], draw.randbytes(400).hex(" ")
        history.append({"role": "user", "content": text})
        system = {"role": "system", "content": f"It is turn {number if clock else 0}."}
        session = f"s{number % SESSIONS}" if named else None
        calls.append(event(number, messages=[system, *history], session_id=session))
        history.append({"role": "assistant", "content": "Go on."})
        distinct += len(text)
    return calls, distinct


def store_in_runs(config, calls, runs=6):
    size = len(calls) // runs
    for start in range(0, len(calls), size):
        with Pipeline(config) as pipeline:
            store_events(pipeline, calls[start : start + size])


def parquet_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.parquet"))


@pytest.fixture
def config(project):
    return load_config(redaction={"profile": "none"})


@pytest.mark.parametrize("traffic", [{}, {"named": False, "clock": True}], ids=str)
def test_a_history_is_stored_once_and_reads_back_whole(config, traffic):
    calls, distinct = agent_calls(**traffic)
    store_in_runs(config, calls)
    assert parquet_bytes(config.data.root) < distinct
    with open_client(config, os.environ.get("OLDEST_DUCKDB", "")) as client:
        stored = client("select id, messages from traces order by ts")
    assert [(id_, json.loads(text)) for id_, text in stored] == [(c.id, c.messages) for c in calls]
    assert sum(len(part.events()) for part in scan.select(config)) == len(calls)


def test_it_stays_small_in_the_archive_and_after_an_erasure(project):
    config = load_config(redaction={"profile": "none"}, archive={"url": "archive"})
    calls, distinct = agent_calls()
    calls[-1].output = "zebra"
    with Pipeline(config) as pipeline:
        store_events(pipeline, calls)
    forget.erase_everywhere(config, forget.find(config, "zebra", text=True))
    assert rows(config, "select count(*) from traces") == [(len(calls) - 1,)]
    assert files_holding(project.root, "zebra") == []
    assert parquet_bytes(project.root) < distinct
