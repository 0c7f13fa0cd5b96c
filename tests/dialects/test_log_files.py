"""LiteLLM's minimal shape and sec-MCP records."""

import json

import pytest

from tests.support.decoding import START, read

ASKED = [{"role": "user", "content": "Hi"}]
SAID = {"role": "assistant", "content": "Hello"}
COMPLETION = {"choices": [{"message": SAID}]}
POLICY = {"v": 1, "id": "r1", "tool": "rm", "args": {"path": "/"}}


@pytest.mark.parametrize(
    "record",
    [
        {"messages": ASKED, "response": "Hello"},
        {"messages": ASKED, "response": SAID},
        {"messages": ASKED, "response": {"content": "Hello"}},
        {"messages": ASKED, "response": {"text": "Hello"}},
        {"messages": ASKED, "response": {"message": SAID, "done": True}},
        {"messages": ASKED, "response": COMPLETION},
        {"messages": ASKED, "response": {"choices": [{"text": "Hello"}]}},
        {"messages": ASKED, "response": {"content": [{"type": "text", "text": "Hello"}]}},
        {"messages": json.dumps(ASKED), "response": json.dumps(COMPLETION)},
        {"messages": "Hi", "response": "Hello"},
        {"Messages": [{"role": "USER", "content": "Hi"}], "Response": "Hello"},
        {"prompt": "Hi", "completion": "Hello"},
        {"request": {"messages": ASKED}, "response": COMPLETION},
        {"kwargs": {"messages": ASKED}, "response_obj": COMPLETION},
    ],
)
def test_the_minimal_shape_in_its_variations(record):
    (event,) = read("litellm", {"model": "m"} | record).events
    assert (event.model, event.messages, event.output) == ("m", ASKED, "Hello")
    assert event.incomplete is None


def test_a_minimal_record_keeps_what_else_it_says():
    record = {
        "model": "m",
        "messages": ASKED,
        "response": '{"label": "spam"}',
        "temperature": 0,
        "api_key": "secret",
        "tools": [{"name": "f", "input_schema": {"type": "object"}}],
        "usage": {"prompt_tokens": "3", "completion_tokens": 0},
        "timestamp": "2026-01-01T00:00:00Z",
        "user": "u1",
        "trace_id": "ann@example.com",
    }
    (event,) = read("litellm", record).events
    assert (event.output, event.params) == ('{"label": "spam"}', {"temperature": 0})
    assert (event.input_tokens, event.output_tokens) == (3, None)
    assert (event.ts, event.user_id) == (START // 1000, "u1")
    assert event.tools[0]["function"] == {"name": "f", "parameters": {"type": "object"}}
    assert len(bytes.fromhex(event.trace_id)) == 16


def test_calls_that_share_a_response_id_are_both_kept():
    records = [{"id": "c1", "startTime": 1.8e9, "messages": text, "model": "m"} for text in "ab"]
    assert len({event.id for event in read("litellm", *records).events}) == 2


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"messages": "[{'role': 'user', 'content': 'Hi"}, "truncated"),
        ({"messages": "Hi... (litellm_truncated skipped 9 chars)"}, "truncated"),
        ({"messages": "Why was my file [truncated]?"}, None),
        ({"previous_response_id": "r"}, "earlier turns kept by the provider"),
        ({"tools": [{"type": "web_search"}]}, "uses the provider's own tools"),
        ({"messages": []}, "no content"),
        ({"response": None}, "answer lost"),
        (
            {"messages": [*ASKED, {"role": "assistant", "content": ""}, *ASKED]},
            "message content lost",
        ),
        (
            {"response": {"tool_calls": [{"name": "g"}]}, "tools": [{"name": "f"}]},
            "tool definitions lost",
        ),
    ],
)
def test_what_spoils_a_replay(fields, reason):
    (event,) = read("litellm", {"model": "m", "messages": ASKED, "response": "Hi"} | fields).events
    assert event.incomplete == reason


def test_a_generation_that_ended_in_an_error_is_a_failed_call():
    response = {"choices": [{"message": {"content": "It seems"}, "finish_reason": "error"}]}
    (event,) = read("litellm", {"model": "m", "messages": ASKED, "response": response}).events
    assert (event.status, event.output) == ("error", "It seems")


def test_a_tool_only_record_keeps_its_decision_and_result():
    decision = {"Action": "DENY", "probability": "0.93"}
    (event,) = read("secmcp", POLICY | {"policy_decision": decision, "result": [1]}).events
    assert (event.policy_action, event.policy_probability) == ("deny", 0.93)
    assert event.tool_calls[0]["function"] == {"name": "rm", "arguments": '{"path":"/"}'}
    assert (event.params, event.incomplete) == ({"result": [1]}, "tool call only")


def test_a_record_keeps_the_model_call_behind_it():
    llm = {"model": "m", "messages": ASKED, "output": "Hello"}
    (event,) = read("secmcp", POLICY | {"llm": llm, "session": 4}).events
    assert (event.model, event.messages, event.output, event.session_id) == (*llm.values(), "4")


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-01-15t13:30:00z",
        "2026-01-15 13:30:00",
        "2026-01-15T19:00:00+05:30",
        "2026-01-15 13:30:00 UTC",
        "2026-01-15 14:30:00 +0100",
        "2026/1/15 13:30",
        "15.01.2026 13:30:00",
        "1/15/2026 1:30 PM",
        "15 Jan 2026 13:30:00",
        "January 15, 2026 1:30:00 pm",
        "Thu, 15 Jan 2026 13:30:00 GMT",
        "46037.5625",
        "1768483800",
        1768483800.0,
        1768483800_000,
        1768483800_000_000,
        1768483800_000_000_000,
    ],
)
def test_a_time_may_be_spelled_many_ways(spelling):
    clean, other = read(
        "secmcp", POLICY | {"ts": "2026-01-15T13:30:00Z"}, POLICY | {"ts": spelling}
    ).events
    assert other == clean
    assert other.ts == 1768483800_000_000


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"v": 2}, "version 2 is not supported"),
        ({"tool": None}, "tool is null"),
        ({"ts": "01/02/2026 10:00"}, "its day or its month first"),
        ({"ts": "2026-01-15 13:30 IST"}, "ISO 8601"),
        ({"policy_decision": {"action": "perhaps"}}, "neither allow nor deny"),
    ],
)
def test_a_refusal_names_its_cause(fields, reason):
    (reject,) = read("secmcp", POLICY | fields).rejects
    assert reason in reject.reason
    assert (reject.place, json.loads(reject.content)) == ("file:1", POLICY | fields)
