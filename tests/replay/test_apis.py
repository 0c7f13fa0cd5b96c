"""The wire formats, checked against the official SDKs' own types."""

import json
from collections.abc import Iterator

import pytest
from anthropic._constants import ANTHROPIC_API_VERSION
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from swapgate_core.chat import tool_call
from swapgate_evaluator.case import Request
from tests.support.faults import completion, faulty_server
from tests.support.replay import DOLLAR_A_THOUSAND, ask, case_of, settings_for

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "additionalProperties": False,
}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
REQUEST = Request(
    [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Weather here?"}, IMAGE]},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [tool_call(None, "weather", {"city": c}) for c in ("Pune", "Oslo")],
        },
        {"role": "tool", "content": "31 C"},
        {"role": "tool", "content": "2 C"},
    ],
    [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}],
    {
        "temperature": 0.2,
        "max_tokens": 50,
        "stop": ["END"],
        "n": 3,
        "stream": True,
        "reasoning_effort": "low",
        "parallel_tool_calls": False,
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "r", "schema": SCHEMA}},
    },
)
ARGUMENTS = '{"city":"Lima"}'

CHAT = completion("Hi", finish="tool_calls", tool_calls=[tool_call("c", "weather", ARGUMENTS)])
CHAT |= {"id": "1", "object": "chat.completion", "created": 1}
CHAT["choices"][0]["index"], CHAT["usage"]["total_tokens"] = 0, 15
RESPONSES = {
    "id": "1",
    "object": "response",
    "created_at": 1,
    "model": "served",
    "status": "completed",
    "parallel_tool_calls": True,
    "tool_choice": "auto",
    "tools": [],
    "output": [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": "Hmm"}]},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": "Hi", "annotations": []}],
        },
        {"type": "function_call", "call_id": "c", "name": "weather", "arguments": ARGUMENTS},
    ],
    "usage": {
        "input_tokens": 10,
        "input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 0},
        "output_tokens": 5,
        "output_tokens_details": {"reasoning_tokens": 2},
        "total_tokens": 15,
    },
}
ANTHROPIC = {
    "id": "1",
    "type": "message",
    "role": "assistant",
    "model": "served",
    "stop_reason": "tool_use",
    "content": [
        {"type": "thinking", "thinking": "Hmm", "signature": "s"},
        {"type": "text", "text": "Hi"},
        {"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Lima"}},
    ],
    "usage": {
        "input_tokens": 5,
        "cache_read_input_tokens": 4,
        "cache_creation_input_tokens": 1,
        "output_tokens": 5,
    },
}


def drained(value):
    """The SDKs type lists as Iterable, which pydantic checks only as it is read."""
    if isinstance(value, dict):
        return {key: drained(item) for key, item in value.items()}
    return list(map(drained, value)) if isinstance(value, list | Iterator) else value


@pytest.mark.parametrize(
    ("api", "path", "request_type", "reply_type", "canned", "left_out"),
    [
        ("chat", "chat/completions", CompletionCreateParamsNonStreaming, ChatCompletion, CHAT, []),
        ("responses", "responses", ResponseCreateParamsNonStreaming, Response, RESPONSES, ["stop"]),
        (
            "anthropic",
            "messages",
            MessageCreateParamsNonStreaming,
            Message,
            ANTHROPIC,
            ["temperature"],
        ),
    ],
)
def test_both_directions_fit_the_sdk(api, path, request_type, reply_type, canned, left_out):
    dumped = reply_type.model_validate(canned).model_dump(mode="json")
    with faulty_server(lambda call: dumped) as server:
        config = settings_for(server.url, {"api": api, **DOLLAR_A_THOUSAND})
        reply, info = ask(config, case_of(REQUEST))
    (call,) = server.calls
    assert call.path == f"/v1/{path}"
    checker = TypeAdapter(request_type)
    assert drained(checker.validate_python(call.body)) == call.body  # unknown keys would be gone
    assert not {"n", "stream"} & call.body.keys()
    sent = json.dumps(call.body)
    assert all(text in sent for text in ("Be brief.", "AAAA", "Oslo", "2 C", '"low"', ": 50"))
    assert sent.count("call_2_1") == 2
    assert (reply.answer.output, reply.answer.finish_reason) == ("Hi", "tool_calls")
    assert reply.answer.tool_calls == [tool_call("c", "weather", ARGUMENTS)]
    assert (reply.input_tokens, reply.output_tokens) == (10, 5)
    assert reply.cost_usd == pytest.approx(0.015)
    assert info.served == ["served"]
    assert info.adaptations == [f"left out {name}, which this API lacks" for name in left_out]


def test_anthropic_gets_its_headers_a_cap_and_one_turn_of_results(monkeypatch):
    monkeypatch.setenv("KEY", "k")
    with faulty_server(lambda call: ANTHROPIC) as server:
        config = settings_for(server.url, {"api": "anthropic", "api_key_env": "KEY"})
        ask(config, case_of(Request(REQUEST.messages, REQUEST.tools)))
    (call,) = server.calls
    assert call.headers["x-api-key"] == "k"
    assert call.headers["anthropic-version"] == ANTHROPIC_API_VERSION
    assert call.cap > 0
    assert [turn["role"] for turn in call.body["messages"]] == ["user", "assistant", "user"]


def test_a_part_that_an_api_cannot_carry_is_an_error_and_not_left_out():
    sound = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}
    with faulty_server() as server:
        case = case_of(Request([{"role": "user", "content": [sound]}]))
        reply, _ = ask(settings_for(server.url, {"api": "anthropic"}), case)
    assert reply.status == "error"
    assert "input_audio" in reply.error
    assert not server.calls
