"""A copy of the folder, taken while the store is open, is what a kill would leave."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swapgate_core.datadir import DataDir
from swapgate_core.errors import StoreError
from swapgate_core.event import TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.repair import repair
from swapgate_core.store.sealing import seal
from swapgate_core.tables import to_table
from tests.support.stores import event


def add(store, *numbers):
    with store.transaction():
        store.append("traces", store.claim(to_table(TraceEvent, list(map(event, numbers))))[0])


def killed(store):
    root = store.data.root
    return DataDir(Path(shutil.copytree(root, root.with_name("killed"))))


def numbers(data):
    with Store(data) as store:
        tables = [store.hot("traces"), *(segment.read(data) for segment in store.segments)]
    return sorted(int(id_, 16) for table in tables for id_ in table["id"].to_pylist())


@pytest.fixture
def left(tmp_path):
    """A killed store with event 0 in its database, and 1, 2 and 3 as entries of its journal."""
    with Store(DataDir(tmp_path / "data")) as store:
        add(store, 0)
        store.publish()
        for number in (1, 2, 3):
            add(store, number)
        return killed(store)


STEPS = st.tuples(st.sampled_from(["add", "add", "remove", "publish", "seal"]), st.integers(0, 4))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(STEPS, max_size=10))
def test_a_kill_keeps_exactly_what_was_committed(tmp_path_factory, steps):
    claimed, hot, sealed = set(), set(), set()
    with Store(DataDir(tmp_path_factory.mktemp("store") / "data")) as store:
        for step, number in steps:
            if step == "add":
                add(store, number, number + 1)
                hot |= {number, number + 1} - claimed
                claimed |= hot
            elif step == "remove":
                with store.transaction():
                    store.remove_hot("traces", [event(number).id])
                hot.discard(number)
            elif step == "seal":
                seal(store)
                hot, sealed = set(), sealed | hot
            else:
                store.publish()
        data = killed(store)
    with Store(data) as store:
        add(store, 9, *claimed)
    assert numbers(data) == sorted({9, *hot, *sealed})


@pytest.mark.parametrize("kept", [0.67, 0.9, 0.999])
def test_an_entry_that_was_cut_short_is_dropped_and_can_be_sent_again(left, kept):
    content = left.journal.read_bytes()
    left.journal.write_bytes(content[: int(len(content) * kept)])
    with Store(left) as store:
        assert len(store.hot("traces")) == 3
        add(store, 3, 4)
        again = Path(shutil.copytree(left.root, left.root.with_name("again")))
    assert numbers(DataDir(again)) == [0, 1, 2, 3, 4]


def test_entries_that_the_database_has_taken_over_are_not_applied_again(left):
    content = left.journal.read_bytes()
    assert numbers(left) == [0, 1, 2, 3]
    left.journal.write_bytes(content)
    assert numbers(left) == [0, 1, 2, 3]


@pytest.mark.parametrize("offset", [0, 9, 500])
def test_a_damaged_entry_stops_the_store_and_repair_keeps_those_before_it(left, offset):
    content = bytearray(left.journal.read_bytes())
    content[len(content) // 3 + offset] ^= 0x40
    left.journal.write_bytes(content)
    with pytest.raises(StoreError, match=r"live\.journal.*swapgate repair"):
        Store(left)
    assert "are lost" in repair(left, lambda damage: True).problems[0]
    assert numbers(left) == [0, 1]
    assert [path.read_bytes() for path in left.damaged.iterdir()] == [content]


def test_a_missing_journal_is_noticed_unless_the_store_was_closed(left):
    left.journal.unlink()
    with pytest.raises(StoreError, match=r"live\.journal is missing.*swapgate repair"):
        Store(left)
    assert repair(left, lambda damage: True).kept == 1
    left.journal.unlink()
    assert numbers(left) == [0]


@pytest.mark.parametrize("lost", [["live_log"], ["live_log", "live"]])
def test_the_journal_outlives_the_loss_of_the_database(left, lost):
    for name in lost:
        getattr(left, name).unlink()
    with pytest.raises(StoreError, match="swapgate repair"):
        Store(left)
    repair(left, lambda damage: True)
    assert numbers(left) == [0, 1, 2, 3]
