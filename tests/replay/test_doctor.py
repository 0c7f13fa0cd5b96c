"""`swapgate doctor`."""

import json

from swapgate_core.chat import tool_call
from tests.support.faults import completion, error, faulty_server


def able(call):
    if "tools" in call.body:
        return completion(None, tool_calls=[tool_call("c", "get_weather", {"city": "Oslo"})])
    if "response_format" in call.body:
        return '{"city": "Oslo"}'
    return (
        completion("1, 2", finish="length", tokens=(10, 16)) if "Count" in call.prompt else "ready"
    )


def unable(call):
    if "tools" in call.body:
        return '<tool_call>{"name": "get_weather"}</tool_call>'
    return completion("1, " * 100, tokens=(10, 200)) if "Count" in call.prompt else "Oslo"


def test_a_model_that_works_passes_for_a_few_calls(project):
    with faulty_server(able) as server:
        said = project.run("doctor", f"gpt-4o@{server.url}").stdout
    assert "$2.5 in and $10 out" in said and "NO" not in said
    assert len(server.calls) == 4


def test_each_models_faults_are_named(project, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    with faulty_server(lambda call: error(401) if call.model == "o3" else unable(call)) as server:
        models = [f"o3@{server.url}", f"local@{server.url}", "groq:llama-3.1-8b-instant"]
        found = json.loads(project.run("doctor", *models, "--json", code=1).stdout)
    locked, weak, keyless = (
        {f["about"]: f["detail"] for f in each["findings"] if f["works"] is False} for each in found
    )
    assert list(locked) == ["access"] and "wants a key" in locked["access"]
    assert list(weak) == ["price", "output cap", "tools", "schemas"]
    assert "parser" in weak["tools"]
    assert "Set GROQ_API_KEY" in keyless["access"]
