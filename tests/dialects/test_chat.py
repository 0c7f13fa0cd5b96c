"""Every API's shapes become OpenAI chat's."""

import pytest

from swapgate_core.chat import Reply, to_messages, to_params, to_reply, tool_call

CALL = tool_call("c1", "look", {"at": 1})
PNG = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
BLOCK = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
FORMAT = {"type": "json_schema", "json_schema": {"name": "response", "schema": SCHEMA}}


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
    assert to_reply(response) == Reply("Hm", [CALL], "tool_calls", None, None, 10, 2)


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
    ],
)
def test_parameters(given, expected):
    assert to_params(given) == expected
