"""The whole line against a real inference server. docs/models.md says how to start one."""

import json
import os

import httpx2
import pytest

from tests.support.traffic import logged_call

URL = os.environ.get("REAL_MODEL_URL", "")
NAME = os.environ.get("REAL_MODEL_NAME", "HuggingFaceTB/SmolLM2-135M-Instruct")
SYSTEM = "Answer in one short sentence."
COUNTRIES = ("France", "Japan", "Italy", "Egypt", "Spain", "Germany", "Russia", "China")
QUESTIONS = [f"What is the capital of {country}?" for country in COUNTRIES]
PARAMS = {"temperature": 0, "max_tokens": 24}

pytestmark = pytest.mark.skipif(not URL, reason="set REAL_MODEL_URL to a local server")


def production_call(client, index, question):
    call = logged_call(index, question, system=SYSTEM, **PARAMS)
    body = {"model": NAME, "messages": call["messages"], **PARAMS}
    reply = client.post(f"{URL}/chat/completions", json=body).raise_for_status()
    return call | {"response": reply.json()}


def test_a_real_model_passes_against_itself_and_fails_when_cut_short(project):
    with httpx2.Client(timeout=120) as client:
        project.capture([production_call(client, *each) for each in enumerate(QUESTIONS)])
    project.approved_suite()
    entry = f'model = "{NAME}"\nbase_url = "{URL}"\ninput_price = 1\noutput_price = 2\n'
    project.write(
        "swapgate.toml", f"[models.real]\n{entry}[models.cut]\n{entry}params.max_tokens = 3\n"
    )
    command = ["compare", "--suite", "suite.yaml", "--baseline", "real", "--concurrency", "2"]

    print(project.run(*command, "--candidate", "real", "--out", "same.json").stdout)
    receipt = json.loads((project.root / "same.json").read_bytes())
    assert receipt["candidate"]["served"]
    assert 0 < receipt["spend_usd"] < 0.01
    assert any("Paris" in case["candidate"]["output"] for case in receipt["cases"])
    project.run("verify", "same.json")

    print(project.run(*command, "--candidate", "cut", code=2).stdout)
