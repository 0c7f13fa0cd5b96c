"""One agent under many emitters must give the same two calls."""

import json
import re

import pytest

from swapgate_core.config import load_config
from tests.support.decoding import read, read_protobuf
from tests.support.importing import (
    assert_replayable,
    assert_weather_run,
    import_files,
    stored_events,
)
from tests.support.project import TELEMETRY

FILES = {path.stem: path for path in sorted((TELEMETRY / "weather-agent").glob("*.jsonl"))}
TOOLS, HISTORY = "tool definitions lost", "message content lost"
GAPS = {
    "agents-openinference-chat": (TOOLS, TOOLS),
    "agents-openinference-chat-streamed": (TOOLS, TOOLS),
    "strands": (TOOLS, TOOLS),
    "openlit-openai": (None, f"{HISTORY}; {TOOLS}"),
    "openlit-responses": (TOOLS, None),  # it leaves out the tool call and its result alike
}
WITHOUT_SETTINGS = ("adk-events", "llamaindex-openinference", "strands-latest")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    config = load_config(data_dir=tmp_path_factory.mktemp("frameworks"))
    assert not import_files("otel", *FILES.values(), config=config).rejected
    events = stored_events(config)
    traces = {
        name: re.findall(r'"traceId": ?"(\w+)"', path.read_text()) for name, path in FILES.items()
    }
    return {name: [event for event in events if event.trace_id in traces[name]] for name in FILES}


@pytest.mark.parametrize("name", FILES)
def test_an_agent_run_is_two_calls(runs, name):
    ask, answer = runs[name]
    assert_weather_run(ask, answer)
    if name in GAPS:
        assert (ask.incomplete, answer.incomplete) == GAPS[name]
    else:
        assert_replayable(ask, answer)
        assert name in WITHOUT_SETTINGS or ask.params["temperature"] == 0.3


@pytest.mark.parametrize("name", FILES)
def test_protobuf_and_json_give_the_same_records(name):
    requests = list(map(json.loads, FILES[name].read_bytes().splitlines()))
    assert read("otel", *requests) == read_protobuf(*requests)


@pytest.mark.parametrize(
    "name",
    [
        "agents-openinference-chat-streamed",
        "langgraph-langsmith",
        "llamaindex-openinference",
        "microsoft-agent-framework",
        "pydantic-ai",
    ],
)
def test_cached_and_reasoning_tokens_are_stored(runs, name):
    assert [(call.cached_tokens, call.reasoning_tokens) for call in runs[name]] == [(32, 4)] * 2


def test_the_span_that_is_kept_has_the_tags_of_the_other(runs):
    ask, _ = runs["langgraph-openinference-twice"]
    assert ask.response_id.startswith("chatcmpl-")
    assert ask.attributes == {"langgraph_node": "model"}


def test_settings_that_openlit_makes_up_are_not_stored(runs):
    assert runs["openlit-openai"][0].params == {"temperature": 0.3}


def test_adk_keeps_its_thinking_setting(runs):
    assert runs["adk-call-llm"][0].params["thinking_config"] == {"thinking_budget": 0}
