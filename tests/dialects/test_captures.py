"""Telemetry from real emitters, against what their applications really sent and received."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from swapgate_core.chat import text_of
from swapgate_core.event import NO_CONTENT
from swapgate_daemon.decode.spans.fragments import complete
from tests.support.decoding import read, read_protobuf
from tests.support.importing import import_files, stored_events

HOME = Path(__file__).parents[1] / "data" / "telemetry"
CASES = {
    f"{path.parent.name}/{case['name']}": (path.parent, case)
    for path in sorted(HOME.glob("*/expected.json"))
    for case in json.loads(path.read_bytes())["cases"]
}


def documents(folder, case):
    for name in case["files"]:
        data = (folder / name).read_bytes()
        if data.startswith(b"["):
            yield from json.loads(data)
        elif name.endswith(".log"):
            yield from map(json.loads, re.findall(rb"(?ms)^\{$.*?^\}$", data))
        else:
            yield from map(json.loads, data.splitlines())


def calls_in(batch):
    """The events with their log records joined, and without second spans that have no content."""
    events = []
    for event in batch.events:
        own = [fragment for fragment in batch.fragments if fragment.event_id == event.id]
        own.sort(key=lambda fragment: fragment.sequence)
        events.append(complete(event, own) if own and not event.messages else event)
    full = [event for event in events if not (event.incomplete or "").startswith(NO_CONTENT)]
    return sorted(full or events, key=lambda event: event.ts)


def events_of(name):
    folder, case = CASES[name]
    return calls_in(read(case["format"], *documents(folder, case)))


def loosely(value):
    """With JSON text decoded, since emitters space it differently."""
    if isinstance(value, dict):
        return {key: loosely(item) for key, item in value.items()}
    if isinstance(value, list):
        return [loosely(item) for item in value]
    with contextlib.suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def summary(event, expected):
    def functions(calls):
        return [call["function"] for call in calls or []]

    messages = [
        {"role": m["role"], "text": text_of(m), "tool_calls": functions(m.get("tool_calls"))}
        for m in event.messages or []
    ]
    for message, wanted in zip(messages, expected.get("messages", []), strict=False):
        for key in message.keys() - wanted.keys():
            del message[key]
    shaped = {
        "model": re.sub("^(openai|anthropic)/", "", event.model or ""),
        "messages": messages,
        "output": event.output or "",
        "tool_calls": functions(event.tool_calls),
        "tools": [function["name"] for function in functions(event.tools)],
    }
    return {key: shaped[key] if key in shaped else getattr(event, key) for key in expected}


@pytest.mark.parametrize("name", CASES)
def test_a_capture_gives_the_calls_that_were_made(name):
    folder, case = CASES[name]
    batch = read(case["format"], *documents(folder, case))
    assert not batch.rejects
    events = calls_in(batch)
    assert len(events) == len(case["events"])
    for event, expected in zip(events, case["events"], strict=True):
        assert loosely(summary(event, expected)) == loosely(expected)
        assert event.finish_reason in (None, "stop", "tool_calls")


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name][1]["format"] == "otel"])
def test_protobuf_and_json_give_the_same_records(name):
    requests = list(documents(*CASES[name]))
    assert read_protobuf(*requests) == read("otel", *requests)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("litellm-jsonl/logging_off_pii", "content withheld by the sender"),
        ("litellm-jsonl/image", "media lost"),
        ("litellm-otel-v2/image", "media lost"),
        ("openllmetry-openai-0.40/attribute_limit", "attributes evicted"),
        ("openinference-openai/attribute_limit", None),
        ("otel-openai-v2-span/image", "message content lost"),
        ("otel-openai-v2-span/tool_followup", "tool definitions lost"),
        ("otel-openai-v2-events/tools_parallel", "tool definitions lost"),
        ("otel-openai-v2-events/structured", "output schema lost"),
        ("otel-openai-v2-span/tools_parallel", "tool definitions lost"),
        ("pydantic-ai/error_500", "no content"),
    ],
)
def test_what_an_emitter_lost_is_named(name, reason):
    assert [event.incomplete for event in events_of(name)] == [reason]


@pytest.mark.parametrize(
    "name", [n for n in CASES if n.endswith(("plain", "multiturn", "unicode"))]
)
def test_an_ordinary_call_is_complete(name):
    (event,) = events_of(name)
    assert (event.incomplete, event.finish_reason) == (None, "stop")
    assert event.latency_ms > 0
    assert set(event.params or ()) <= {"temperature", "max_tokens"}


@pytest.mark.parametrize(
    "emitter", ["litellm-jsonl", "openinference-openai", "openllmetry-openai", "pydantic-ai"]
)
def test_an_output_schema_becomes_the_response_format(emitter):
    (event,) = events_of(f"{emitter}/structured")
    form = event.params.pop("response_format")
    assert form["json_schema"]["schema"]["required"] == ["category", "urgent"]
    assert event.params == {"temperature": 0.2, "max_tokens": 150}


@pytest.mark.parametrize(
    "name",
    [name for name in CASES if name.endswith("/image") and not re.search("jsonl|v2/|span/", name)],
)
def test_an_image_becomes_an_openai_part(name):
    (event,) = events_of(name)
    image = event.messages[0]["content"][1]
    assert image["image_url"]["url"].startswith("data:image/png;base64,iVBORw0KGgo")
    assert event.incomplete is None


def test_a_placeholder_is_not_stored_as_a_prompt():
    (event,) = events_of("litellm-jsonl/logging_off_pii")
    assert "redacted-by-litellm" not in repr(event)


def test_the_store_has_one_row_for_each_call_under_an_applications_span():
    wrapped = [CASES[name] for name in CASES if name.endswith("/wrapped")]
    wrapped = [(folder, case) for folder, case in wrapped if case["format"] == "otel"]
    import_files("otel", *(folder / name for folder, case in wrapped for name in case["files"]))
    assert len(stored_events()) == sum(len(case["events"]) for _, case in wrapped)
