"""Importing files in-process, and reading back what was stored."""

import json
from pathlib import Path

from swapgate_core.config import load_config
from swapgate_core.event import Feedback, TraceEvent
from swapgate_core.store import reader
from swapgate_core.tables import from_table
from swapgate_daemon.receive.capture import capture

PROMPT = [
    {"role": "system", "content": "You report the weather."},
    {"role": "user", "content": "What is it like in Oslo?"},
]


def import_files(source, *paths, config=None):
    outcome = capture(config or load_config(), source, list(map(Path, paths)))
    outcome.check(source)
    return outcome


def import_records(source, *records, name="records.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return import_files(source, name)


def _stored(kind, view, config):
    with reader.connect(config or load_config()) as database:
        return from_table(kind, database.sql(f"from {view} order by ts, id").to_arrow_table())


def stored_events(config=None):
    return _stored(TraceEvent, "traces", config)


def stored_feedback():
    return _stored(Feedback, "feedback", None)


def assert_weather_run(ask, answer):
    """The two calls of the agent in `tests/data/telemetry/weather-agent`."""
    for asked, wanted in zip(ask.messages, PROMPT, strict=True):
        assert asked["role"] == wanted["role"]
        assert wanted["content"] in asked["content"]  # some frameworks add words of their own
    (function,) = [call["function"] for call in ask.tool_calls]
    assert (function["name"], json.loads(function["arguments"])) == (
        "get_weather",
        {"city": "Oslo"},
    )
    assert (ask.output, ask.input_tokens, ask.output_tokens) == ("", 40, 9)
    assert (answer.messages[:2], answer.output) == (ask.messages, "It is snowing in Oslo.")


def assert_replayable(ask, answer):
    assert ask.incomplete is answer.incomplete is None
    call, result = answer.messages[2:]
    assert "-3 and snow" in result["content"]
    assert call["tool_calls"][0]["id"] == result["tool_call_id"] is not None
    assert ask.tools[0]["function"]["parameters"]["properties"]["city"]["type"] == "string"
