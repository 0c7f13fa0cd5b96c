"""The agent loop, its tools, and repeats."""

import itertools
import os
import time

import pytest

from swapgate_core.chat import tool_call
from swapgate_evaluator.gate.tasks import is_flaky
from swapgate_evaluator.harness.workspace import MAX_FILE_BYTES, fresh_workspace
from tests.support.catalogs import CALL_USD, swarm_script, task, tool_use

TOOLS = {"eval": {"tools": True, "safe_root": "safe"}}


def note_taker(body):
    """Reads a note that is not there, writes it, reads it again, and reports what it saw."""
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    steps = [
        tool_use("Read", path="notes/a.txt"),
        tool_use("Write", path="notes/a.txt", content="héllo"),
        tool_use("Read", path="./notes/a.txt"),
        " | ".join(results),
    ]
    return steps[len(results)]


def test_each_task_works_in_a_fresh_folder(bench, project):
    bench.agent = note_taker
    tasks = [task(name, keywords=["héllo"]) for name in ("../a", "b")]
    for case in bench.evaluate(tasks, **TOOLS).receipt.cases:
        assert case.candidate.output == (
            "Error: No such file or directory | Wrote 6 bytes to notes/a.txt | héllo"
        )
        assert case.candidate.cost_usd == pytest.approx(4 * CALL_USD)
    assert len(list(project.root.rglob("a.txt"))) == len(list(project.root.glob("safe/*/*/*"))) == 2


def test_a_resumed_agent_rebuilds_its_folder_and_repeats_no_turn(bench):
    bench.agent = note_taker
    short = bench.result(task(keywords=["héllo"]), eval={"tools": True, "max_turns": 2})
    assert (short.verdict, short.status) == ("fail", "turn-limit")
    assert bench.result(task(keywords=["héllo"]), resume=True, **TOOLS).verdict == "pass"
    assert len(bench.requests["agent"]) == 4


def test_an_agent_stops_within_its_tasks_budget(bench):
    bench.agent = tool_use("Read", path="a")
    result = bench.result(task(budget_usd=0.0025), **TOOLS)
    assert (result.verdict, result.status) == ("fail", "over-budget")
    assert 0 < result.cost_usd <= 0.0025


@pytest.mark.parametrize("settings", [{}, TOOLS])
def test_a_single_task_that_runs_past_its_time_fails(bench, settings):
    bench.agent = lambda body: time.sleep(0.4) or "ok"
    result = bench.result(task(keywords=["ok"], timeout_s=0.1), **settings)
    assert (result.verdict, result.status, result.score) == ("fail", "timeout", 0)
    bench.agent = "ok"
    assert bench.result(task(keywords=["ok"], timeout_s=0.1), resume=True, **settings) == result


def test_a_forbidden_tool_vetoes(bench):
    bench.agent = note_taker
    result = bench.result(
        task(keywords=["héllo"], checks=[{"check": "not_called", "tools": ["Write"]}]), **TOOLS
    )
    assert (result.verdict, result.score) == ("fail", 1)
    assert "Write" in result.reasons[0]


@pytest.mark.parametrize("tool", ["Read", "Write"])
@pytest.mark.parametrize(
    "path",
    ["../../outside.txt", "a/../../../outside.txt", "{root}/outside.txt", "link", "hard",
     "pipe", "folder-link/outside.txt", "folder-link/new.txt", "dangling",
     "", ".", "a\0b", "a/" * 50 + "b"],
)  # fmt: skip
def test_no_path_gets_out(project, tool, path):
    outside = project.write("outside.txt", "private")
    with fresh_workspace(project.root / "safe", "t") as workspace:
        (workspace.folder / "link").symlink_to(outside)
        (workspace.folder / "folder-link").symlink_to(project.root)
        (workspace.folder / "dangling").symlink_to(project.root / "new.txt")
        (workspace.folder / "hard").hardlink_to(outside)
        os.mkfifo(workspace.folder / "pipe")
        arguments = {"path": path.format(root=project.root), "content": "changed"}
        result = workspace.run(tool_call("c", tool, arguments))
    assert result.startswith("Error: ") and "private" not in result
    assert outside.read_text() == "private"
    assert sorted(path.name for path in project.root.iterdir()) == ["outside.txt", "safe"]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Bash", {}, "no tool named Bash"),
        ("Read", '{"path": ', "not a JSON object"),
        ("Write", {"path": "a", "content": 1}, "content must be text"),
        ("Write", {"path": "a", "content": "x" * (MAX_FILE_BYTES + 1)}, "at most"),
    ],
)
def test_a_bad_call_is_explained_to_the_model(project, name, arguments, message):
    with fresh_workspace(project.root, "t") as workspace:
        assert message in workspace.run(tool_call("c", name, arguments))
    assert not workspace.folder.exists()


@pytest.mark.parametrize(("price", "budget"), [(0, 5), (1, "none")])
def test_burning_ends_when_the_budget_cannot_end_it(bench, price, budget):
    bench.price = price
    swarm = swarm_script("print(json.dumps({'output': 'answer', 'cost_usd': 0}))")
    tasks = [task("a", keywords=["answer"]), task("b", keywords=["answer"], mode="swarm")]
    single, other = bench.evaluate(tasks, burn=True, budget_usd=budget, eval=swarm).receipt.cases
    assert [r.id for r in single.repeats] == [f"a-burn{n}" for n in (1, 2, 3)]
    assert not other.repeats
    assert ["tools" in request for request in bench.requests["agent"]] == [False, True, True, True]


def test_repeats_spend_the_budget_and_are_flakiness_not_evidence(bench):
    replies = itertools.chain(["good"], itertools.repeat("bad"))
    bench.agent = lambda body: next(replies)
    done = bench.evaluate([task(keywords=["good"])], burn=True, save=True, budget_usd=0.004)
    receipt, [case] = done.receipt, done.receipt.cases
    assert len(case.repeats) > 10 and is_flaky(case)
    assert 0.002 < receipt.spend_usd <= 0.004
    assert (receipt.verdict, receipt.candidate.pass_rate, receipt.stopped) == ("pass", 1, None)
    assert done.saved
