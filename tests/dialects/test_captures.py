"""Telemetry from real emitters, against what their applications really sent and received."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from swapgate_core.chat import text_of
from swapgate_core.event import NO_CONTENT
from swapgate_daemon.dialects.logs import complete
from tests.support.decoding import read, read_protobuf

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
    """The events with their log records joined, and without the twins that have no content."""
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
