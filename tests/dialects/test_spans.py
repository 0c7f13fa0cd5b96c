"""The places where the conventions allow content, in both encodings."""

import json

import pytest

from swapgate_daemon.decode.batch import UNRECOGNISED
from swapgate_daemon.decode.spans.fragments import complete
from tests.support.decoding import START, TRACE_ID, log, logs, read, read_protobuf, span, traces

CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
ASKED = [{"role": "user", "content": "Hi"}]
SAID = {"role": "assistant", "content": "Hello"}
IN_PARTS = [{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}]
OUT_PARTS = [{"role": "assistant", "parts": [{"type": "text", "content": "Hello"}]}]
STRUCTURED = {"gen_ai.input.messages": IN_PARTS, "gen_ai.output.messages": OUT_PARTS}
AS_TEXT = {key: json.dumps(value) for key, value in STRUCTURED.items()}
DETAILS = "gen_ai.client.inference.operation.details"


def decode(*requests):
    batch = read("otel", *requests)
    assert batch == read_protobuf(*requests)
    assert not batch.rejects
    return batch


def event_of(attributes, **fields):
    (event,) = decode(traces(span(attributes, **fields))).events
    return event


@pytest.mark.parametrize(
    ("attributes", "events"),
    [
        (STRUCTURED, []),
        (AS_TEXT, []),
        ({"gen_ai.prompt": "Hi", "gen_ai.completion": "Hello"}, []),
        ({"gen_ai.prompt": json.dumps(ASKED), "gen_ai.completion": json.dumps([SAID])}, []),
        (
            {
                "gen_ai.prompt": json.dumps({"messages": ASKED}),
                "gen_ai.completion": json.dumps({"choices": [{"message": SAID}]}),
            },
            [],
        ),
        (
            {
                "gen_ai.request.messages": json.dumps(ASKED),
                "gen_ai.response.choices": json.dumps([{"index": 0, "message": SAID}]),
            },
            [],
        ),
        ({"gen_ai.prompt.0.user": "Hi", "gen_ai.completion.0.content": "Hello"}, []),
        ({}, [(DETAILS, AS_TEXT)]),
        (
            {},
            [
                ("gen_ai.content.prompt", {"gen_ai.prompt": json.dumps(ASKED)}),
                ("gen_ai.content.completion", {"gen_ai.completion": "Hello"}),
            ],
        ),
        (
            {},
            [
                ("gen_ai.user.message", {"content": "Hi"}),
                ("gen_ai.choice", {"gen_ai.event.content": json.dumps({"message": SAID})}),
            ],
        ),
    ],
)
def test_content_is_found_wherever_it_may_be(attributes, events):
    event = event_of(CHAT | attributes, events=events)
    assert (event.messages, event.output, event.incomplete) == (ASKED, "Hello", None)
    assert (event.ts, event.latency_ms, event.service) == (START // 1000, 250, "shop")


@pytest.mark.parametrize("text", ['{"label": "spam"}', "[1, 2]", '[{"a": 1}]', "[note] hello"])
def test_text_that_looks_like_json_stays_text(text):
    event = event_of(CHAT | {"gen_ai.prompt": text, "gen_ai.completion": text})
    assert event.messages[0]["content"] == event.output == text
    event = event_of(CHAT | {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": text})
    assert event.messages[0]["content"] == text


@pytest.mark.parametrize("size", [1, 24, 25, 127, 128, 16_383, 16_384, 70_000])
def test_text_of_any_length_is_whole(size):
    assert event_of(CHAT | {"gen_ai.completion": "x" * size}).output == "x" * size


def test_numbered_messages_are_in_numeric_order():
    keys = {f"gen_ai.prompt.{n}.content": str(n) for n in sorted(range(12), key=str)}
    assert [m["content"] for m in event_of(CHAT | keys).messages] == [str(n) for n in range(12)]


def test_only_the_first_choice_is_the_answer():
    choices = [{"message": {"content": text}, "finish_reason": "stop"} for text in "AB"]
    assert event_of(CHAT | {"gen_ai.response.choices": json.dumps(choices)}).output == "A"


def test_parameters_and_people_get_their_columns():
    given = {
        "gen_ai.request.stop_sequences": ["END"],
        "gen_ai.request.max_tokens": "64",
        "gen_ai.request.temperature": 0.0,
        "gen_ai.request.stream": True,
        "gen_ai.conversation.id": "c-1",
        "enduser.id": 7,
        "gen_ai.response.finish_reasons": ["max_tokens"],
    }
    event = event_of(CHAT | AS_TEXT | given)
    assert event.params == {"stop": ["END"], "max_tokens": 64, "temperature": 0}
    assert (event.session_id, event.user_id, event.finish_reason) == ("c-1", "7", "length")


def test_an_attribute_cut_by_a_length_limit_keeps_its_start():
    cut = json.dumps([*ASKED, SAID])[:-5]
    event = event_of(CHAT | {"gen_ai.input.messages": cut})
    assert event.messages == [*ASKED, {"role": "assistant", "content": "Hel"}]
    assert event.incomplete == "truncated"


def test_other_spans_are_counted_in_fixed_words():
    names = ["embeddings", "invoke_agent", "execute_tool", "ann@example.com"]
    spans = [span({"gen_ai.operation.name": name, "gen_ai.request.model": "m"}) for name in names]
    batch = decode(traces(*spans, span({"db.system": "postgresql"})))
    assert not batch.events
    assert batch.skipped == {
        "embedding": 1,
        "agent or wrapper span": 2,
        "tool span": 1,
        "not a model call": 1,
    }


def test_a_bare_span_is_the_same_event():
    console = {
        "name": "chat m",
        "context": {"trace_id": f"0x{TRACE_ID}", "span_id": "0x0000000000000001"},
        "start_time": "2026-01-01T00:00:00.000000Z",
        "end_time": "2026-01-01T00:00:00.250000Z",
        "status": {"status_code": "UNSET"},
        "attributes": CHAT | AS_TEXT,
        "resource": {"attributes": {"service.name": "shop"}},
    }
    otlp = span(CHAT | AS_TEXT) | {"resource": {"service.name": "shop"}}
    assert read("otel", console, otlp).events == [event_of(CHAT | AS_TEXT)] * 2


def test_bare_spans_without_ids_or_times_are_all_kept():
    record = {"attributes": CHAT | AS_TEXT}
    ids = [event.id for event in read("otel", record, record).events]
    assert len(set(ids)) == 2
    assert ids == [event.id for event in read("otel", record, record).events]


@pytest.mark.parametrize("source", ["otel", "litellm", "secmcp"])
def test_other_json_is_not_recognised(source):
    lines = [{"level": "info", "message": "up", "model": "m"}, {"v": 0, "msg": "up"}, {}, 5, "text"]
    batch = read(source, *lines)
    assert (batch.events, batch.rejects, batch.skipped) == ([], [], {UNRECOGNISED: len(lines)})


@pytest.mark.parametrize("key", ["contents", "contents.0", "contents.0.text"])
def test_openinference_content_may_lack_a_level(key):
    message = {"llm.input_messages.0.message.role": "user"}
    event = event_of(CHAT | message | {f"llm.input_messages.0.message.{key}": "Hi"})
    assert event.messages == ASKED


def test_openinference_tool_calls_may_be_json_text():
    calls = json.dumps([{"tool_call": {"id": "1", "function": {"name": "f"}}}])
    said = {"role": "assistant", "tool_calls": calls}
    event = event_of(CHAT | {f"llm.output_messages.0.message.{k}": v for k, v in said.items()})
    assert [call["function"]["name"] for call in event.tool_calls] == ["f"]


def joined(*records):
    batch = decode(traces(span(CHAT)), logs(*records))
    (bare,) = batch.events
    assert {fragment.event_id for fragment in batch.fragments} <= {bare.id}
    assert len({fragment.id for fragment in batch.fragments}) == len(batch.fragments)
    ordered = sorted(batch.fragments, key=lambda fragment: fragment.sequence)
    return complete(bare, ordered)


def test_a_details_record_completes_its_span():
    event = joined(log(DETAILS, attributes=STRUCTURED | {"gen_ai.request.seed": 3}))
    assert (event.messages, event.output, event.params) == (ASKED, "Hello", {"seed": 3})
    assert event.incomplete is None


def test_a_details_record_without_a_span_is_a_call():
    (event,) = decode(logs(log(DETAILS, attributes=STRUCTURED, traceId="", spanId=""))).events
    assert (event.messages, event.output) == (ASKED, "Hello")


def test_records_with_one_time_keep_their_order_and_their_repeats():
    texts = ["yes", "no", "yes", "maybe"]
    event = joined(*(log("gen_ai.user.message", {"content": text}) for text in texts))
    assert [message["content"] for message in event.messages] == texts


def test_the_event_name_may_be_an_attribute():
    assert joined(log("", "Hi", {"event.name": "gen_ai.user.message"})).messages == ASKED


def test_records_without_content_leave_the_span_bare():
    call = {"id": "1", "function": {"name": "f"}}
    event = joined(
        log("gen_ai.user.message", {}),
        log("gen_ai.assistant.message", {"tool_calls": [call]}),
        log("gen_ai.choice", {"index": 0, "message": {"role": "assistant"}}),
        log("", "an ordinary log line"),
    )
    assert (event.messages, event.incomplete) == (None, "no content")
