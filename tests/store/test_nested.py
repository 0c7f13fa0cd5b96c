import itertools

import pytest

from swapgate_core.event import Fragment
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.pipeline import Pipeline
from tests.support.stores import event, rows, store_events

BARE = {"messages": None, "incomplete": "no content"}
FAILED = {"status": "error", "response_id": None}
NO_ID, ANSWERED = {"response_id": None}, {"output": "Hi"}
CHILD = NO_ID | {"parent_span_id": "outer"}
SIBLING = {"parent_span_id": "app"}
OTHER_QUESTION = {"messages": [{"role": "user", "content": "Another question"}]}


def span(name, start, latency, **fields):
    usual = {
        "id": name,
        "span_id": name,
        "trace_id": "t",
        "model": "m",
        "response_id": "r",
        "output": "",
    }
    return event(0, ts=1.8e9 + start, latency_ms=latency, **(usual | fields))


@pytest.mark.parametrize(
    ("outer", "inner", "kept"),
    [
        ({}, BARE | {"trace_id": "other"}, ["outer"]),
        (FAILED, BARE | FAILED, ["outer"]),
        (BARE, BARE, ["inner"]),
        (NO_ID, CHILD, ["inner"]),
        (NO_ID, CHILD | BARE, ["outer"]),
        (NO_ID | BARE, CHILD | BARE, ["inner"]),
        (NO_ID | {"output": "Yes"}, CHILD | OTHER_QUESTION | {"output": "No"}, ["inner", "outer"]),
        (NO_ID, CHILD | FAILED, ["inner", "outer"]),
        (NO_ID | ANSWERED, ANSWERED | {"trace_id": "other"}, ["inner"]),
        (NO_ID | ANSWERED, NO_ID | ANSWERED, ["inner", "outer"]),
        (SIBLING, SIBLING, ["inner"]),
        (SIBLING, SIBLING | BARE, ["outer"]),
        (SIBLING | NO_ID | ANSWERED, SIBLING | ANSWERED, ["inner"]),
        (SIBLING | NO_ID | ANSWERED, SIBLING | NO_ID | ANSWERED, ["inner", "outer"]),
        ({}, {}, ["inner"]),
        ({}, {"incomplete": "tool definitions lost"}, ["outer"]),
        ({}, BARE | {"response_id": "other"}, ["inner", "outer"]),
        (BARE | FAILED, BARE | FAILED, ["inner", "outer"]),
        ({}, {"trace_id": "other"}, ["inner", "outer"]),
        ({}, OTHER_QUESTION, ["inner", "outer"]),
    ],
)
def test_nested_spans_are_one_event_only_when_they_are_one_call(config, outer, inner, kept):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [span("inner", 0.01, 900, **inner), span("outer", 0, 1000, **outer)])
    assert [row[0] for row in rows(config, "select id from traces order by 1")] == kept


def test_calls_one_after_another_with_one_response_id_are_all_kept(config):
    with Pipeline(config) as pipeline:
        store_events(
            pipeline, [span(str(n), n, 900 - n, **(BARE if n % 2 else {})) for n in range(6)]
        )
    assert rows(config, "select count(*) from traces") == [(6,)]


def test_identical_calls_at_once_to_a_server_that_repeats_its_id_are_all_kept(config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [span(str(n), n / 100, 900 - n * 50) for n in range(4)])
    assert rows(config, "select count(*) from traces") == [(4,)]


@pytest.mark.parametrize("batches", ["abc", "c b a", "cb a", "c ba"])
def test_three_layers_are_one_event_with_what_each_knew(config, batches):
    layers = {
        "a": span("a", 0, 1000, **NO_ID, parent_span_id="agent", session_id="s"),
        "b": span("b", 0.01, 900, **NO_ID, parent_span_id="a", cost_usd=0.5),
        "c": span("c", 0.02, 800, parent_span_id="b"),
    }
    with Pipeline(config) as pipeline:
        for names in batches.split():
            store_events(pipeline, map(layers.get, names))
    kept = "select id, parent_span_id, session_id is not null, cost_usd from traces"
    assert rows(config, kept) == [("c", "agent", True, 0.5)]


def test_a_span_around_several_calls_is_none_itself(config):
    steps = [span(f"step{n}", n / 10, 50, **CHILD, incomplete="truncated") for n in (1, 2)]
    with Pipeline(config) as pipeline:
        store_events(pipeline, [*steps, span("outer", 0, 1000, **NO_ID)])
    assert rows(config, "select id from traces order by 1") == [("step1",), ("step2",)]


def test_log_records_of_both_spans_give_each_turn_once(config):
    spans = [span("inner", 0.01, 900, **CHILD, **BARE), span("outer", 0, 1000, **BARE)]
    turn = {"turn": [{"role": "user", "content": "Late"}]}
    late = [Fragment(owner, owner, time, turn) for time, owner in enumerate(["outer", "inner"])]
    with Pipeline(config) as pipeline:
        store_events(pipeline, spans)
        pipeline.submit(Batch("otel", fragments=late)).result()
    assert rows(config, "select id, messages->>'$[*].content' from traces") == [("inner", ["Late"])]


@pytest.mark.parametrize(
    ("owner", "restart"), list(itertools.product(["inner", "outer"], [False, True]))
)
def test_log_records_of_either_span_complete_the_one_that_was_kept(config, owner, restart):
    spans = [span("inner", 0.01, 900, **CHILD, **BARE), span("outer", 0, 1000, **BARE)]
    late = Batch(
        "otel", fragments=[Fragment("f", owner, 1, {"turn": [{"role": "user", "content": "Late"}]})]
    )
    with Pipeline(config) as pipeline:
        store_events(pipeline, spans)
        if not restart:
            pipeline.submit(late).result()
    with Pipeline(config) as pipeline:
        pipeline.submit(late).result()
    assert rows(config, "select id, messages->>'$[0].content' from traces") == [("inner", "Late")]
