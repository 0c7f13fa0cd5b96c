"""`swapgate eval` as a user runs it."""

import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
import yaml

from swapgate_evaluator.suite import approve
from tests.support.catalogs import CALL_USD, is_running, task, write_catalog
from tests.support.project import REPOSITORY, SWAPGATE, eventually

EXAMPLES = REPOSITORY / "examples"
CAP_USD = 1.0


def configure(project, bench, more=""):
    prices = f"input_price = {bench.price}\noutput_price = {bench.price}\n"
    models = "".join(
        f'[models.{name}]\nbase_url = "{bench.url}"\n{prices}' for name in bench.requests
    )
    project.write("swapgate.toml", models + more)


def test_the_example_survives_a_timeout_a_kill_and_a_resume_inside_its_cap(project, bench):
    catalog = yaml.safe_load((EXAMPLES / "tasks.yaml").read_text())
    tasks = {entry["description"]: entry for entry in catalog["tasks"]}
    slow, _, killed, *_ = (entry for entry in catalog["tasks"] if entry.get("mode"))
    for entry in tasks.values():
        entry |= {"budget_usd": 0.2} if entry.get("mode") else {}
    slow["timeout_s"] = 6  # time enough to be sent on a busy machine
    project.write("tasks.yaml", yaml.safe_dump(catalog))
    calls, resumed, over = Counter(), threading.Event(), threading.Event()

    def agent(body):
        entry = tasks[body["messages"][-1]["content"].partition("\n\n")[0]]
        calls[entry["id"], "tools" in body] += 1
        if entry is slow or entry is killed:
            (over if entry is slow else resumed).wait(60)
        if "tools" in body and entry["id"] == "sales-follow-up":
            return "No."
        if entry["id"] == "support-triage":
            return '{"category": "safety", "priority": "urgent"}'
        return " ".join(entry["keywords"]).ljust(entry["min_output_length"], ".")

    bench.agent, bench.judge, bench.price = agent, "0.8: good", 40
    record = "import os, runpy; open('pids', 'a').write(f'{os.getpid()} '); "
    record += f"runpy.run_path({str(EXAMPLES / 'swarm.py')!r}, run_name='__main__')"
    command = json.dumps([sys.executable, "-S", "-c", record])
    configure(project, bench, f"[eval.swarm]\ncommand = {command}\n")
    flags = ["eval", "--suite", "tasks.yaml", "--model", "agent", "--judge-model", "judge"]
    flags += ["--budget", str(CAP_USD), "--burn", "--save-baseline", "--out", "receipt.json"]

    def journal():
        return "".join(path.read_text() for path in project.data.glob("checkpoints/*.jsonl"))

    try:
        with subprocess.Popen([*SWAPGATE, *flags]) as first:
            try:
                eventually(lambda: len(bench.requests["judge"]) == 23 and "timeout" in journal())
                eventually(
                    lambda: calls[killed["id"], False] and journal().count("0.8: good") == 23
                )
            finally:
                first.kill()
        eventually(lambda: not any(map(is_running, Path("pids").read_text().split())), 10)
        resumed.set()
        printed = project.run(*flags, "--resume").stdout
    finally:
        resumed.set()
        over.set()

    receipt = json.loads(Path("receipt.json").read_text())
    cases = {case["id"]: case for case in receipt["cases"]}
    assert cases.pop(slow["id"])["candidate"]["status"] == "timeout"
    assert {(c["candidate"]["verdict"], c["candidate"]["score"]) for c in cases.values()} == {
        ("pass", 0.91)
    }
    singles = [name for name, case in cases.items() if case["mode"] == "single"]
    assert all(calls[name, False] == 1 and cases[name]["repeats"] for name in singles)
    assert (calls[slow["id"], False], calls[killed["id"], False]) == (1, 1 + 3)
    billed = sum(map(len, bench.requests.values())) * CALL_USD * bench.price
    assert billed <= CAP_USD and CAP_USD / 2 < receipt["spend_usd"] <= CAP_USD
    assert (
        "24 of 25" in printed and "1 flaky task" in printed and "sales-follow-up-burn1" in printed
    )
    assert Path("baselines/example-latest.json").read_bytes() == Path("receipt.json").read_bytes()
    project.run("verify", "baselines/example-latest.json")


def test_a_regression_exits_2_and_is_named(project, bench):
    configure(project, bench)
    flags = ["eval", "--suite", "tasks.yaml", "--model", "agent", "--compare", "--save-baseline"]
    write_catalog([task("a\x1b[2J", keywords=["answer"]), task("old", keywords=["answer"])])
    summary = json.loads(project.run(*flags, "--json").stdout)
    assert (summary["kind"], summary["verdict"]) == ("eval", "pass") and summary["saved_baseline"]
    write_catalog([task("a\x1b[2J", keywords=["answer"]), task("new", keywords=["no"])])
    bench.agent = "No."
    printed = project.run(*flags, code=2).stdout
    assert r"a\x1b[2J: pass at 1.00 to fail at 0.00, lacks the keywords answer" in printed
    assert "Added since" in printed and "Missing since" in printed and "not saved" in printed


@pytest.mark.parametrize("judge", [{}, {"name": "combined"}, {"model": "judge"}])
def test_a_drafted_suite_works_with_eval(bench, drafted, judge):
    bench.agent = '{"answer": "yes"}'
    first = bench.evaluate(drafted, save=True, judge=judge).receipt
    assert (first.candidate.pass_rate, first.suite.approved_by) == (1, "tester")
    bench.agent, bench.judge = "Perhaps", "FAIL"
    assert bench.evaluate(drafted, compare=True, judge=judge).receipt.verdict == "fail"


@pytest.fixture
def drafted(project):
    case = {
        "id": "c",
        "messages": [{"role": "user", "content": "Is it open?"}],
        "recorded": {"output": '{"answer": "yes"}'},
    }
    checks = [{"check": "json_keys", "keys": ["answer"]}]
    cluster = {
        "id": "k",
        "name": "k",
        "template": "t",
        "share": 1,
        "checks": checks,
        "cases": [case],
    }
    path = project.write(
        "s.yaml", yaml.safe_dump({"version": 1, "name": "s", "clusters": [cluster]})
    )
    approve(path, "tester")
    return path
