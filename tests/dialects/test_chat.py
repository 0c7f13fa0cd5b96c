"""Every API's shapes become OpenAI chat's."""

import pytest

from swapgate_core.chat import Reply, to_messages, to_params, to_reply, to_tools, tool_call
from swapgate_core.chat.messages import pair_calls
from swapgate_core.chat.tools import to_schema
from swapgate_core.chat.usage import to_usage

CALL = tool_call("c1", "look", {"at": 1})
PNG = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
BLOCK = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
FORMAT = {"type": "json_schema", "json_schema": {"name": "response", "schema": SCHEMA}}
CACHED = {"cache_control": {"type": "ephemeral"}}


def named(name):
    return {"type": "function", "function": {"name": name}}


@pytest.mark.parametrize(
    "response",
    [
        {
            "choices": [
                {"message": {"content": "Hm", "tool_calls": [CALL]}, "finish_reason": "tool_calls"}
            ],
            "usage": {"prompt_tokens": 10, "completion_tokens": 2, "cache_read_input_tokens": 7},
        },
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Let me see"},
                {"type": "text", "text": "Hm"},
                {"type": "tool_use", "id": "c1", "name": "look", "input": {"at": 1}},
            ],
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 2},
        },
        {
            "status": "completed",
            "output": [
                {"type": "reasoning", "id": "r", "summary": []},
                {"type": "message", "content": [{"type": "output_text", "text": "Hm"}]},
                {"type": "function_call", "id": "f", "call_id": "c1", **CALL["function"]},
            ],
            "usage": {"input_tokens": 10, "output_tokens": 2},
        },
        {
            "output": {
                "message": {
                    "role": "assistant",
                    "content": [
                        {"text": "Hm"},
                        {"toolUse": {"toolUseId": "c1", "name": "look", "input": {"at": 1}}},
                    ],
                }
            },
            "stopReason": "tool_use",
            "usage": {"inputTokens": 10, "outputTokens": 2},
        },
    ],
    ids=["chat", "anthropic", "responses", "bedrock"],
)
def test_replies(response):
    reply = to_reply(response)
    assert reply == Reply("Hm", [CALL], "tool_calls", None, None, 10, 2, reply.cached_tokens)


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (BLOCK, PNG),
        ({"type": "input_image", "image_url": "data:image/png;base64,AAAA"}, PNG),
        ({"inlineData": {"mimeType": "image/png", "data": "AAAA"}}, PNG),
        (
            {"type": "uri", "modality": "image", "uri": "https://example.com/a"},
            {"type": "image_url", "image_url": {"url": "https://example.com/a"}},
        ),
        (
            {"type": "blob", "mime_type": "audio/wav", "content": "AAAA"},
            {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
        ),
        (
            {"type": "document", "source": {"media_type": "application/pdf", "data": "AAAA"}},
            {"type": "file", "file": {"file_data": "data:application/pdf;base64,AAAA"}},
        ),
    ],
)
def test_media(part, expected):
    assert to_messages([{"role": "user", "content": [part]}])[0]["content"] == [expected]


def test_an_image_in_a_tool_result_follows_it():
    blocks = [{"type": "text", "text": "See"}, BLOCK]
    result = {"type": "tool_result", "tool_use_id": "c1", "content": blocks}
    assert to_messages([{"role": "user", "content": [result]}]) == [
        {"role": "tool", "content": "See", "tool_call_id": "c1"},
        {"role": "user", "content": [PNG]},
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"max_output_tokens": 5, "stream": True, "extra_headers": {}}, {"max_tokens": 5}),
        (
            {"text": {"format": {"type": "json_schema", "schema": SCHEMA}}},
            {"response_format": FORMAT},
        ),
        ({"response_schema": SCHEMA, "format": "json"}, {"response_format": FORMAT}),
        ({"reasoning": {"effort": "low"}}, {"reasoning_effort": "low"}),
        ({"tool_choice": {"type": "any"}}, {"tool_choice": "required"}),
        (
            {"tool_choice": {"type": "tool", "name": "f"}},
            {"tool_choice": {"type": "function", "function": {"name": "f"}}},
        ),
        ({"thinking": {"type": "disabled"}}, {"thinking": {"type": "disabled"}}),
        (
            {"additionalModelRequestFields": {"thinking": {"type": "adaptive"}, "top_k": 4}},
            {"thinking": {"type": "adaptive"}, "top_k": 4},
        ),
        (
            {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}, "metadata": {}}},
            {"chat_template_kwargs": {"enable_thinking": False}},
        ),
        (
            {"generationConfig": {"thinkingConfig": {"thinkingBudget": 0, "thinkingLevel": None}}},
            {"thinking_config": {"thinking_budget": 0}},
        ),
        (
            {"config": {"tool_config": {"function_calling_config": {"mode": "ANY"}}}},
            {"tool_choice": "required"},
        ),
        (
            {
                "toolConfig": {
                    "functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["f", "g"]}
                }
            },
            {
                "tool_choice": {
                    "type": "allowed_tools",
                    "allowed_tools": {"mode": "required", "tools": [named("f"), named("g")]},
                }
            },
        ),
        ({"toolConfig": {"toolChoice": {"tool": {"name": "f"}}}}, {"tool_choice": named("f")}),
        (
            {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}},
            {"tool_choice": "auto", "parallel_tool_calls": False},
        ),
        (
            {"reasoning": {"mode": "pro", "effort": "none", "summary": "auto"}},
            {"reasoning_mode": "pro", "reasoning_effort": "none"},
        ),
        (
            {"max_tokens": 900, "reasoning": {"max_tokens": 500}},
            {"max_tokens": 900, "reasoning": {"max_tokens": 500}},
        ),
        ({"reasoning_effort": "[]", "verbosity": "NOT_GIVEN", "service_tier": "None"}, {}),
    ],
)
def test_parameters(given, expected):
    assert to_params(given) == expected


@pytest.mark.parametrize(
    "usage",
    [
        {
            "prompt_tokens": 10,
            "completion_tokens": 5,
            "prompt_tokens_details": {"cached_tokens": 7},
            "completion_tokens_details": {"reasoning_tokens": 3},
        },
        {
            "input_tokens": 10,
            "output_tokens": 5,
            "input_token_details": {"cache_read": 7},
            "output_token_details": {"reasoning": 3},
        },
        {
            "promptTokenCount": 10,
            "candidatesTokenCount": 2,
            "cachedContentTokenCount": 7,
            "thoughtsTokenCount": 3,
        },
        {
            "input": 3,
            "input_cached_tokens": 7,
            "output": 2,
            "output_reasoning_tokens": 3,
            "total": 15,
        },
    ],
    ids=["chat", "langchain", "gemini", "langfuse"],
)
def test_cached_and_reasoning_tokens_are_part_of_the_totals(usage):
    assert to_usage(usage) == (10, 5, 7, 3)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ({"choices": [{"finish_reason": "content_filter: RECITATION"}]}, "content_filter"),
        ({"candidates": [{"finishReason": "PROHIBITED_CONTENT"}]}, "content_filter"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, "content_filter"),
        ({"choices": [{"text": "Hal", "finish_reason": "insufficient_system_resource"}]}, "error"),
        ({"candidates": [{"finish_reason": "FinishReason.MALFORMED_FUNCTION_CALL"}]}, "error"),
        ({"status": "failed", "output": []}, "error"),
    ],
)
def test_finish_reasons(response, reason):
    assert to_reply(response).finish_reason == reason


def test_commentary_is_no_part_of_a_final_answer():
    def said(phase, text):
        return {"type": "message", "role": "assistant", "phase": phase, "content": text}

    assert to_reply([said("commentary", "Looking."), said("final_answer", "4")]).output == "4"
    call = {"type": "function_call", "call_id": "c1", **CALL["function"]}
    assert to_reply([said("commentary", "Looking."), call]) == Reply("Looking.", [CALL])


@pytest.mark.parametrize(
    "blocks",
    [
        [{"type": "text", "text": "Rules", **CACHED}],
        [{"text": "Rules"}, {"cachePoint": {"type": "default"}}],
    ],
)
def test_a_cache_mark_stays_on_its_part(blocks):
    (message,) = to_messages([{"role": "system", "content": blocks}])
    assert message["content"] == [{"type": "text", "text": "Rules", **CACHED}]


def test_a_cache_mark_stays_on_a_tool_and_a_result():
    assert to_tools([{"toolSpec": {"name": "f"}}, {"cachePoint": {}}]) == [named("f") | CACHED]
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "ok", **CACHED}
    assert to_messages([{"role": "user", "content": [result]}]) == [
        {"role": "tool", "content": "ok", "tool_call_id": "c1", **CACHED}
    ]


def test_a_gemini_schema_becomes_json_schema():
    tags = {"type": "ARRAY", "min_items": "1", "items": {"any_of": [{"type": "STRING"}]}}
    properties = {"first_name": {"type": "STRING", "nullable": True}, "tags": tags}
    given = {"type": "OBJECT", "properties": properties, "property_ordering": ["tags"]}
    assert to_schema(given) == {
        "type": "object",
        "properties": {
            "first_name": {"type": ["string", "null"]},
            "tags": {"type": "array", "minItems": 1, "items": {"anyOf": [{"type": "string"}]}},
        },
    }


@pytest.mark.parametrize(
    "output",
    [
        [{"type": "image-data", "data": "AAAA", "mediaType": "image/png"}],
        [{"image": {"format": "png", "source": {"bytes": "AAAA"}}}],
        '{"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}',
        '[{"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]',
    ],
    ids=["vercel", "bedrock", "mcp as text", "responses as text"],
)
def test_an_image_follows_all_the_results_of_a_turn(output):
    results = [
        {"type": "function_call_output", "call_id": n, "output": o}
        for n, o in (("a", output), ("b", "ok"))
    ]
    assert [m["content"] for m in to_messages(results)] == ["", "ok", [PNG]]


@pytest.mark.parametrize(
    ("calls", "results", "paired"),
    [
        ("ab", "ba", True),
        ("aa", "aa", True),
        ([None], "a", True),
        ("a", [None], True),
        ("ab", "a", False),
        ("a", "b", False),
        ("", "a", False),
        ("a", "", False),
    ],
)
def test_every_call_needs_its_result(calls, results, paired):
    messages = [
        {"role": "assistant", "tool_calls": [tool_call(name, "f", None) for name in calls]},
        *({"role": "tool", "tool_call_id": name} for name in results),
        {"role": "user"},
    ]
    assert pair_calls(messages) is paired


def test_a_turn_of_reasoning_alone_is_left_out_and_calls_of_one_turn_are_joined():
    thought = {"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm"}]}
    called = {"role": "assistant", "tool_calls": [CALL]}
    assert to_messages([thought, called, called]) == [
        {"role": "assistant", "content": None, "tool_calls": [CALL, CALL]}
    ]
