"""Records as people write them by hand: few fields, and not always in the usual place."""

import io
import json

import pytest

from swapgate_core.errors import TooLargeError
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.formats.otel import read_export
from swapgate_daemon.decode.frames import LOG_LINE, read_frames
from swapgate_daemon.decode.framing import read_pieces
from tests.support.decoding import read, read_protobuf, span, traces
from tests.support.traffic import export_request

MODEL = {"gen_ai.request.model": "m"}
ASKED = [{"role": "user", "content": "Hi"}]
ANSWER = {"role": "assistant", "content": "Hello"}
CHAT = MODEL | {"gen_ai.prompt": "Hi"}
MINIMAL = {"model": "m", "messages": ASKED, "response": "Hello"}


@pytest.mark.parametrize(
    "more",
    [
        {"gen_ai.system": "openai"},
        {"gen_ai.completion": "Hello"},
        {"error.type": "RateLimitError"},
        {"gen_ai.operation.name": "chat.completions"},
    ],
)
def test_a_sparse_span_is_stored_without_content(more):
    (event,) = read_protobuf(traces(span(MODEL | more))).events
    assert (event.model, event.incomplete) == ("m", "no content")


def test_an_embedding_that_names_no_operation_is_skipped():
    attributes = {"gen_ai.request.model": "text-embedding-3-small", "gen_ai.prompt.0.content": "x"}
    assert read_protobuf(traces(span(attributes))).skipped == {"embedding": 1}


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("Hi", "Hello"),
        ([json.dumps(ASKED[0])], [json.dumps(ANSWER)]),
        (ASKED, [{"message": ANSWER}, {"message": {"content": "Another choice"}}]),
    ],
)
def test_messages_in_other_forms(asked, answered):
    attributes = MODEL | {"gen_ai.input.messages": asked, "gen_ai.output.messages": answered}
    (event,) = read_protobuf(traces(span(attributes))).events
    assert (event.messages, event.output) == (ASKED, "Hello")


@pytest.mark.parametrize("data", [{"role": "model"}, {"choices": ["a", "b"]}, {"messages": 5}])
def test_json_that_only_resembles_messages_stays_text(data):
    text = json.dumps(data)
    attributes = MODEL | {"gen_ai.prompt": text, "gen_ai.completion": text}
    (event,) = read_protobuf(traces(span(attributes))).events
    assert (event.messages, event.output) == ([{"role": "user", "content": text}], text)


def test_span_events_with_a_body_or_a_flattened_message():
    events = [
        {"name": "gen_ai.user.message", "body": {"content": "Hi"}},
        {"name": "gen_ai.choice", "attributes": {"message.content": "Hello"}},
    ]
    (event,) = read("otel", {"attributes": MODEL, "events": events}).events
    assert (event.messages, event.output) == (ASKED, "Hello")


def test_a_bare_log_record_needs_no_attributes():
    record = {"trace_id": "a" * 32, "span_id": "b" * 16, "event_name": "gen_ai.user.message"}
    (fragment,) = read("otel", record | {"body": {"content": "Hi"}}).fragments
    assert fragment.body == {"turn": ASKED}


@pytest.mark.parametrize(
    "damaged",
    ["x", {"scopeSpans": 5}, {"scopeSpans": [[1]]}, {"scopeSpans": [{"spans": {"a": 1}}]}],
)
def test_a_damaged_resource_fails_alone(damaged):
    request = traces(span(CHAT))
    request["resourceSpans"].insert(0, damaged)
    batch = read("otel", request)
    assert (len(batch.events), len(batch.rejects)) == (1, 1)


@pytest.mark.parametrize("value", [[1], {"intValue": "9" * 5000}])
def test_an_odd_attribute_does_not_cost_its_span(value):
    record = span(CHAT)
    record["attributes"].append({"key": "odd", "value": value})
    assert len(read("otel", traces(record)).events) == 1


def test_an_export_in_snake_case_is_rejected_by_name():
    assert "snake_case" in read("otel", {"resource_spans": []}).rejects[0].reason


def test_a_request_with_too_many_records_is_refused(monkeypatch):
    monkeypatch.setattr("swapgate_daemon.decode.otlp.records.MAX_REQUEST_RECORDS", 2)
    assert len(read_protobuf(traces(span(CHAT, 1), span(CHAT, 2))).events) == 2
    with pytest.raises(TooLargeError, match="2 records"):
        read_protobuf(traces(span(CHAT, 1), span(CHAT, 2), span(CHAT, 3)))


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"response": {"error": {"message": "Slow down"}}}, "Slow down"),
        ({"error_information": {"error_message": "Slow down"}}, "Slow down"),
        ({"messages": None, "error_str": "Slow down"}, "Slow down"),
        ({"status_code": 429}, "HTTP 429"),
    ],
)
def test_a_failed_minimal_call(fields, error):
    (event,) = read("litellm", MINIMAL | {"response": None} | fields).events
    assert (event.status, event.error, event.output) == ("error", error, None)


@pytest.mark.parametrize("answer", [{"label": "spam"}, {"label": "spam", "error": None}])
def test_a_parsed_answer_is_kept_as_json(answer):
    (event,) = read("litellm", MINIMAL | {"response": answer}).events
    assert json.loads(event.output) == answer


@pytest.mark.parametrize("prefix", ["2026-01-01 10:00:00,123 INFO ", "[INFO] ", "[10:00] [app] "])
def test_a_payload_after_a_prefix_is_read_and_a_debug_line_is_not(prefix):
    request = {"model": "m", "messages": [*ASKED, ANSWER, *ASKED]}
    lines = [prefix + json.dumps(record) for record in (request, request | {"response": "Bye"})]
    batch = Batch("litellm")
    for piece in read_pieces(io.BytesIO("\n".join(lines).encode()).read):
        read_frames(piece.frames, "log", batch)
    assert [event.output for event in batch.events] == ["Bye"]
    assert batch.skipped == {LOG_LINE: 1}


def test_a_decision_under_another_name_is_not_dropped():
    batch = read("secmcp", {"v": 1, "tool": "t", "policy_decision": {"decision": "deny"}})
    assert [reject.reason for reject in batch.rejects] == ["policy_decision has no action"]


def test_an_endless_list_costs_only_its_own_record(monkeypatch):
    monkeypatch.setattr("swapgate_core.chat.values.MAX_ITEMS", 20)
    request = export_request(range(3))
    long, wide, _ = request.resource_spans[0].scope_spans[0].spans
    long.attributes[2].value.string_value = json.dumps(["Hello"] * 21)
    for number in range(21):
        wide.attributes.add(key=f"extra.{number}").value.int_value = number
    batch = Batch("otel")
    read_export("traces", request.SerializeToString(), "protobuf", Origin("test"), batch)
    assert len(batch.events) == 1
    assert [reject.reason for reject in batch.rejects] == [
        "A list has more than 20 messages",
        "A list has more than 20 attributes",
    ]
