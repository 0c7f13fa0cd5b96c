import pytest

from swapgate_daemon.pipeline import Pipeline
from tests.support.stores import event, rows, store_events

BARE = {"messages": None, "incomplete": "no content"}
FAILED = {"status": "error", "response_id": None}


def span(name, start, latency, **fields):
    usual = {"id": name, "span_id": name, "trace_id": "t", "model": "m", "response_id": "r"}
    return event(0, ts=1.8e9 + start, latency_ms=latency, **(usual | fields))


@pytest.mark.parametrize(
    ("outer", "inner", "kept"),
    [
        ({}, BARE | {"trace_id": "other"}, ["outer"]),
        (FAILED, BARE | FAILED, ["outer"]),
        (BARE | {"input_tokens": 9}, BARE | {"input_tokens": 9}, ["inner", "outer"]),
        ({}, {}, ["inner"]),
        ({}, {"incomplete": "tool definitions lost"}, ["outer"]),
        ({}, BARE | {"response_id": "other"}, ["inner", "outer"]),
        (BARE | FAILED, BARE | FAILED, ["inner", "outer"]),
        ({}, {"trace_id": "other"}, ["inner", "outer"]),
        ({}, {"messages": [{"role": "user", "content": "Another question"}]}, ["inner", "outer"]),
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
