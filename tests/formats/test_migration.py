"""A store of the first format grows the newer columns."""

import os
import shutil
import subprocess
import sys
import tarfile

import pyarrow.parquet as pq
import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import StoreError
from swapgate_core.store import scan
from swapgate_core.store.repair import repair
from swapgate_daemon.pipeline import Pipeline
from tests.formats.sample import SAMPLES
from tests.support.stores import event, open_client, rows, store_events

KILLED_HALFWAY = """
import os
from swapgate_core.config import load_config
from swapgate_core.store import live, migrations

migrations.to_table = lambda *_: os._exit(9)
live.Store(load_config().data)
"""
COUNTS = "select count(*), count(messages), count(attributes), sum(cached_tokens) from traces"


@pytest.fixture(autouse=True)
def first_format(project):
    with tarfile.open(SAMPLES / "0.1.0.tar.xz") as packed:
        packed.extractall(project.root, filter="tar")


def add_a_newer_event(config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0, attributes={"a": 1}, cached_tokens=7)], sealed=True)


def test_a_kill_halfway_loses_nothing_and_old_and_new_files_are_one_table():
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY]).returncode == 9
    config = load_config()
    assert rows(config, COUNTS) == [(50, 50, 0, None)]
    parts = scan.select(config, where="attributes is null")
    assert sum(len(part.events()) for part in parts) == 50
    add_a_newer_event(config)
    assert rows(config, COUNTS) == [(51, 51, 1, 7)]


@pytest.mark.parametrize("library", ["", os.environ.get("OLDEST_DUCKDB")], ids=["ours", "oldest"])
def test_a_stock_client_reads_segments_of_both_formats(project, library):
    if library is None:
        pytest.skip("OLDEST_DUCKDB names no install")
    project.write("swapgate.toml", "")
    add_a_newer_event(config := load_config())
    with open_client(config, library) as client:
        assert client(COUNTS) == [[41, 41, 1, 7]]
        assert client("select count(*) from feedback") == [[0]]


def test_only_files_that_the_first_format_replaced_are_deleted(project):
    project.write("swapgate.toml", "")
    segment = max(project.data.glob("segments/traces/*"))
    replaced = shutil.copy(segment, segment.with_name("replaced.parquet"))
    unknown = shutil.copy(next(project.root.glob("archive/traces/*/*/*")), segment.parent)
    table = pq.read_table(unknown, partitioning=None)
    pq.write_table(table.set_column(0, "id", table["response_id"]), unknown)
    with pytest.raises(StoreError, match="does not list"):
        Pipeline(load_config())
    repair(load_config().data, lambda damage: True)
    assert not replaced.exists()
    assert rows(load_config(), "select count(*) from traces") == [(50,)]
