"""Each recorded API replayed on each other one, checked against the makers' own SDKs."""

import base64
import functools
import json
import re
import struct
import zlib
from collections.abc import Iterator

import anthropic.types
import botocore.session
import openai.types.chat
import openai.types.responses
import pytest
from anthropic.types.message_create_params import MessageCreateParams
from botocore.validate import ParamValidator
from google.genai import types as genai
from openai.types.chat.completion_create_params import CompletionCreateParams
from openai.types.responses.response_create_params import ResponseCreateParams
from pydantic import TypeAdapter
from starlette.responses import Response

from swapgate_core.chat import to_messages, to_params, to_tools, tool_call
from swapgate_core.config import load_config
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay import resolve_model, wire_request
from tests.replay.samples import ARGUMENTS, PDF, PNG, RECORDED, REPLIES, STREAMS
from tests.support.faults import event_stream, faulty_server
from tests.support.replay import DOLLAR_A_THOUSAND, ask, case_of, settings_for

TARGETS = {
    "openai:gpt-5": "chat",
    "openai-responses:gpt-5": "responses",
    "anthropic:claude-sonnet-5": "anthropic",
    "vertex:claude-sonnet-5": "vertex_claude",
    "vertex:gemini-2.5-flash": "gemini",
    "gemini-native:gemini-2.5-flash": "gemini",
    "bedrock:us.anthropic.claude-sonnet-4-6": "converse",
}
BEDROCK = botocore.session.get_session().get_service_model("bedrock-runtime")


@pytest.fixture(autouse=True)
def places(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "acme")


def recorded(api):
    body = RECORDED[api]
    system = body.get("system") or body.get("instructions") or body.get("systemInstruction")
    system = [{"role": "system", "content": system["parts"] if api == "gemini" else system}]
    spoken = body.get("messages") or body.get("input") or body["contents"]
    messages = to_messages(spoken if api == "chat" else system + spoken)
    return Request(
        messages, to_tools(body.get("tools") or body["toolConfig"]["tools"]), to_params(body)
    )


def sent(spec, request, **options):
    config = load_config()
    return wire_request(resolve_model(spec, config, **options), request, config)


def drained(value):
    """The SDKs type lists as Iterable, which pydantic checks only as it is read."""
    if isinstance(value, dict):
        return {key: drained(item) for key, item in value.items()}
    return list(map(drained, value)) if isinstance(value, list | Iterator) else value


@functools.cache
def checker(request_type):
    return TypeAdapter(request_type)


def fits_typed_dict(request_type, body):
    assert drained(checker(request_type).validate_python(body)) == body  # unknown keys are dropped


def fits_gemini(body):
    """These models refuse unknown keys."""
    fields = {
        "contents": list[genai.Content],
        "systemInstruction": genai.Content,
        "tools": list[genai.Tool],
        "toolConfig": genai.ToolConfig,
        "safetySettings": list[genai.SafetySetting],
        "generationConfig": genai.GenerationConfig,
    }
    for name, value in body.items():
        checker(fields[name]).validate_json(json.dumps(value))


def fits_shape(value, shape):
    """botocore checks types and required fields, but leaves these rules to the service."""
    rules = shape.metadata
    if shape.type_name == "structure" and not shape.is_document_type:
        for name, member in value.items():
            fits_shape(member, shape.members[name])
    elif shape.type_name == "list":
        for item in value:
            fits_shape(item, shape.member)
    elif shape.type_name == "string":
        assert value in rules.get("enum", [value])
        assert re.fullmatch(rules.get("pattern", "(?s).*"), value)
        assert len(value) <= rules.get("max", len(value))
    elif "max" in rules:
        assert value <= rules["max"]


def fits_converse(body):
    shape = BEDROCK.operation_model("Converse").input_shape
    report = ParamValidator().validate(body | {"modelId": "m"}, shape)
    assert not report.has_errors(), report.generate_report()
    fits_shape(body, shape)


def fits_vertex_claude(body):
    body = dict(body, model="m")
    assert body.pop("anthropic_version")
    fits_typed_dict(MessageCreateParams, body)


VALIDATORS = {
    "chat": functools.partial(fits_typed_dict, CompletionCreateParams),
    "responses": functools.partial(fits_typed_dict, ResponseCreateParams),
    "anthropic": functools.partial(fits_typed_dict, MessageCreateParams),
    "vertex_claude": fits_vertex_claude,
    "gemini": fits_gemini,
    "converse": fits_converse,
}


@pytest.mark.parametrize("source", RECORDED)
def test_the_samples_are_valid_on_their_own_api(source):
    VALIDATORS[source](RECORDED[source])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", RECORDED)
def test_each_recorded_api_is_replayed_on_each_other(source, target):
    body = sent(target, recorded(source)).body
    VALIDATORS[TARGETS[target]](body)
    text = json.dumps(body)
    for kept in ("Be brief.", "Weather here?", PNG, PDF, "Oslo", "2 C", "degrees", "2000"):
        assert kept in text
    assert not re.search(r'"(name|id|call_id|toolUseId)": "[^"]*[.:]', text)


@pytest.mark.parametrize(
    ("source", "target", "kept"),
    [
        ("chat", "openai:gpt-5", ["service_tier", "reasoning_effort", "stop", "tool_choice"]),
        ("responses", "openai-responses:gpt-5", ["reasoning", "tool_choice", "text"]),
        ("anthropic", "anthropic:claude-sonnet-5", ["thinking", "system", "tools", "speed"]),
        ("gemini", "gemini-native:gemini-2.5-flash", ["toolConfig", "safetySettings"]),
        ("converse", "bedrock:nova", ["system", "additionalModelRequestFields", "inferenceConfig"]),
    ],
)
def test_the_baseline_gets_what_was_recorded(source, target, kept):
    body, adaptations = sent(target, recorded(source), baseline=True)[2:]
    assert {name: body.get(name) for name in kept} == {
        name: RECORDED[source][name] for name in kept
    }
    assert adaptations == []


@pytest.mark.parametrize(
    ("source", "target", "setting"),
    [
        ("anthropic", "openai:gpt-5", '"reasoning_effort": "none"'),
        ("anthropic", "gemini-native:gemini-2.5-flash", '"thinkingBudget": 0'),
        ("gemini", "anthropic:claude-sonnet-5", '"thinking": {"type": "disabled"}'),
        ("gemini", "gemini:gemini-2.5-flash", '"reasoning_effort": "none"'),
        ("converse", "openai-responses:gpt-5", '"effort": "low"'),
        ("chat", "vertex:gemini-3-pro", '"thinkingLevel": "LOW"'),
    ],
)
def test_how_much_to_reason_is_translated(source, target, setting):
    assert setting in json.dumps(sent(target, recorded(source)).body)


def test_what_cannot_be_translated_is_listed():
    assert "left out safety_settings, which this API lacks" in (
        sent("anthropic:claude-sonnet-5", recorded("gemini")).adaptations
    )


@pytest.mark.parametrize(
    ("spec", "url"),
    [
        (
            "bedrock:arn:aws:bedrock:x/y",
            "https://bedrock-runtime.us-east-1.amazonaws.com/model/arn%3Aaws%3Abedrock%3Ax%2Fy"
            "/converse-stream",
        ),
        (
            "vertex:claude-sonnet-4-5@20250929",
            "https://aiplatform.googleapis.com/v1/projects/acme/locations/global/publishers"
            "/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict",
        ),
        (
            "gemini-native:models/gemini-2.5-pro",
            "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro"
            ":streamGenerateContent?alt=sse",
        ),
    ],
)
def test_the_model_is_in_the_path(spec, url):
    assert sent(spec, case_of().request).url == url


def test_the_sample_replies_are_valid():
    openai.types.chat.ChatCompletion.model_validate(REPLIES["chat"])
    openai.types.responses.Response.model_validate(REPLIES["responses"])
    anthropic.types.Message.model_validate(REPLIES["anthropic"])
    genai.GenerateContentResponse.model_validate(REPLIES["gemini"])
    fits_shape(REPLIES["converse"], BEDROCK.operation_model("Converse").output_shape)
    checker(list[openai.types.chat.ChatCompletionChunk]).validate_python(STREAMS["chat"])
    checker(list[openai.types.responses.ResponseStreamEvent]).validate_python(STREAMS["responses"])
    checker(list[anthropic.types.RawMessageStreamEvent]).validate_python(STREAMS["anthropic"])
    checker(list[genai.GenerateContentResponse]).validate_python(STREAMS["gemini"])
    for event in STREAMS["converse"]:
        fits_shape({"stream": event}, BEDROCK.operation_model("ConverseStream").output_shape)


def aws_stream(events, header=b":event-type"):
    frames = b""
    for event in events:
        ((kind, fields),) = event.items()
        headers = bytes([len(header)]) + header + struct.pack(">BH", 7, len(kind)) + kind.encode()
        payload = json.dumps(fields).encode()
        frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
        frames += frame + struct.pack(">I", zlib.crc32(frame))
    return Response(frames, media_type="application/vnd.amazon.eventstream")


def streamed(api, events):
    return aws_stream(events) if api == "converse" else event_stream(events)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", REPLIES)
def test_a_reply_is_read_alike_whole_and_streamed(api, stream):
    with faulty_server(lambda _: streamed(api, STREAMS[api]) if stream else REPLIES[api]) as server:
        reply, info = ask(settings_for(server.url, {"api": api, **DOLLAR_A_THOUSAND}))
    (call,) = server.calls
    assert call.body.get("stream") or "stream" in call.path
    assert reply.answer.output == "Hi there"
    assert [each["function"] for each in reply.answer.tool_calls] == [
        tool_call("c", "weather", ARGUMENTS)["function"]
    ]
    assert (reply.input_tokens, reply.output_tokens) == (10, 5)
    assert reply.cost_usd == pytest.approx(0.015)
    assert (reply.first_token_ms is not None) == stream
    assert info.served == ([] if api == "converse" else ["served"])


@pytest.mark.parametrize("api", STREAMS)
def test_a_stream_that_ends_early_is_no_answer(api):
    with faulty_server(lambda _: streamed(api, STREAMS[api][:2])) as server:
        reply, _ = ask(settings_for(server.url, {"api": api}, replay={"retries": 0}))
    assert (reply.answer, reply.error, reply.transient) == (None, "The stream ended early", True)


@pytest.mark.parametrize(
    ("api", "fault"),
    [
        ("anthropic", event_stream([{"type": "error", "error": {"type": "overloaded_error"}}])),
        ("responses", event_stream([{"type": "error", "code": "server_error", "message": "x"}])),
        ("converse", aws_stream([{"throttlingException": {}}], b":exception-type")),
        ("converse", Response(b"\0" * 64, media_type="application/vnd.amazon.eventstream")),
    ],
)
def test_an_error_inside_a_stream_is_retried(api, fault):
    with faulty_server(lambda call: REPLIES[api] if call.number else fault) as server:
        assert ask(settings_for(server.url, {"api": api}))[0].answer.output == "Hi there"


@pytest.mark.parametrize(
    ("api", "body", "finish"),
    [
        ("chat", {"choices": [{"finish_reason": "content_filter: SAFETY"}]}, "content_filter"),
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}, "content_filter"),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "malformed"),
        ("converse", REPLIES["converse"] | {"stopReason": "malformed_tool_use"}, "malformed"),
    ],
)
def test_a_filtered_or_malformed_answer_is_the_models_own(api, body, finish):
    with faulty_server(lambda call: body) as server:
        reply, _ = ask(settings_for(server.url, {"api": api}))
    assert (reply.answer.finish_reason, len(server.calls)) == (finish, 1)


def test_anthropic_gets_its_headers_a_cap_and_one_turn_of_results(monkeypatch):
    monkeypatch.setenv("KEY", "k")
    with faulty_server(lambda call: REPLIES["anthropic"]) as server:
        config = settings_for(server.url, {"api": "anthropic", "api_key_env": "KEY"})
        ask(config, case_of(Request(recorded("chat").messages)))
    (call,) = server.calls
    assert call.headers["x-api-key"] == "k"
    client = anthropic.Anthropic(api_key="k")
    assert call.headers["anthropic-version"] == client.default_headers["anthropic-version"]
    assert call.cap > 0
    assert [turn["role"] for turn in call.body["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(
    ("api", "carried"), [("anthropic", False), ("gemini", True), ("converse", True)]
)
def test_a_part_that_an_api_cannot_carry_is_an_error_and_not_left_out(api, carried):
    data = base64.b64encode(b"RIFF").decode()
    sound = {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}
    with faulty_server(lambda call: REPLIES[api]) as server:
        case = case_of(Request([{"role": "user", "content": [sound]}]))
        reply, _ = ask(settings_for(server.url, {"api": api}), case)
    if carried:
        VALIDATORS[api](server.calls[0].body)
        assert data in json.dumps(server.calls[0].body)
    else:
        assert (reply.status, server.calls) == ("error", [])
        assert "input_audio" in reply.error
