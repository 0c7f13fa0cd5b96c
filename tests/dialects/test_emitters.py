"""Emitters with shapes of their own, and what a span says beside its content."""

import json

import pytest

from tests.support.decoding import START, TRACE_ID, log, logs, read, read_protobuf, span, traces
from tests.support.importing import import_files, import_records, stored_events
from tests.support.project import TELEMETRY

REPORTED = TELEMETRY / "reported"
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
HELLO = CHAT | {"gen_ai.prompt": "Hi", "gen_ai.completion": "Hello"}
TOOL = {"name": "track", "parameters": {"type": "object"}}
CALLED = [{"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "track"}]}]


def event_of(attributes, **fields):
    (event,) = read("otel", traces(span(attributes, **fields))).events
    return event


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("otel", "adk.json"),
        ("otel", "agentcore.jsonl"),
        ("otel", "spring_ai.json"),
        ("otel", "tempo_download.json"),
        ("otel", "jaeger_download.json"),
        ("litellm", "litellm_spend_page.json"),
        ("litellm", "fine_tuning.jsonl"),
        ("openai", "fine_tuning.jsonl"),
    ],
)
def test_one_call_is_one_whole_event(source, name):
    import_files(source, REPORTED / name)
    (event,) = stored_events()
    assert event.messages[-1] == {"role": "user", "content": "Where is parcel 7?"}
    assert (event.output, event.incomplete) == ("It arrives on Tuesday.", None)
    assert name == "agentcore.jsonl" or event.messages[0]["role"] == "system"


def test_an_image_in_a_tool_result_stays_an_image():
    (event,) = read("otel", (REPORTED / "image_in_tool_result.json").read_bytes()).events
    result, image = event.messages[2:]
    assert (result["content"], image["content"][0]["type"], event.incomplete) == (
        "",
        "image_url",
        None,
    )


def test_a_call_where_the_text_belongs_is_a_call():
    (event,) = read("otel", (REPORTED / "call_as_completion_text.json").read_bytes()).events
    assert (event.output, event.tool_calls[0]["function"]["name"]) == ("", "track")


def test_a_call_that_the_model_wrote_as_text_stays_text():
    text = '{"name": "track", "arguments": {}}'
    assert event_of(HELLO | {"gen_ai.completion": text}).output == text


@pytest.mark.parametrize(
    ("prompt", "answer", "texts", "output", "gap"),
    [
        (
            '["Be brief.", "Say "hi""]',
            '["He said "hi"."]',
            ["Be brief.", 'Say "hi"'],
            'He said "hi".',
            None,
        ),
        ('["a", "b", "c"]', '["d"]', ["a", "b", "c"], "d", "message roles lost"),
        ('["uno", "dos"]', '["one", "two"]', ['["uno", "dos"]'], '["one", "two"]', None),
        ("List one.", '["one"]', ["List one."], '["one"]', None),
    ],
)
def test_only_spring_ais_lists_are_unwrapped(prompt, answer, texts, output, gap):
    event = event_of(CHAT | {"gen_ai.prompt": prompt, "gen_ai.completion": answer})
    assert [message["content"] for message in event.messages] == texts
    assert (event.output, event.incomplete) == (output, gap)


def test_strands_blocks_are_read_and_an_image_without_bytes_is_marked():
    image = {"type": "image", "content": {"format": "png", "source": {"bytes": "<replaced>"}}}
    parts = [{"type": "text", "content": "See"}, {"type": "cachePoint", "content": {}}, image]
    event = event_of(
        HELLO | {"gen_ai.input.messages": json.dumps([{"role": "user", "parts": parts}])}
    )
    assert event.messages[0]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert event.incomplete == "media lost"


def test_a_hand_made_openinference_span_has_its_content():
    event = event_of(
        {"openinference.span.kind": "LLM", "input.value": "Hi", "output.value": "Hello"}
    )
    assert (event.messages[0]["content"], event.output, event.incomplete) == ("Hi", "Hello", None)


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ({"gen_ai.request.previous_response.id": "r"}, "earlier turns kept by the provider"),
        (
            {"llm.request.functions.0.name": "a", "llm.request.functions.2.name": "c"},
            "attributes evicted",
        ),
        (
            {"llm.request.functions.1.name": "b", "gen_ai.completion.0.content": ""},
            "attributes evicted",
        ),
        ({"gen_ai.response.finish_reasons": ["tool_calls"]}, "answer lost"),
    ],
)
def test_gaps_are_marked(attributes, reason):
    assert event_of(HELLO | attributes).incomplete == reason


def test_the_senders_tags_are_kept_and_its_users_are_not():
    own = {
        "tenant": "acme",
        "tag.tags": ["beta"],
        "metadata": json.dumps({"plan": 3, "owner": "u-17", "api_key": "k", "deep": {"a": 1}}),
        "traceloop.association.properties.region": "eu",
        "gen_ai.prompt.name": "greeting",
        "gen_ai.prompt.version": "7",
        "user.id": "u-17",
        "user.email": "a@example.com",
        "app.userId": "u-18",
        "document": "x" * 300,
        "http.route": "/chat",
    }
    request = traces(span(HELLO | own, parentSpanId="00000000000000ab"))
    request["resourceSpans"][0]["resource"]["attributes"] += span(
        {"deployment.environment.name": "prod"}
    )["attributes"]
    (event,) = read_protobuf(request).events
    assert (event.parent_span_id, event.prompt_name) == ("00000000000000ab", "greeting")
    assert event.attributes == {
        "tenant": "acme",
        "tags": ["beta"],
        "plan": 3,
        "region": "eu",
        "prompt_version": "7",
        "environment": "prod",
    }


def test_tags_are_bounded_and_redacted():
    tags = {"contact": "Write to ann@example.com"} | {f"tag{n}": n for n in range(100)}
    import_records("otel", traces(span(HELLO | tags)))
    (event,) = stored_events()
    assert len(event.attributes) == 32
    assert event.attributes["contact"].startswith("Write to <EMAIL_")


def test_litellms_team_key_and_tags_are_kept():
    payload = json.loads((TELEMETRY / "litellm-proxy" / "s3_object.jsonl").read_bytes())
    payload["metadata"] |= {"user_api_key_team_alias": "support", "user_api_key_alias": "bot"}
    payload["metadata"]["requester_metadata"]["tenant"] = "acme"
    payload["request_tags"] = ["beta", "User-Agent: curl"]
    (event,) = read("litellm", payload).events
    assert event.attributes == {
        "team": "support",
        "key_alias": "bot",
        "tags": ["beta"],
        "tenant": "acme",
    }


def test_cached_tokens_that_were_counted_apart_are_added():
    usage = {"gen_ai.usage.input_tokens": 10, "gen_ai.usage.cache_read_input_tokens": 900}
    event = event_of(HELLO | usage)
    assert (event.input_tokens, event.cached_tokens) == (910, 900)


@pytest.mark.parametrize("agent_first", [False, True])
def test_calls_get_the_tools_of_their_agent_and_a_tools_own_call_does_not(agent_first):
    defined = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.tool.definitions": json.dumps([TOOL]),
    }
    agent = span(defined, 9, endTimeUnixNano=str(START + 10**10))
    calls = [
        span(HELLO, 1, parentSpanId=agent["spanId"]),
        span(HELLO | {"gen_ai.output.messages": json.dumps(CALLED)}, 2, parentSpanId="a" * 16),
        span(HELLO, 3, parentSpanId="b" * 16),
    ]
    requests = [traces(*calls), traces(agent)]
    outcome = import_records("otel", *requests[:: -1 if agent_first else 1])
    assert [(bool(e.tools), e.incomplete) for e in stored_events()] == [
        (True, None),
        (True, None),
        (False, None),
    ]
    assert outcome.fragments == 0


@pytest.mark.parametrize("wrapper", ["trace", "result"])
def test_an_export_inside_a_query_apis_reply_is_read(wrapper):
    assert read("otel", {wrapper: traces(span(HELLO))}).events == [event_of(HELLO)]


def ratings(*requests):
    batch = read("otel", *requests)
    assert batch == read_protobuf(*requests)
    return [
        (f.name, f.score, f.label, f.response_id, f.trace_id, f.span_id) for f in batch.feedback
    ]


def test_an_evaluation_event_is_feedback_however_it_travels():
    result = {"gen_ai.evaluation.name": "thumbs", "gen_ai.evaluation.score.value": 0}
    name = "gen_ai.evaluation.result"
    both = traces(span(HELLO, events=[(name, result)])), logs(log(name, None, result))
    assert ratings(*both) == [("thumbs", 0, None, None, TRACE_ID, f"{1:016x}")] * 2
    assert import_records("otel", both[0], both[0]).feedback == 1
    by_id = logs(log(name, None, result | {"gen_ai.response.id": "r1"}))
    assert ratings(by_id) == [("thumbs", 0, None, "r1", None, None)]


def test_annotations_are_about_their_span_its_link_or_its_trace():
    marked = {"annotations.0.annotation.name": "tone", "annotations.0.annotation.label": "bad"}
    overall = {
        "trace.evaluations.0.evaluation.name": "goal",
        "trace.evaluations.0.evaluation.score": 0.5,
    }
    link = [{"traceId": "c" * 32, "spanId": "d" * 16}]
    assert ratings(traces(span(HELLO | marked | overall), span(marked, 2, links=link))) == [
        ("tone", None, "bad", None, TRACE_ID, f"{1:016x}"),
        ("goal", 0.5, None, None, TRACE_ID, None),
        ("tone", None, "bad", None, "c" * 32, "d" * 16),
    ]


@pytest.mark.parametrize(
    "named",
    [
        {"user": "ada"},
        {"model_parameters": {"user": "ada"}},
        {"metadata": {"user_api_key_end_user_id": "ada"}},
    ],
)
def test_a_litellm_payload_names_its_user_in_several_places(named):
    payload = json.loads((TELEMETRY / "litellm-jsonl" / "plain.jsonl").read_bytes())
    (event,) = read("litellm", payload | named).events
    assert (event.user_id, event.attributes) == ("ada", None)


def test_settings_that_were_flattened_into_attributes_are_kept():
    flattened = {
        "gcp.gen_ai.operation.config.thinking_config.thinking_budget": 0,
        "gen_ai.request.thinking.type": "disabled",
        "gen_ai.request.reasoning.mode": "pro",
    }
    assert event_of(HELLO | flattened).params == {
        "thinking_config": {"thinking_budget": 0},
        "thinking": {"type": "disabled"},
        "reasoning_mode": "pro",
    }


def test_a_record_with_a_list_of_its_own_is_no_page():
    assert len(read("otel", {"spanAttributes": HELLO, "events": []}).events) == 1
    assert len(read("litellm", {"messages": ["Hi"], "response": "Hello", "data": []}).events) == 1
