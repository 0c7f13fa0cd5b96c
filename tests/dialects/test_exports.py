"""Files that other products export."""

import copy
import csv
import functools
import itertools
import json
import operator
from pathlib import Path

import pytest

from swapgate_core.errors import InputError
from swapgate_daemon.decode.formats import FORMATS
from tests.support.decoding import read
from tests.support.importing import (
    PROMPT,
    assert_replayable,
    assert_weather_run,
    import_files,
    import_records,
    stored_events,
    stored_feedback,
)
from tests.support.project import TELEMETRY

EXPORTS = TELEMETRY / "exports"
SNOW = "It is snowing in Oslo."
CALL = {"name": "get_weather", "arguments": '{"city":"Oslo"}'}


def completion(name="chatcmpl-1"):
    choice = {"message": {"role": "assistant", "content": SNOW}, "finish_reason": "stop"}
    return {
        "id": name,
        "object": "chat.completion",
        "created": 1767225600,
        "model": "m",
        "choices": [choice],
    }


@pytest.mark.parametrize(
    ("calls", "rating"),
    [
        ("phoenix-api.json", "phoenix-annotations.json"),
        ("phoenix-frame.jsonl", None),
        ("phoenix-frame.csv", "phoenix-annotations.csv"),
        ("phoenix-frame.parquet", None),
        ("langsmith-langchain.jsonl", "langsmith-feedback.jsonl"),
        ("langsmith-openai.jsonl", None),
        ("langfuse-api.json", "langfuse-scores.json"),
    ],
)
def test_an_export_gives_the_calls_and_their_rating(calls, rating):
    files = [EXPORTS / name for name in (calls, rating) if name]
    assert not import_files(calls.partition("-")[0], *files).rejected
    ask, answer = stored_events()
    assert_weather_run(ask, answer)
    assert_replayable(ask, answer)
    assert (ask.params["temperature"], ask.cached_tokens) == (0.3, 32)
    assert ask.model.startswith("gpt-4o-mini") and ask.latency_ms > 0
    if rating:
        (given,) = stored_feedback()
        assert (given.name, given.score, given.comment) == ("correctness", 0, "It is raining.")
        assert given.span_id == answer.span_id


@pytest.mark.parametrize("written", ["1234,0", "1.234", "1,234", "1\u202f234", "1234.0"])
def test_token_counts_survive_a_spreadsheet_of_any_locale(written):
    with (EXPORTS / "phoenix-frame.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    column = rows[0].index("attributes.llm.token_count.prompt")
    for row in rows[1:]:
        row[column] = row[column] and written
    with Path("saved.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    import_files("phoenix", "saved.csv")
    assert [event.input_tokens for event in stored_events()] == [1234, 1234]


@pytest.mark.parametrize("restyle", [str.upper, lambda name: name.replace("_", " ").title()])
def test_phoenix_headers_may_be_restyled(restyle):
    header, rows = (EXPORTS / "phoenix-frame.csv").read_text().split("\n", 1)
    Path("saved.csv").write_text(f"{restyle(header)}\n{rows}")
    import_files("phoenix", "saved.csv")
    assert_weather_run(*stored_events())


def test_langfuse_gives_the_same_events_as_a_page_a_trace_and_csv():
    rows = json.loads((EXPORTS / "langfuse-api.json").read_bytes())["data"]
    ask, answer = read("langfuse", {"data": rows}).events
    assert (ask.prompt_name, ask.user_id, ask.cost_usd) == ("weather", "u1", 0.0001)
    assert ask.attributes == {
        "prompt_version": 7,
        "environment": "production",
        "tags": ["beta"],
        "tenant": "acme",
    }
    bare = [row | {"userId": None, "input": json.loads(row["input"])} for row in rows]
    assert read("langfuse", {"id": "t", "userId": "u1", "observations": bare}).events == [
        ask,
        answer,
    ]
    with Path("export.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            {k: json.dumps(v) if isinstance(v, (dict, list)) else v for k, v in row.items()}
            for row in rows
        )
    import_files("langfuse", "export.csv")
    assert_replayable(*stored_events())


def test_a_category_is_a_label_and_a_bad_row_costs_no_other():
    score = {
        "traceId": "t",
        "name": "tone",
        "dataType": "CATEGORICAL",
        "value": 0,
        "stringValue": "warm",
    }
    broken = {"traceId": "t", "id": "o", "type": "GENERATION", "startTime": "01/02/2026"}
    batch = read("langfuse", {"data": [broken, score]})
    assert [(given.score, given.label) for given in batch.feedback] == [(None, "warm")]
    assert [reject.place for reject in batch.rejects] == ["file:1 row 1"]


def test_the_feedback_summary_of_a_langsmith_run_is_read():
    run = {"id": "r", "run_type": "chain", "feedback_stats": {"thumbs": {"n": 2, "avg": 0.5}}}
    assert [(given.name, given.score) for given in read("langsmith", run).feedback] == [
        ("thumbs", 0.5)
    ]


def batch_files(name, question):
    body = {"model": "m", "messages": [{"role": "user", "content": question}], "max_tokens": 9}
    asked = [
        {"custom_id": f"request-{n}", "url": "/v1/chat/completions", "body": body} for n in (1, 2)
    ]
    results = [
        {"custom_id": "request-2", "response": {"status_code": 429, "body": {}}, "error": None},
        {
            "custom_id": "request-1",
            "response": {"status_code": 200, "body": completion(name)},
            "error": None,
        },
    ]
    for kind, rows in (("in", asked), ("out", results)):
        Path(f"{name}-{kind}").write_text("\n".join(map(json.dumps, rows)))
    return f"{name}-out", f"{name}-in"


def test_a_batch_is_joined_by_custom_id():
    files = batch_files("a", "Oslo?")
    assert import_files("openai", *files).stored == import_files("openai", *files).duplicates == 2
    answered, failed = stored_events()
    assert (answered.messages[0]["content"], answered.output) == ("Oslo?", SNOW)
    assert (answered.params, failed.error) == ({"max_tokens": 9}, "HTTP 429")


def test_batches_that_share_ids_are_not_mixed_up():
    files = *batch_files("a", "Oslo?"), *batch_files("b", "Lima?")
    with pytest.raises(InputError, match="one batch at a time"):
        import_files("openai", *files)
    assert stored_events() == []


def test_a_stored_completion_is_joined_to_its_messages():
    messages = [
        turn | {"id": f"chatcmpl-1-{n}", "content_parts": None} for n, turn in enumerate(PROMPT)
    ]
    completions = [
        completion() | {"temperature": 0.3, "metadata": {"tenant": "acme"}},
        completion("chatcmpl-2"),
    ]
    outcome = import_records(
        "openai", *({"object": "list", "data": rows} for rows in (messages, completions))
    )
    (event,) = stored_events()
    assert (event.messages, event.output, event.params) == (PROMPT, SNOW, {"temperature": 0.3})
    assert (event.attributes, outcome.rejected) == ({"tenant": "acme"}, 1)


def test_a_preference_example_gives_its_preferred_answer():
    example = {
        "input": {"messages": PROMPT},
        "preferred_output": [{"role": "assistant", "content": SNOW}],
    }
    (event,) = read("openai", example).events
    assert (event.messages, event.output) == (PROMPT, SNOW)


def invocation(request, response, **fields):
    return {
        "schemaType": "ModelInvocationLog",
        "timestamp": "2026-01-01T00:00:00Z",
        "requestId": "915a6a04",
        "modelId": "maker.model-v1:0",
        "input": {"inputBodyJson": request, "inputTokenCount": 40},
        "output": {"outputBodyJson": response, "outputTokenCount": 9},
    } | fields


SCHEMA = {"type": "object"}
CONVERSE = {
    "system": [{"text": PROMPT[0]["content"]}],
    "messages": [{"role": "user", "content": [{"text": PROMPT[1]["content"]}]}],
    "inferenceConfig": {"maxTokens": 9},
    "toolConfig": {
        "tools": [{"toolSpec": {"name": "get_weather", "inputSchema": {"json": SCHEMA}}}]
    },
}
CLAUDE = {
    "system": PROMPT[0]["content"],
    "messages": PROMPT[1:],
    "max_tokens": 9,
    "tools": [{"name": "get_weather", "input_schema": SCHEMA}],
}
USE = {"toolUseId": "c", "name": "get_weather"}
CLAUDE_STREAM = [
    {
        "type": "message_start",
        "message": {"content": [], "usage": {"input_tokens": 40, "output_tokens": 1}},
    },
    {
        "type": "content_block_delta",
        "index": 0,
        "delta": {"type": "thinking_delta", "thinking": "Well"},
    },
    {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "Hm"}},
    {
        "type": "content_block_start",
        "index": 2,
        "content_block": {"type": "tool_use", "id": "c", "name": "get_weather", "input": {}},
    },
    *(
        {"type": "content_block_delta", "index": 2, "delta": {"partial_json": part}}
        for part in ('{"city":', '"Oslo"}')
    ),
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}},
]


@pytest.mark.parametrize(
    ("asked", "response"),
    [
        (
            CONVERSE,
            {
                "output": {
                    "message": {
                        "role": "assistant",
                        "content": [{"text": "Hm"}, {"toolUse": USE | {"input": {"city": "Oslo"}}}],
                    }
                },
                "stopReason": "tool_use",
            },
        ),
        (CLAUDE, CLAUDE_STREAM),
        (
            CONVERSE,
            [
                {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": "Hm"}}},
                {"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": USE}}},
                {
                    "contentBlockDelta": {
                        "contentBlockIndex": 1,
                        "delta": {"toolUse": {"input": CALL["arguments"]}},
                    }
                },
                {"messageStop": {"stopReason": "tool_use"}},
            ],
        ),
        (
            CLAUDE,
            [
                {"choices": [{"delta": {"content": "Hm"}}]},
                {
                    "choices": [
                        {
                            "delta": {"tool_calls": [{"index": 0, "id": "c", "function": CALL}]},
                            "finish_reason": "tool_calls",
                        }
                    ]
                },
            ],
        ),
    ],
    ids=["converse", "claude stream", "nova stream", "chat stream"],
)
def test_a_bedrock_invocation_is_read(asked, response):
    (event,) = read("bedrock", invocation(asked, response)).events
    assert (event.messages, event.params, event.incomplete) == (PROMPT, {"max_tokens": 9}, None)
    assert (event.output, event.tool_calls[0]["function"]) == ("Hm", CALL)
    assert (event.finish_reason, event.input_tokens, event.output_tokens) == ("tool_calls", 40, 9)


def test_bedrock_logs_as_cloudwatch_gives_them():
    llama = invocation(
        {"prompt": "Oslo?", "max_gen_len": 9}, {"generation": SNOW, "stop_reason": "stop"}
    )
    cut = invocation(CLAUDE, CLAUDE_STREAM[:3], requestId="cut")
    large = invocation(None, None, requestId="large")
    page = {"events": [{"logStreamName": "s", "message": json.dumps(row)} for row in (cut, large)]}
    Path("log").write_text(f"2026-01-01T00:00:00.000Z {json.dumps(llama)}\n{json.dumps(page)}\n")
    import_files("bedrock", "log")
    assert {(event.output, event.status, event.incomplete) for event in stored_events()} == {
        (SNOW, "ok", None),
        ("Hm", "error", None),
        (None, "ok", "no content"),
    }


SAMPLES = {
    "otel": TELEMETRY / "reported" / "jaeger_download.json",
    "litellm": TELEMETRY / "reported" / "litellm_spend_page.json",
    "langfuse": EXPORTS / "langfuse-api.json",
    "langsmith": EXPORTS / "langsmith-openai.jsonl",
    "phoenix": EXPORTS / "phoenix-frame.csv",
    "secmcp": json.dumps({"v": 1, "tool": "read"}),
    "bedrock": json.dumps(invocation(CLAUDE, CLAUDE_STREAM)),
    "openai": json.dumps({"custom_id": "a", "response": {}}),
    "feedback": "response_id,name,score\n1,thumbs,0\n",
}


@pytest.mark.parametrize("right", FORMATS)
def test_the_wrong_format_names_the_right_one(right):
    sample = SAMPLES[right]
    Path("file").write_bytes(sample.read_bytes() if isinstance(sample, Path) else sample.encode())
    for wrong in {"litellm", "otel", "feedback"} - {right}:
        with pytest.raises(InputError, match=f"Use --from {right}"):
            import_files(wrong, "file")
    assert stored_events() == []


def paths(value, path=()):
    yield path
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield from paths(child, (*path, key))


DOCUMENTS = [
    ("bedrock", invocation(CLAUDE, CLAUDE_STREAM)),
    ("openai", completion() | {"messages": PROMPT}),
    ("feedback", {"response_id": "r", "name": "n", "score": 1, "comment": "c", "ts": 1767225600}),
    *(
        (name.partition("-")[0], json.loads((EXPORTS / name).read_bytes().splitlines()[0]))
        for name in (
            "langfuse-api.json",
            "langfuse-scores.json",
            "langsmith-openai.jsonl",
            "langsmith-feedback.jsonl",
            "phoenix-api.json",
            "phoenix-annotations.json",
        )
    ),
    ("otel", json.loads(SAMPLES["otel"].read_bytes())),
]


@pytest.mark.parametrize(("source", "document"), DOCUMENTS, ids=[source for source, _ in DOCUMENTS])
def test_a_wrong_value_anywhere_gives_rows_that_can_be_stored_or_a_reject(source, document):
    for *parents, key in itertools.islice(paths(document), 1, None):
        damaged = copy.deepcopy(document)
        for value in (None, "", "é", -1, 1e300, 2**70, True, [], [[1]], {"a": {}}):
            functools.reduce(operator.getitem, parents, damaged)[key] = value
            batch = read(source, damaged)  # which checks that every row fits its table
            assert not any("unexpected shape" in reject.reason for reject in batch.rejects), key
