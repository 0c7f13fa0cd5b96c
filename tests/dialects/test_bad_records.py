"""A bad record is repaired or rejected, and never costs its neighbours."""

import contextlib
import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from swapgate_core.chat import text_of, to_messages
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.formats.otel import read_export
from tests.dialects.test_captures import CASES, calls_in, documents
from tests.support.decoding import read, read_protobuf, span, storable, to_protobuf, traces

CHAT = {"gen_ai.operation.name": "chat", "gen_ai.prompt": "Hi"}
SEEDED = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def between_good(bad):
    return traces(span(CHAT, 1), bad, span(CHAT, 3))


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (rb"a\ud83db", "a\ufffdb"),
        (b"a\xffb", "a\ufffdb"),
        (rb"a\u0000b", "a\0b"),
        (b"a\0\tb", "a\0\tb"),
        (rb"\ud83d\ude00\ud83d", "\U0001f600\ufffd"),
    ],
)
def test_broken_text_is_repaired(raw, text):
    request = json.dumps(between_good(span(CHAT | {"gen_ai.completion": "@@"}, 2))).encode()
    assert [e.output for e in read("otel", request.replace(b"@@", raw)).events] == [
        None,
        text,
        None,
    ]
    line = b'\xef\xbb\xbf{"model": "m", "messages": "Hi", "response": "%s", "cost": NaN}' % raw
    assert [(e.output, e.cost_usd) for e in read("litellm", line).events] == [(text, None)]


def test_invalid_utf8_in_protobuf_is_repaired():
    body = to_protobuf(between_good(span(CHAT | {"gen_ai.completion": "a@@b"}, 2)))
    events = read_protobuf(body.replace(b"a@@b", b"a\xff\xfeb")).events
    assert [event.output for event in events] == [None, "a\ufffd\ufffdb", None]


def test_an_attribute_without_a_value_shifts_no_other():
    request = ExportTraceServiceRequest.FromString(to_protobuf(traces(span({"a": "b"} | CHAT))))
    request.resource_spans[0].scope_spans[0].spans[0].attributes[0].ClearField("value")
    (event,) = read_protobuf(request.SerializeToString()).events
    assert text_of(event.messages[0]) == "Hi"


@pytest.mark.parametrize("levels", [70, 400, 100_000])
def test_deep_nesting_costs_one_record(levels):
    deep = "[" * levels + "]" * levels
    tools = '[{"name": "f", "parameters": {"a": ' + deep + "}}]"
    in_text = between_good(span(CHAT | {"gen_ai.tool.definitions": tools}, 2))
    value = '{"arrayValue": {"values": [' * levels + "]}}" * levels
    in_request = json.dumps(between_good(span(CHAT | {"a": None}, 2))).replace("{}", value)
    for batch in (read("otel", in_text), read_protobuf(in_text), read("otel", in_request.encode())):
        assert len(batch.events) == 2
        assert ["64 levels" in reject.reason for reject in batch.rejects] == [True]
    line = '{"v": 1, "tool": "t", "args": {"a": ' + deep + "}}"
    assert "64 levels" in read("secmcp", line.encode()).rejects[0].reason


def test_a_rejected_span_keeps_its_content():
    request = between_good(span(CHAT | {"gen_ai.input.messages": 5}, 2))
    (reject,) = read_protobuf(request).rejects
    assert reject.reason == "The conversation is a number, not an array of messages"
    assert json.loads(reject.content)["attributes"]["gen_ai.prompt"] == "Hi"


def test_impossible_numbers_become_null():
    numbers = {
        "gen_ai.usage.input_tokens": 2**62,
        "gen_ai.usage.output_tokens": -1,
        "gen_ai.request.temperature": float("nan"),
    }
    times = {"startTimeUnixNano": str(2**64 - 1), "endTimeUnixNano": "0"}
    request = traces(span(CHAT | numbers, **times))
    body = json.loads(json.dumps(request).replace("NaN", '"NaN"'))
    for event in (*read("otel", request).events, *read_protobuf(body).events):
        assert event.input_tokens is event.output_tokens is event.params is None
        assert event.ts is event.latency_ms is None


def test_spans_with_zero_ids_stay_apart():
    spans = [span(CHAT | {"gen_ai.completion": text}, 0, traceId="0" * 32) for text in "ab"]
    events = read("otel", traces(*spans)).events
    assert events == read_protobuf(traces(*spans)).events
    assert len({event.id for event in events}) == 2
    assert {event.span_id for event in events} == {None}


@pytest.mark.parametrize(
    ("body", "encoding"),
    [(b"\xff\xff", "protobuf"), (b"{", "json"), (b"[]", "json"), (b'{"resourceSpans": 1}', "json")],
)
def test_an_undecodable_body_is_refused(body, encoding):
    with pytest.raises(InputError):
        read_export("traces", body, encoding, Origin(""), Batch("otel"))


@pytest.mark.parametrize(("body", "encoding"), [(b"", "protobuf"), (b"", "json"), (b"{}", "json")])
def test_an_empty_request_succeeds(body, encoding):
    batch = Batch("otel")
    read_export("logs", body, encoding, Origin(""), batch)
    assert batch == Batch("otel")


WORDS = st.sampled_from(["role", "type", "text", "content", "parts", "tool_calls", "user", "tool"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
SAMPLES = [
    (case["format"], document)
    for name, (folder, case) in CASES.items()
    if name.endswith(("tool_followup", "image", "structured", "error_429"))
    for document in documents(folder, case)
] + [("secmcp", {"v": 1, "tool": "t", "ts": 1, "policy_decision": {"action": "deny"}, "llm": {}})]


def damaged(value, choose, junk):
    """The value with one node replaced, looking inside JSON text too."""
    if isinstance(value, str) and value.startswith(("[{", '{"')) and choose(range(8)):
        with contextlib.suppress(ValueError):
            return json.dumps(damaged(json.loads(value), choose, junk))
    if not isinstance(value, (dict, list)) or not value or not choose(range(20)):
        return junk
    key = choose(list(value) if isinstance(value, dict) else range(len(value)))
    changed = copy.copy(value)
    changed[key] = damaged(value[key], choose, junk)
    return changed


@SEEDED
@given(st.randoms(use_true_random=True), VALUES)
def test_damage_anywhere_gives_a_storable_event_or_a_reason(random, junk):
    for source, document in random.sample(SAMPLES, 10):
        batch = read(source, damaged(document, random.choice, junk))
        for event in calls_in(batch) if all(event.ts for event in batch.events) else []:
            assert re.fullmatch(
                "[0-9a-f]+", f"{event.id}{event.trace_id or ''}{event.span_id or ''}"
            )
            assert all(isinstance(text_of(message), str) for message in event.messages or [])
            assert all(isinstance(message["role"], str) for message in event.messages or [])


@SEEDED
@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_damaged_protobuf_is_read_or_refused(position, junk):
    body = bytearray(to_protobuf(between_good(span(CHAT | {"a": [1, {"b": 2.0}]}, 2))))
    body[position : position + len(junk)] = junk
    batch = Batch("otel")
    with contextlib.suppress(InputError):
        read_export("traces", bytes(body), "protobuf", Origin(""), batch)
    assert len(storable(batch).events) <= 3


@SEEDED
@given(st.lists(VALUES, max_size=3))
def test_the_one_shape_reads_as_itself(items):
    with contextlib.suppress(InputError):
        messages = to_messages(items)
        assert [text_of(m) for m in to_messages(messages)] == [text_of(m) for m in messages]
