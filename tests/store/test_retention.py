import resource
import time
from datetime import timedelta

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import StoreError
from swapgate_core.store import resends, scan
from swapgate_core.store.tombstones import expired_before
from swapgate_core.times import utc_now
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.status import read_status
from tests.support.stores import event, files_holding, open_client, rows, store_events

DAY = 86_400


def retaining(age="30d", **settings):
    return load_config(store={"retention": age}, **settings)


def run(config, events=(), **how):
    with Pipeline(config) as pipeline:
        return store_events(pipeline, events, **how).stored


def aged(number, days, text="Hello"):
    return event(number, text, ts=time.time() - days * DAY)


def count(config):
    return rows(config, "select count(*) from traces")[0][0]


@pytest.fixture
def set_clock(monkeypatch):
    def ahead(days):
        for module in ("erasure.clock", "archive.erase"):
            later = lambda: utc_now() + timedelta(days=days)  # noqa: E731
            monkeypatch.setattr(f"swapgate_core.{module}.utc_now", later)

    return ahead


def test_it_is_off_by_default_and_then_leaves_no_old_byte_and_says_so(project, config, caplog):
    run(config, [aged(0, 99, "zebra")], sealed=True)
    run(config, [aged(1, 99, "zebra"), aged(2, 0)], sealed=True)
    run(config, [aged(3, 99, "zebra"), aged(4, 0)])
    assert (count(config), expired_before(config)) == (5, None)
    run(retaining())
    assert rows(config, "select id from traces order by 1") == [(event(2).id,), (event(4).id,)]
    assert files_holding(project.data, "zebra") == []
    assert "erased 3 records" in caplog.text
    assert read_status(config).tables["expired"][0]["records"] == 3
    assert (utc_now() - expired_before(config)).days == 30


def test_what_is_imported_after_retention_is_turned_off_has_not_expired(config):
    run(retaining())
    run(config, [aged(0, 99)])
    assert (utc_now() - expired_before(config)).days == 99


def test_a_jump_of_the_clock_counts_only_once_it_has_held(config, set_clock, caplog):
    run(config, [aged(0, 1)], sealed=True)
    for days, left in ((365, 1), (365, 1), (0, 1), (2, 1), (40, 1), (41.1, 0)):
        set_clock(days)
        run(retaining())
        assert count(config) == left
    assert "The clock has jumped" in caplog.text


def test_a_new_collector_with_a_wrong_clock_does_not_empty_the_archive(set_clock):
    fleet = {"redaction": {"key": "k" * 32}, "archive": {"url": "archive"}}
    run(load_config(data_dir="a", **fleet), [aged(0, 1)])
    set_clock(365)
    run(retaining(data_dir="b", **fleet))
    assert count(load_config(data_dir="a", **fleet)) == 1


@pytest.mark.parametrize("settings", [{}, {"archive": {"url": "archive"}}], ids=["local", "fleet"])
def test_an_event_from_the_future_expires_by_its_arrival(set_clock, settings):
    config = retaining("1d", **settings)
    run(config, [aged(0, -30_000), aged(1, -0.9)])
    assert count(config) == 2
    set_clock(1.1)
    run(config)
    assert rows(config, "select id from traces") == [(event(1).id,)]


def test_open_readers_keep_expired_segments_until_they_close(project, config):
    run(config, [aged(0, 99, "zebra")], sealed=True)
    with open_client(config) as client:
        run(retaining())
        assert client("select count(messages) from traces") == [[1]]
    run(config, [aged(1, 99, "zebra")], sealed=True)
    parts = scan.select(config)
    run(retaining())
    assert sum(len(part.events()) for part in parts) == 1
    del parts
    run(config)
    assert files_holding(project.data, "zebra") == []


def test_expired_segments_go_even_when_nothing_can_be_written(project, config):
    run(config, [aged(0, 99, "zebra")], sealed=True)
    run(config, [aged(1, 0)], sealed=True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(StoreError):
            Pipeline(retaining())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(list(project.data.rglob("*.parquet"))) == 1
    assert run(config, [aged(2, 0)]) == 1
    assert count(config) == 2


def test_resend_ids_are_bounded_and_an_older_resend_is_still_known(config, monkeypatch):
    monkeypatch.setattr(resends, "RECENT_IDS", 10)
    events = [event(0, ts=4e9), event(1, ts=None), *map(event, range(2, 60))]
    events[1].ts = None
    for start in range(0, 60, 20):
        run(config, events[start : start + 20], sealed=True)
    with Pipeline(config) as pipeline:
        assert pipeline.call(lambda store: len(store.sql.table("seen"))) == 11
        assert store_events(pipeline, [*events, event(99, ts=5)]).stored == 1
