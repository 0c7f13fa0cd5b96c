"""Swarms, as a command and as an endpoint."""

import asyncio
import json
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.web import serve_http
from tests.support.catalogs import is_running, swarm_script, task
from tests.support.project import eventually

SWARM = task(mode="swarm", keywords=["done"], budget_usd=0.2)
CHILD = "open('child', 'w').write(str(subprocess.Popen(['sleep', '60']).pid))\n"


def printing(**outcome):
    return f"print(json.dumps({outcome!r}))"


def test_a_command_gets_its_task_as_data_and_only_the_keys_it_is_given(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-not-given")
    monkeypatch.setenv("TEAM_KEY", "key-that-is-given")
    text = '$(touch made); `touch made` "é" \'\n> made'
    swarm = swarm_script(
        "json.dump([task, dict(os.environ), sys.argv], open('seen', 'w'))\nprint('{working}')\n"
        "outcome = {'output': 'done ' + os.environ['TEAM_KEY'], 'cost_usd': 0.2}\n"
        "print(json.dumps(outcome, indent=2))",
        pass_env=["TEAM_KEY"],
    )
    receipt = bench.evaluate([SWARM | {"description": text}], eval=swarm).receipt
    order, environment, arguments = json.loads(Path("seen").read_text())
    assert (order["description"], order["budget_usd"], order["model"]) == (text, 0.2, "agent")
    assert "keywords" not in order and arguments == ["swarm.py"] and not Path("made").exists()
    assert environment["TEAM_KEY"] == "key-that-is-given" and "OPENAI_API_KEY" not in environment
    result = receipt.cases[0].candidate
    assert (result.verdict, result.output, receipt.spend_usd) == ("pass", "done [TEAM_KEY]", 0.2)


@pytest.mark.parametrize(
    ("source", "verdict", "status", "spend", "reason"),
    [
        (printing(output="done", cost_usd=0.05), "pass", "success", 0.05, ""),
        (printing(output="done"), "pass", "success", 0.2, ""),
        (printing(output="done", cost_usd=0.21), "fail", "over-budget", 0.21, "spent $0.21"),
        (printing(output="done", cost_usd=-1), "error", "error", 0.2, "cost_usd"),
        (printing(output="done", tools_used=["Shell"]), "fail", "success", 0.2, "Shell"),
        ("print('done')", "error", "error", 0.2, "not JSON"),
        ("sys.exit('no planner')", "error", "error", 0.2, "code 1: no planner"),
        ("while True: print('x' * 99999); time.sleep(0.001)", "error", "error", 0.2, "16 MiB"),
    ],
)
def test_outcomes_and_what_they_are_charged(bench, source, verdict, status, spend, reason):
    tasks = [SWARM | {"checks": [{"check": "not_called", "tools": ["Shell"]}]}]
    receipt = bench.evaluate(tasks, eval=swarm_script(source)).receipt
    result = receipt.cases[0].candidate
    assert (result.verdict, result.status, receipt.spend_usd) == (verdict, status, spend)
    assert reason in " ".join(result.reasons)


def test_a_timeout_ends_the_whole_group_and_is_not_tried_again(bench):
    slow, swarm = SWARM | {"timeout_s": 4}, swarm_script(CHILD + "time.sleep(60)")
    result = bench.result(slow, eval=swarm)
    assert (result.verdict, result.status, result.cost_usd) == ("fail", "timeout", 0.2)
    eventually(lambda: not is_running(Path("child").read_text()), 10)
    Path("child").unlink()
    assert bench.result(slow, eval=swarm, resume=True) == result
    assert not Path("child").exists()


def test_a_swarm_is_not_paid_again_when_only_the_scoring_changes(bench):
    swarm = swarm_script("open('runs', 'a').write('x')\n" + printing(output="done", cost_usd=0.1))
    assert bench.result(SWARM, eval=swarm).verdict == "pass"
    assert bench.result(SWARM | {"keywords": ["other"]}, eval=swarm, resume=True).verdict == "fail"
    assert Path("runs").read_text() == "x"
    bench.result(SWARM | {"description": "Another task."}, eval=swarm, resume=True)
    assert Path("runs").read_text() == "xx"


def test_a_child_left_behind_neither_delays_nor_outlives_the_task(bench):
    swarm = swarm_script(CHILD + printing(output="done"))
    assert bench.result(SWARM | {"timeout_s": 30}, eval=swarm).verdict == "pass"
    eventually(lambda: not is_running(Path("child").read_text()), 10)


def test_no_swarm_starts_unless_its_whole_budget_fits_the_cap(bench):
    tasks = [SWARM | {"id": f"s{number}"} for number in range(4)]
    swarm = swarm_script(printing(output="done", cost_usd=0.2))
    receipt = bench.evaluate(tasks, eval=swarm, budget_usd=0.5).receipt
    assert (receipt.spend_usd, receipt.verdict) == (0.4, "inconclusive")
    receipt = bench.evaluate(tasks, eval=swarm, budget_usd=0.8, resume=True).receipt
    assert (receipt.spend_usd, receipt.verdict) == (0.8, "pass")


@pytest.mark.parametrize(
    ("swarm", "reason"), [({}, "[eval.swarm]"), ({"command": "./absent --x"}, "cannot be started")]
)
def test_a_swarm_that_is_not_there_costs_nothing_and_says_so(bench, swarm, reason):
    receipt = bench.evaluate([SWARM], eval={"swarm": swarm}).receipt
    assert (receipt.verdict, receipt.spend_usd) == ("inconclusive", 0)
    assert reason in receipt.cases[0].candidate.reasons[0]


def test_an_endpoint_is_sent_the_task_with_its_own_token(bench, monkeypatch):
    async def serve(request):
        order = await request.json()
        assert request.headers["authorization"] == "Bearer the-swarms-token"
        await asyncio.sleep(order["id"] == "slow")
        status = 500 if order["id"] == "down" else 200
        return JSONResponse({"output": "done", "cost_usd": order["budget_usd"] / 2}, status)

    monkeypatch.setenv("TOKEN", "the-swarms-token")
    tasks = [SWARM, SWARM | {"id": "slow", "timeout_s": 0.3}, SWARM | {"id": "down"}]
    app = Starlette(routes=[Route("/run", serve, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        swarm = {"url": f"http://127.0.0.1:{port}/run", "api_key_env": "TOKEN"}
        cases = bench.evaluate(tasks, eval={"swarm": swarm}).receipt.cases
    assert [(case.candidate.status, case.candidate.cost_usd) for case in cases] == [
        *(("success", 0.1), ("timeout", 0.2), ("error", 0.2))
    ]


def test_a_command_runs_beside_its_config_and_excludes_a_url(project):
    path = project.write("team/swapgate.toml", "[eval.swarm]\ncommand = \"run 'a b'\"\n")
    swarm = load_config(path).eval.swarm
    assert (swarm.command, swarm.cwd) == (["run", "a b"], project.root / "team")
    with pytest.raises(UsageError, match="not both"):
        load_config(path, eval={"swarm": {"url": "http://127.0.0.1/run"}})
