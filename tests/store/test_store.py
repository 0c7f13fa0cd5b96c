import resource
import shutil
import signal
import stat
from datetime import timedelta

import duckdb
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from swapgate_core.config import load_config
from swapgate_core.errors import StoreError, UsageError
from swapgate_core.store import scan
from swapgate_core.store.live import Store
from swapgate_core.store.schema import quote
from swapgate_core.store.sealing import merge_small
from swapgate_daemon.pipeline import Pipeline
from tests.support.project import Project, eventually
from tests.support.stores import event, open_client, rows, store_events
from tests.support.traffic import START, export, export_request

STEPS = st.lists(st.tuples(st.lists(st.integers(0, 30)), st.booleans()), max_size=4)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=1, max_size=2))
def test_each_event_is_stored_once_across_seals_and_restarts(tmp_path_factory, sessions):
    config, sent = load_config(data_dir=tmp_path_factory.mktemp("store")), set()
    for steps in sessions:
        with Pipeline(config) as pipeline:
            for numbers, sealed in steps:
                outcome = store_events(pipeline, map(event, numbers), sealed=sealed)
                assert outcome.stored == len(set(numbers) - sent)
                assert outcome.duplicates == len(numbers) - outcome.stored
                sent.update(numbers)
    assert rows(config, "select id from traces order by 1") == [
        (event(n).id,) for n in sorted(sent)
    ]


def test_a_resend_is_recognised_however_many_overlapping_batches_came_since(config):
    batches = [
        [event(n, ts=START + n % 5000 * 2 + n // 5000 * 4000) for n in range(first, first + 5000)]
        for first in range(0, 30_000, 5000)
    ]
    with Pipeline(config) as pipeline:
        for count, batch in enumerate(batches, 1):
            assert store_events(pipeline, batch).stored == len(batch)
            for earlier in batches[:count]:
                assert store_events(pipeline, earlier[-1:]).duplicates == 1


def test_a_reader_keeps_its_snapshot_while_small_segments_are_merged(project, config):
    with Pipeline(config) as pipeline:
        for number in range(8):
            store_events(pipeline, [event(number)], sealed=True)
        pipeline.call(lambda store: store.publish())
        with open_client(config) as early:
            pipeline.call(merge_small)
            store_events(pipeline, [event(8)])
            pipeline.call(lambda store: store.delete_replaced())
            assert early("select count(distinct id) from traces") == [[8]]
    assert len(list(config.data.segments.rglob("*.*"))) == 1
    assert project.query("select count(*) as n from segments") == [{"n": 1}]
    assert project.query("select count(*) as n from traces") == [{"n": 9}]


def test_the_folder_is_private_and_the_snapshot_read_only(config):
    with Pipeline(config):
        pass
    assert stat.S_IMODE(config.data.root.stat().st_mode) == 0o700
    assert stat.S_IMODE(config.data.snapshot.stat().st_mode) == 0o440
    assert (config.data.root / ".gitignore").read_text() == "*\n"


def test_a_moved_folder_opens_whatever_its_name(project, config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, map(event, range(3)), sealed=True)
    elsewhere = Project(project.root / "it's [new] a=b *")
    shutil.move(project.data, elsewhere.data)
    assert elsewhere.query("select count(*) as n from traces") == [{"n": 3}]
    assert rows(load_config(data_dir=elsewhere.data), "select count(*) from traces") == [(3,)]
    with duckdb.connect() as other:
        other.execute(f"attach {quote(elsewhere.data / 'traces.duckdb')} as store (read_only)")
        assert other.execute("select count(*) from store.traces").fetchall() == [(3,)]


def test_what_a_killed_collector_acknowledged_is_read_without_a_restart(project):
    with project.collector() as collector:
        export(collector.grpc, export_request(range(5)))
        eventually(lambda: project.query("from traces"))
        export(collector.grpc, export_request(range(5, 10)))
        collector.process.send_signal(signal.SIGKILL)
    assert (
        project.run("sql", "select count(*) n from traces", "--format", "csv").stdout == "n\n10\n"
    )


def test_a_full_disk_refuses_the_batch_and_the_store_recovers(config):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    large = [event(number, "word " * 20_000) for number in range(1, 21)]
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0)])
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
        try:
            with pytest.raises(StoreError):
                store_events(pipeline, large)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert store_events(pipeline, large).stored == 20
    assert rows(config, "select count(*), count(distinct id) from traces") == [(21, 21)]


def test_a_failed_merge_does_not_cost_its_segments(config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0)], sealed=True)
    with Store(config.data) as store:
        with pytest.raises(StoreError), store.transaction():
            store.swap_segments(store.segments, [])
            raise OSError("No space left on device")
        store.unpublished = False
        store.delete_replaced()
    assert rows(config, "select count(*) from traces") == [(1,)]


def test_a_snapshot_that_a_crash_tore_is_made_again(config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0)])
    config.data.snapshot.unlink()
    config.data.snapshot.write_bytes(b"torn")
    config.data.unclosed.touch()
    assert rows(config, "select count(*) from traces") == [(1,)]


def test_a_selection_means_what_it_does_in_the_view(config):
    def selected(**selection):
        return [e.id for part in scan.select(config, **selection) for e in part.events()]

    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0, params={"seed": 1}, output="text")], sealed=True)
        store_events(pipeline, [event(1, params={"seed": 1}), event(2, params={"seed": 2})])
    for where in ("params.seed = 1", "MESSAGES[0].role = '\"user\"' and (params->>'seed') = '1'"):
        assert selected(where=where) == [event(0).id, event(1).id]
    assert selected(since=timedelta(0)) == []
    with pytest.raises(UsageError, match="--where"):
        selected(where="output::int = 1")
    parts = scan.select(config)
    parts[0].source.unlink()
    with pytest.raises(StoreError, match="run this again"):
        parts[0].events()


def test_a_newer_store_is_refused_by_its_version(project, config):
    with Pipeline(config) as pipeline, pipeline.call(lambda store: store).transaction():
        pipeline.call(lambda store: store.set_state({"version": "99"}))
    for opening in (lambda: Pipeline(config), lambda: rows(config, "from traces")):
        with pytest.raises(StoreError, match="format 99"):
            opening()


@pytest.mark.parametrize(("other", "mode"), [("lost+found", 0o700), ("theirs", 0o755)])
def test_nothing_is_open_to_others_in_a_folder_that_was_there(config, other, mode):
    root = config.data.root
    (root / other).mkdir(parents=True)
    root.chmod(0o755)
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0)], sealed=True)
        store_events(pipeline, [event(1)])
        pipeline.call(Store.publish)
        ours = [p for p in root.rglob("*") if p.is_file() and p.name != ".gitignore"]
        assert {config.data.live_log, config.data.journal} <= set(ours)
        assert [path.name for path in ours if path.stat().st_mode & mode & 0o077] == []
    assert stat.S_IMODE(root.stat().st_mode) == mode


def test_a_folder_shared_with_a_group_stays_shared(config):
    with Pipeline(config):
        config.data.root.chmod(0o750)
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0)], sealed=True)
    for path in (config.data.snapshot, config.data.segments, *config.data.segments.glob("*/*")):
        assert path.stat().st_mode & 0o044 == 0o040
