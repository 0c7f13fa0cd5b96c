import shutil
import signal
from pathlib import Path

import duckdb
import pytest

from swapgate_core.errors import StoreError
from swapgate_core.store import scan
from swapgate_core.store.repair import repair
from swapgate_core.store.sealing import merge_small
from swapgate_daemon import forget
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.status import read_status
from tests.support.stores import event, files_holding, open_client, rows, store_events
from tests.support.traffic import export, export_request


def numbers(config):
    return [int(id_, 16) for (id_,) in rows(config, "select id from traces order by id")]


def repaired(config):
    return repair(config.data, lambda damage: True)


def add(config, events, **how):
    with Pipeline(config) as pipeline:
        return store_events(pipeline, events, **how).stored


@pytest.fixture
def segment(config):
    """Stores 0-2 and 3-5 in segments and 6-8 hot, and returns the first segment."""
    with Pipeline(config) as pipeline:
        for start in (0, 3, 6):
            store_events(pipeline, map(event, range(start, start + 3)), sealed=start < 6)
    return min(config.data.segments.rglob("*.parquet"))


def cut(path):
    path.write_bytes(path.read_bytes()[:200])


def scramble(path):
    content = path.read_bytes()
    path.write_bytes(content[:4] + bytes(300) + content[304:])


def replace_by_empty(path):
    path.unlink()
    duckdb.connect(path).close()


@pytest.mark.parametrize("damage", [Path.unlink, cut, replace_by_empty])
def test_a_lost_database_stops_writers_and_is_rebuilt_whole(config, segment, damage):
    damage(config.data.live)
    with pytest.raises(StoreError, match=r"live\.duckdb.*swapgate repair"):
        Pipeline(config)
    assert repaired(config).kept == 9
    assert add(config, map(event, range(10))) == 1
    assert numbers(config) == list(range(10))


def test_segments_alone_are_enough(config, segment):
    config.data.live.unlink()
    config.data.snapshot.unlink()
    for command in (Pipeline, read_status, lambda config: forget.find(config, "a@example.com")):
        with pytest.raises(StoreError, match="swapgate repair"):
            command(config)
    assert "not yet sealed" in " ".join(repaired(config).problems)
    assert numbers(config) == list(range(6))


@pytest.mark.parametrize("damage", [Path.unlink, cut])
def test_a_lost_segment_is_named_and_its_records_can_be_sent_again(config, segment, damage):
    damage(segment)
    for command in (Pipeline, read_status, scan.select):
        with pytest.raises(StoreError, match=rf"{segment.name}.*swapgate repair"):
            command(config)
    assert repaired(config).lost == 3
    assert numbers(config) == list(range(3, 9))
    assert add(config, map(event, range(9))) == 3


def test_the_command_asks_first_and_keeps_what_it_cannot_read(project, config, segment):
    scramble(segment)
    assert segment.name in project.run("sql", "from traces", code=1).stderr
    assert "3 records from 2026-01-01" in project.run("repair", code=1).stdout
    assert segment.exists()
    assert "holds 6 records" in project.run("repair", "--yes").stdout
    [kept] = config.data.damaged.iterdir()
    assert kept.name in project.run("forget", "a@example.com", "--yes", code=1).stdout
    project.run("forget", "a@example.com", "--yes", "--delete-files")
    assert not kept.exists()


def test_a_healthy_store_is_left_alone(config, segment):
    assert repair(config.data, lambda damage: False).problems == []


def test_an_older_database_costs_no_newer_segment_and_brings_nobody_back(project, config, segment):
    add(config, [event(9, "ada@example.com has a zebra")])
    shutil.copy(config.data.live, "backup")
    add(config, [event(10)], sealed=True)
    forget.erase_everywhere(config, forget.find(config, "ada@example.com"))
    shutil.move("backup", config.data.live)
    with pytest.raises(StoreError, match="does not list"):
        Pipeline(config)
    repaired(config)
    assert numbers(config) == [*range(9), 10]
    assert files_holding(project.data, "zebra") == []


def test_replaced_segments_do_not_come_back(config, segment):
    with Pipeline(config) as pipeline:
        for number in range(9, 15):
            store_events(pipeline, [event(number)], sealed=True)
    with open_client(config):
        with Pipeline(config) as pipeline:
            pipeline.call(merge_small)
        assert segment.exists()
        config.data.live.unlink()
        repaired(config)
    assert numbers(config) == list(range(15))


def test_what_a_killed_collector_acknowledged_outlives_a_repair(project, config, segment):
    with project.collector() as collector:
        export(collector.grpc, export_request(range(100, 105)))
        collector.process.send_signal(signal.SIGKILL)
    segment.unlink()
    assert repaired(config).kept == 11
