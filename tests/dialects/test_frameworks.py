"""One agent under many emitters must give the same two calls."""

import json

import pytest

from tests.dialects.test_captures import HOME, calls_in
from tests.support.decoding import read, read_protobuf

FILES = sorted((HOME / "weather-agent").glob("*.jsonl"))
PROMPT = [
    {"role": "system", "content": "You report the weather."},
    {"role": "user", "content": "What is it like in Oslo?"},
]
WITHOUT_TOOLS = ("strands", "openlit", "agents-openinference-chat")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_agent_run_is_two_calls(path):
    requests = [json.loads(line) for line in path.read_bytes().splitlines()]
    batch = read("otel", *requests)
    assert batch == read_protobuf(*requests)
    assert not batch.rejects
    ask, answer = calls_in(batch)

    assert ask.messages == answer.messages[:2] == PROMPT
    (function,) = [call["function"] for call in ask.tool_calls]
    assert function["name"] == "get_weather"
    assert json.loads(function["arguments"]) == {"city": "Oslo"}
    assert (ask.output, ask.input_tokens, ask.output_tokens) == ("", 40, 9)
    assert answer.output == "It is snowing in Oslo."

    if not path.stem.startswith("openlit"):  # it leaves tool calls out of the history
        call, result = answer.messages[2:]
        assert call["tool_calls"][0]["id"] == result["tool_call_id"] is not None
        assert "-3 and snow" in result["content"]
    if path.stem.startswith(WITHOUT_TOOLS):
        assert ask.incomplete == "tool definitions lost"
    else:
        assert ask.incomplete is answer.incomplete is None
        assert ask.tools[0]["function"]["parameters"]["properties"]["city"]["type"] == "string"
        assert ask.params["temperature"] == 0.3
