import time
from datetime import timedelta

import pytest

import swapgate
from swapgate_core.archive import erase as archived
from swapgate_core.archive.bucket import Archive
from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.event import Feedback, Reject
from swapgate_core.store import scan
from swapgate_core.store.tombstones import erased
from swapgate_core.times import parse_duration
from swapgate_daemon import forget
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.pipeline import Pipeline
from tests.support.stores import event, files_holding, open_client, rows, store_events

DAY = 86_400


def member(name, key="k" * 32, profile="default", url="archive", **settings):
    return load_config(
        data_dir=name,
        redaction={"key": key, "profile": profile},
        archive={"url": url, "collector": name},
        **settings,
    )


def ship(config, events):
    with Pipeline(config) as pipeline:
        store_events(pipeline, events)


def scanned(config, **selection):
    return sorted(e.id for part in scan.select(config, **selection) for e in part.events())


def test_files_are_partitioned_by_date_and_collector(project):
    ship(member("a"), [event(0), event(DAY)])
    folders = [
        p.parent.relative_to(project.root) for p in project.root.glob("archive/**/*.parquet")
    ]
    assert sorted(map(str, folders)) == [
        "archive/traces/date=2026-01-01/collector=a",
        "archive/traces/date=2026-01-02/collector=a",
    ]
    assert rows(member("a"), "select count(*) from segments") == [(0,)]


def test_a_batch_retried_onto_two_collectors_counts_once_and_the_whole_copy_wins():
    ship(member("a"), [event(0), event(1, messages=None, incomplete="no content")])
    ship(member("b"), [event(1), event(2)])
    with Pipeline(member("c")) as pipeline:
        store_events(pipeline, [event(2), event(3)])
        pipeline.call(lambda store: store.publish())
        expected = [event(n).id for n in range(4)]
        assert rows(member("c"), "select id, incomplete from traces order by 1") == [
            (event_id, None) for event_id in expected
        ]
        assert scanned(member("c"), where="incomplete is null") == scanned(member("c")) == expected
    assert scanned(member("reader")) == expected
    assert scanned(member("reader"), where="incomplete is not null") == []


def test_a_reject_retried_onto_two_collectors_counts_once():
    reject = Reject(id="1", source="otel", place="here", reason="bad", content="{")
    for name in "ab":
        with Pipeline(member(name)) as pipeline:
            pipeline.submit(Batch("otel", rejects=[reject])).result()
    assert rows(member("reader"), "select count(*) from rejects") == [(1,)]


def test_a_stopping_collector_ships_everything_once():
    bare = event(0, messages=None, incomplete="no content", span_id="1")
    for _ in range(2):
        ship(member("a"), [bare, event(1, ts=-DAY)])
        assert scanned(member("reader")) == scanned(member("a")) == [event(0).id, event(1).id]


def test_sql_gives_what_a_local_store_gives():
    events = [
        event(n, ts=1e9 + n * 9000, model=[None, "a", "b"][n % 3], cost_usd=n % 4 or None)
        for n in range(40)
    ]
    ship(load_config(), events)
    ship(member("a"), [*events[:30], event(99, "ada@example.com")])
    ship(member("b"), events[20:])
    forget.erase_everywhere(member("a"), forget.find(member("a"), "ada@example.com"))
    for query in (
        "from traces order by ts desc limit 3",
        "select id from traces order by cost_usd desc nulls first, id limit 12",
        "select id from traces where model is null or cost_usd > 2 order by 1",
        "select id from traces where model not in ('a') and tools is null order by 1",
        "select id from traces where model is distinct from 'a' order by 1",
        "select id from traces where ts::date = '2001-09-10' order by 1",
        "select id from traces where ts > timestamptz '2001-09-11 00:00+05' order by 1",
        "select count(*) from traces a join traces b on a.model is not distinct from b.model",
        "select id from traces where ts = (select max(ts) from traces)",
        "select count(*) from (from traces limit 35)",
        "select messages[0].role, count(*) from traces group by 1",
    ):
        assert rows(member("reader"), query) == rows(load_config(), query), query


def test_only_the_dates_asked_for_are_read(project):
    ship(member("a"), [event(0), event(1, ts=time.time())])
    next(project.root.glob("archive/traces/date=2026-01-01/*/*")).write_text("not Parquet")
    assert scanned(member("reader"), since=parse_duration("1d")) == [event(1).id]
    assert rows(member("reader"), "select id from traces where ts > '2026-06-01'") == [
        (event(1).id,)
    ]


@pytest.mark.parametrize("difference", [{"key": "x" * 32}, {"profile": "none"}])
def test_a_collector_with_another_key_or_profile_is_refused(difference):
    ship(member("a"), [event(0)])
    with pytest.raises(UsageError, match="differ in the archive"):
        Pipeline(member("b", **difference))
    assert rows(member("a"), "select count(*) from traces") == [(1,)]


def test_events_of_another_profile_are_not_shipped():
    ship(load_config(data_dir="a", redaction={"key": "k" * 32, "profile": "none"}), [event(0)])
    with pytest.raises(UsageError, match="profile none"):
        Pipeline(member("a"))


def test_an_outage_delays_shipping_and_loses_nothing(project):
    blocker = project.write("archive", "a file where the folder should be")
    ship(member("a"), [event(0)])
    assert rows(load_config(data_dir="a"), "select count(*) from traces") == [(1,)]
    blocker.unlink()
    ship(member("a"), [])
    assert rows(member("reader"), "select count(*) from traces") == [(1,)]


def test_forget_reaches_the_archive_and_what_other_collectors_still_hold(project):
    hers = "ada@example.com has a zebra"
    ship(member("a"), [event(0, hers), event(1)])
    with Pipeline(member("b")) as other:
        store_events(other, [event(2, hers), event(3)])
        found = forget.find(member("a"), "ada@example.com")
        forget.erase_everywhere(member("a"), found)
    assert found.events == 1
    assert scanned(member("reader")) == [event(1).id, event(3).id]
    for trace in ("zebra", "EMAIL_"):
        assert files_holding(project.root, trace) == []


def test_a_collector_finishes_a_forget_that_was_killed(project, monkeypatch):
    ship(member("a"), [event(0, "ada@example.com has a zebra"), event(1)])
    shipped = next(project.root.glob("archive/traces/*/*/*"))
    shipped.with_name(f".{shipped.name}.0.tmp").write_text("half a zebra")
    found = forget.find(member("a"), "ada@example.com")
    archived.request_erasure(Archive(member("a").archive), found.tombstones, [], b"")
    monkeypatch.setattr(archived, "ABANDONED_AFTER", timedelta(0))
    ship(member("a"), [])
    assert scanned(member("reader")) == [event(1).id]
    assert files_holding(project.root, "zebra") == []


def test_an_upload_that_a_forget_missed_is_erased_after_a_restart(project, monkeypatch):
    write = Archive.write

    def overtaken_and_cut_off(archive, path, table):
        forget.erase_everywhere(member("reader"), forget.find(member("reader"), "ada@example.com"))
        write(archive, path, table)
        raise OSError("The connection was lost")

    with monkeypatch.context() as patch:
        patch.setattr(Archive, "write", overtaken_and_cut_off)
        ship(member("a"), [event(0, "ada@example.com has a zebra"), event(1)])
    assert files_holding(project.root / "archive", "zebra")
    ship(member("a"), [])
    assert scanned(member("reader")) == [event(1).id]
    assert files_holding(project.root, "zebra") == []


def test_retention_applies_to_the_archive():
    ship(member("a"), [event(0, ts=time.time() - 40 * DAY), event(1, ts=time.time())])
    ship(member("b", store={"retention": "30d"}), [])
    assert scanned(member("reader")) == [event(1).id]


def test_a_machine_with_only_the_archive_clusters_it_in_a_private_folder(project):
    messages = [{"role": "system", "content": "Sort the ticket into a queue, in one word."}]
    ship(member("a"), (event(n, messages=messages) for n in range(5)))
    assert swapgate.clusters(config=member("reader")).calls == 5
    assert (project.root / "reader" / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("value", ["ada@example.com", "Jo Tester"])
def test_erased_calls_do_not_return_through_another_collector(project, value):
    hers = [event(number, f"{value} has a zebra") for number in range(2)]
    ship(member("a"), [hers[0], event(2)])
    with Pipeline(member("b")) as other:
        store_events(other, [hers[1]])
        forget.erase_everywhere(member("reader"), forget.find(member("reader"), value, text=True))
    ship(member("new"), [hers[0]])
    ship(member("b"), hers)
    assert scanned(member("reader")) == [event(2).id]
    assert erased(member("elsewhere"), [event(n).id for n in range(3)]) == {e.id for e in hers}
    assert files_holding(project.root, "zebra") == files_holding(project.root, value) == []


def test_a_shipped_segment_that_a_reader_holds_is_erased_too(project):
    with Pipeline(load_config(data_dir="a", redaction={"key": "k" * 32})) as pipeline:
        store_events(pipeline, [event(0, "ada@example.com has a zebra")], sealed=True)
    with open_client(member("a")):
        ship(member("a"), [])
        assert files_holding(project.root / "a", "zebra")
        forget.erase_everywhere(member("reader"), forget.find(member("reader"), "ada@example.com"))
        ship(member("a"), [])
        assert files_holding(project.root, "zebra") == []


def test_forget_without_the_archives_settings_says_that_it_is_not_done():
    ship(member("a"), [event(0, "ada@example.com")])
    alone = load_config(data_dir="a", redaction={"key": "k" * 32})
    [step] = forget.erase_everywhere(alone, forget.find(alone, "ada@example.com")).steps()
    assert member("a").archive.url in step


def test_feedback_is_shipped():
    with Pipeline(member("a")) as pipeline:
        rating = Feedback(id="1", source="feedback", name="thumbs", response_id="r", score=0)
        pipeline.submit(Batch("feedback", feedback=[rating])).result()
    assert rows(member("reader"), "select name, score from feedback") == [("thumbs", 0)]
