"""The whole line against llama.cpp and a LiteLLM proxy. docs/models.md says how to get them."""

import json

import httpx2
import pytest

from swapgate_core.chat import tool_call
from swapgate_evaluator.case import Request
from tests.support.model_servers import litellm_proxy, llama_server
from tests.support.replay import ask, case_of, settings_for
from tests.support.traffic import logged_call

SYSTEM = "Answer in one short sentence."
COUNTRIES = ("France", "Japan", "Italy", "Egypt")
QUESTIONS = [f"What is the capital of {country}?" for country in COUNTRIES]
PARAMS = {"temperature": 0, "max_tokens": 24}
PRICES = {"input_price": 1, "output_price": 2}
MASTER_KEY = "sk-only-for-this-test"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama")) as url:
        yield url


@pytest.fixture(scope="module")
def proxy(llama, tmp_path_factory):
    small = {"model": "hosted_vllm/small", "api_base": llama, "api_key": "none", "temperature": 0}
    config = {
        "model_list": [{"model_name": name, "litellm_params": small} for name in ("old", "new")],
        "general_settings": {"master_key": MASTER_KEY},
    }
    with litellm_proxy(config, tmp_path_factory.mktemp("litellm")) as url:
        yield url


def production_call(client, index, question):
    call = logged_call(index, question, system=SYSTEM, **PARAMS)
    body = {"model": "small", "messages": call["messages"], **PARAMS}
    return call | {"response": client.post("chat/completions", json=body).raise_for_status().json()}


@pytest.mark.parametrize("server", ["llama", "proxy"])
def test_a_real_model_passes_against_itself_and_fails_when_cut_short(
    project, request, monkeypatch, llama, server
):
    with httpx2.Client(base_url=llama, timeout=120) as client:
        project.capture([production_call(client, *each) for each in enumerate(QUESTIONS)])
    project.approved_suite()
    monkeypatch.setenv("KEY", MASTER_KEY)
    entry = f'base_url = "{request.getfixturevalue(server)}"\napi_key_env = "KEY"\n'
    entry += "input_price = 1\noutput_price = 2\n"
    cut = f'[models.cut]\nmodel = "new"\n{entry}params.max_tokens = 3\n'
    project.write("swapgate.toml", f"[models.old]\n{entry}[models.new]\n{entry}{cut}")
    command = ["compare", "--suite", "suite.yaml", "--baseline", "old", "--concurrency", "1"]
    command += ["--judge", "deterministic"]

    project.run(*command, "--candidate", "new", "--out", "same.json")
    receipt = json.loads((project.root / "same.json").read_bytes())
    assert 0 < receipt["spend_usd"] < 0.01
    assert any("Paris" in case["candidate"]["output"] for case in receipt["cases"])
    project.run("verify", "same.json")
    project.run(*command, "--candidate", "cut", code=2)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("server", "api"),
    [
        *(("llama", api) for api in ("chat", "responses", "anthropic")),
        *(("proxy", api) for api in ("chat", "responses", "anthropic", "gemini")),
    ],
)
def test_each_api_is_understood(request, monkeypatch, server, api, stream):
    monkeypatch.setenv("KEY", MASTER_KEY)
    url = request.getfixturevalue(server) + ("beta" if api == "gemini" else "")
    config = settings_for(url, {"api": api, "api_key_env": "KEY", "stream": stream, **PRICES})
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTIONS[0]}]
    reply, _ = ask(config, case_of(Request(messages, params=PARAMS)))
    assert reply.answer, reply.error
    assert reply.answer.output and reply.answer.finish_reason in ("stop", "length")
    assert (reply.first_token_ms is not None) == stream
    assert reply.cost_usd == pytest.approx((reply.input_tokens + 2 * reply.output_tokens) / 1e6)


def test_a_tool_history_and_a_schema_pass_through_the_proxy(proxy, monkeypatch):
    monkeypatch.setenv("KEY", MASTER_KEY)
    schema = {"type": "object", "properties": {"city": {"enum": ["Oslo"]}}, "required": ["city"]}
    messages = [
        {"role": "user", "content": "Where am I?"},
        {"role": "assistant", "content": None, "tool_calls": [tool_call("a.1", "geo.find", {})]},
        {"role": "tool", "content": "Oslo", "tool_call_id": "a.1"},
    ]
    wanted = {"type": "json_schema", "json_schema": {"name": "place", "schema": schema}}
    case = case_of(Request(messages, params={"response_format": wanted}))
    reply, _ = ask(settings_for(proxy, {"api_key_env": "KEY"}), case)
    assert json.loads(reply.answer.output) == {"city": "Oslo"}


def test_the_doctor_examines_a_real_server(project, llama):
    (found,) = json.loads(project.run("doctor", f"small@{llama}", "--json", code=1).stdout)
    works = {finding["about"]: finding["works"] for finding in found["findings"]}
    assert all(works[about] for about in ("access", "usage", "streaming", "output cap"))
    assert works["price"] is False
