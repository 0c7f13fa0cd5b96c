"""Log records meet their span in any order, however far apart."""

import itertools
import json
import re
from datetime import timedelta

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import StoreError
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import seal
from swapgate_daemon.commit import join
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.documents import read_record
from swapgate_daemon.pipeline import Pipeline
from tests.support.decoding import START, log, logs, span, traces
from tests.support.project import TELEMETRY, eventually
from tests.support.stores import files_holding, rows

EVENTS = TELEMETRY / "otel-openai-v2-events"
SPAN = (EVENTS / "pii.traces.json").read_text()
CONTENT = "select messages, output, tool_calls, incomplete from traces"
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}


def records():
    """The capture's log records, one to a request."""
    for line in (EVENTS / "pii.logs.json").read_text().splitlines():
        for scope in json.loads(line)["resourceLogs"][0]["scopeLogs"]:
            for record in scope["logRecords"]:
                yield json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]})


def send(pipeline, *requests):
    for request in requests:
        batch = Batch("otel")
        read_record(request.encode(), Origin("test"), batch)
        pipeline.submit(batch).result()


@pytest.fixture
def joined(config):
    together = config.model_copy(update={"data_dir": config.data_dir / "together"})
    with Pipeline(together) as pipeline:
        send(pipeline, *records(), SPAN)
    (row,) = rows(together, CONTENT)
    assert "<EMAIL_" in row[0]
    return row


@pytest.fixture(autouse=True)
def one_key(project, monkeypatch):
    monkeypatch.setenv("SWAPGATE_REDACTION_KEY", "k" * 32)


@pytest.mark.parametrize(("place", "sealed"), list(itertools.product([0, 2], [False, True])))
def test_order_restarts_seals_and_resends_change_nothing(config, joined, place, sealed):
    requests = list(records())[::-1]
    requests.insert(place, SPAN)
    for some in (requests[:1], requests[1:3], requests):
        with Pipeline(config) as pipeline:
            send(pipeline, *some)
            if sealed:
                pipeline.call(seal)
    assert rows(config, CONTENT) == [joined]


def test_records_wait_redacted_and_a_bare_span_is_stored(project, config):
    with Pipeline(config) as pipeline:
        send(pipeline, *records(), (EVENTS / "plain.traces.json").read_text())
    cases = json.loads((EVENTS / "expected.json").read_text())["cases"]
    for value in next(case["pii"] for case in cases if case["name"] == "pii"):
        assert files_holding(project.data, value) == []
    assert rows(config, "select incomplete from traces") == [("no content",)]


def test_records_outlast_a_failed_commit_of_their_span(config, joined, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(join, "SETTLE", timedelta(0))
    monkeypatch.setattr("swapgate_daemon.upkeep.chores.SWEEP_SECONDS", 0)
    with Pipeline(config) as pipeline:
        send(pipeline, *records())
        with monkeypatch.context() as disk:
            disk.setattr(Store, "count", full)
            with pytest.raises(StoreError):
                send(pipeline, SPAN)
        send(pipeline, SPAN)
    assert rows(config, CONTENT) == [joined]


def test_retention_reaches_records_that_wait(project, config):
    with Pipeline(config) as pipeline:
        send(pipeline, *records())
    with Pipeline(load_config(store={"retention": "0.001s"})):
        pass
    assert files_holding(project.data, "<EMAIL_") == []


def test_records_whose_span_never_comes_end_in_the_rejects(config, monkeypatch):
    with Pipeline(config) as pipeline:
        send(pipeline, *records())
    monkeypatch.setattr(join, "LONGEST_WAIT", timedelta(0))
    with Pipeline(config):
        pass
    assert rows(config, "select reason, count(*) from rejects group by 1") == [
        ("its span never came", len(list(records())))
    ]


def test_joined_calls_do_not_crowd_out_records_that_still_wait(config, joined, monkeypatch):
    monkeypatch.setattr(join, "MOST_WAITING", 20)
    monkeypatch.setattr(join, "MOST_FINISHED", 1)
    monkeypatch.setattr("swapgate_daemon.upkeep.chores.SWEEP_SECONDS", 0)
    span_id = re.search(r'"spanId": ?"(\w+)"', SPAN)[1]
    with Pipeline(config) as pipeline:
        send(pipeline, *records())
        for other in range(1, 6):
            send(pipeline, *(r.replace(span_id, f"{other:016x}") for r in (SPAN, *records())))
        send(pipeline, SPAN)
    assert rows(config, CONTENT) == [joined] * 6


def details(question):
    """A record that describes a whole call of the capture's span."""
    ids = {key: re.search(rf'"{key}": ?"(\w+)"', SPAN)[1] for key in ("traceId", "spanId")}
    said = {
        "gen_ai.request.model": "production",
        "gen_ai.input.messages": json.dumps([{"role": "user", "content": question}]),
        "gen_ai.output.messages": json.dumps([{"role": "assistant", "content": "Soon."}]),
    }
    record = ids | {
        "timeUnixNano": "1798886593051206904",
        "eventName": "gen_ai.client.inference.operation.details",
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in said.items()],
    }
    return json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]})


def test_records_of_whole_calls_are_events_without_a_span(config):
    for _ in range(2):
        with Pipeline(config) as pipeline:
            send(pipeline, details("First?"), details("Second?"))
    assert rows(config, "select messages->>'$[0].content', model from traces order by 1") == [
        ("First?", "production"),
        ("Second?", "production"),
    ]


@pytest.mark.parametrize("sealed", [False, True])
def test_a_late_span_takes_the_place_of_its_record(config, sealed):
    with Pipeline(config) as pipeline:
        send(pipeline, details("When?"))
    with Pipeline(config) as pipeline:
        if sealed:
            pipeline.call(seal)
        send(pipeline, SPAN)
    assert rows(config, "select output, latency_ms is not null from traces") == [("Soon.", True)]


def test_an_answer_that_comes_long_after_its_question_is_joined(config, joined, monkeypatch):
    monkeypatch.setattr(join, "MOST_FINISHED", 0)
    monkeypatch.setattr("swapgate_daemon.upkeep.chores.SWEEP_SECONDS", 0)
    *question, answer = records()
    with Pipeline(config) as pipeline:
        send(pipeline, *question, SPAN, answer)
        waiting = "select count(*) from fragments"
        eventually(lambda: pipeline.call(lambda s: s.sql.execute(waiting).fetchall()) == [(0,)])
    assert rows(config, CONTENT) == [joined]


def exchange(number, question="Where is it?", answer="On its way.", reason="stop"):
    said = {
        "system.message": {"content": "Answer briefly."},
        "user.message": {"content": question},
        "choice": {"finish_reason": reason, "message": {"content": answer}},
    }
    return [
        log(f"gen_ai.{name}", body, spanId=f"{number:016x}", timeUnixNano=str(START + place))
        for place, (name, body) in enumerate(said.items())
    ]


@pytest.mark.parametrize("spans_first", [False, True])
def test_an_exchange_in_one_request_is_joined_as_its_single_records_are(config, spans_first):
    settings = [
        {},
        {"gen_ai.output.type": "json"},
        {"gen_ai.response.finish_reasons": ["tool_calls"]},
        {"gen_ai.response.finish_reasons": ["length"]},
        {"gen_ai.tool.definitions": [{"name": "f"}]},
    ]
    contents = [
        {},
        {"question": ""},
        {"question": "__REDACTED__"},
        {"answer": ""},
        {"answer": "Cut. litellm_truncated"},
        *({"reason": reason} for reason in ("error", "tool_calls", None)),
    ]
    cases = list(enumerate(itertools.product(settings, contents), 1))
    spans = json.dumps(traces(*(span(CHAT | setting, n) for n, (setting, _) in cases)))
    turns = [exchange(n, **content) for n, (_, content) in cases]
    apart = [json.dumps(logs(*same_turn)) for same_turn in zip(*turns, strict=True)]
    together = [json.dumps(logs(*itertools.chain(*turns)))]
    stored = []
    for name, requests in (("apart", apart), ("together", together)):
        own = config.model_copy(update={"data_dir": config.data_dir / name})
        with Pipeline(own) as pipeline:
            send(pipeline, *([spans, *requests] if spans_first else [*requests, spans]))
        stored.append(rows(own, "from traces order by id"))
        assert rows(own, f"{CONTENT} order by id limit 1")[0][1:] == ("On its way.", None, None)
    assert stored[0] == stored[1]
    assert len(stored[0]) == len(cases)


@pytest.mark.parametrize("sealed", [False, True])
def test_a_record_that_comes_after_the_rest_of_its_exchange_is_joined(config, sealed):
    system, *rest = exchange(1)
    with Pipeline(config) as pipeline:
        send(pipeline, json.dumps(logs(*rest)), json.dumps(traces(span(CHAT))))
        if sealed:
            pipeline.call(seal)
    with Pipeline(config) as pipeline:
        send(pipeline, json.dumps(logs(system)), json.dumps(logs(system, *rest)))
    assert rows(config, "select messages->>'$[*].role', output, incomplete from traces") == [
        (["system", "user"], "On its way.", None)
    ]


def test_an_exchange_whose_span_never_comes_is_whole_in_the_rejects(config, monkeypatch):
    with Pipeline(config) as pipeline:
        send(pipeline, json.dumps(logs(*exchange(1))))
    monkeypatch.setattr(join, "LONGEST_WAIT", timedelta(0))
    with Pipeline(config):
        pass
    query = "select content->>'$.turn[1].content', content->>'output' from rejects"
    assert rows(config, query) == [("Where is it?", "On its way.")]
