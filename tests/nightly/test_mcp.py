"""The MCP server, through the official client."""

import asyncio
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import swapgate
from swapgate.mcp_server import build_server
from tests.support.nightly import CALL_USD, CASES, JOB
from tests.support.project import SWAPGATE, eventually

MODELS = {"suite": JOB["suite"], "baseline": "old", "candidate": "new"}
CATALOG = "name: support\ntasks:\n- {id: a, description: Ticket 2, keywords: [billing]%s}\n"


def in_memory():
    return Client(build_server(swapgate.load_config(), Path.cwd()))


def over_stdio(project):
    arguments = [*SWAPGATE[1:], "serve-mcp", "--project", str(project.root)]
    return Client(
        StdioServerParameters(command=SWAPGATE[0], args=arguments, env=dict(os.environ), cwd="/")
    )


def call(tool, **arguments):
    """A new server's structured result, or the text of its refusal."""

    async def ask():
        async with in_memory() as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(ask())
    return result.content[0].text if result.is_error else result.structured_content


def compare(**changes):
    return call("compare_models", **MODELS | changes)


def test_an_agent_lists_compares_and_reads_over_stdio(site, project):
    site.approved()
    swapgate.build_suite("next.yaml")
    project.write("compose.yaml", "services: {}")
    steps = []

    async def progress(done, total, message):
        steps.append((done, total))

    async def session():
        async with over_stdio(project) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"list_evals", "compare_models", "plan_migration", "read_receipt"}
            listed = (await client.call_tool("list_evals")).structured_content
            arguments = MODELS | {"candidate": "bad"}
            done = await client.call_tool("compare_models", arguments, progress_callback=progress)
            summary = done.structured_content
            read = await client.call_tool("read_receipt", {"receipt": summary["receipt_id"]})
            assert read.structured_content == summary
            return listed, summary

    listed, summary = asyncio.run(session())
    statuses = {entry["path"]: entry["status"] for entry in listed["evals"]}
    assert statuses == {"next.yaml": "pending", JOB["suite"]: "approved"}
    assert (listed["models"], listed["budget_usd"]) == (["bad", "keyed", "new", "old"], 5)
    assert (summary["verdict"], summary["regressions"][0]["broke"]) == ("fail", CASES)
    assert steps[-1] == (CASES, CASES)


def test_cancelling_stops_the_spending_and_runs_never_overlap(site, project):
    site.approved().hold_after = 6

    async def session():
        async with over_stdio(project) as client, in_memory() as other:
            running = asyncio.create_task(client.call_tool("compare_models", MODELS))
            await asyncio.to_thread(eventually, lambda: len(site.calls) == 8)
            for caller in (client, other):
                refused = await caller.call_tool("compare_models", MODELS)
                assert "Another comparison" in refused.content[0].text
            # What a kill would leave: the whole budget is charged.
            assert (await other.call_tool("list_evals")).structured_content["budget_usd"] == 0
            running.cancel()
            await asyncio.wait([running])
            await client.list_tools()
            site.release.set()
            return await asyncio.to_thread(eventually, lambda: call("list_evals")["budget_usd"])

    assert asyncio.run(session()) == pytest.approx(5 - 8 * CALL_USD)
    assert len(site.calls) == 8
    assert swapgate.latest("trial:support").verdict == "inconclusive"


def test_the_budget_holds_over_repeated_calls_and_new_servers(site):
    site.approved().configure(top="budget_usd = 0.007")
    assert "at most $0.007" in compare(budget_usd=0.008)
    assert "NIGHTLY_TEST_KEY" in compare(candidate="keyed")
    verdicts = [compare()["verdict"] for _ in range(4)]
    assert verdicts == ["pass", "inconclusive", "inconclusive", "inconclusive"]
    assert len(site.calls) * CALL_USD <= 0.007
    site.configure(top="budget_usd = 0.007\n[mcp]\ndaily_budget_usd = 1")
    assert compare()["verdict"] == "pass"
    site.configure(top="[mcp]\ndaily_budget_usd = 0.007")
    assert "is spent" in compare()


def test_only_configured_models_and_approved_suites_run(site):
    site.approved()
    for model in (f"new@{site.url}", "unlisted", ""):
        assert "Only models under [models]" in compare(candidate=model)
        assert "Only models under [models]" in compare(baseline=model)
    swapgate.build_suite("next.yaml")
    assert "pending" in compare(suite="next.yaml")
    site.suite.write_text(site.suite.read_text().replace("Ticket", "Note"))
    assert "edited" in compare()
    assert not site.calls
    site.project.write("tasks.yaml", CATALOG % "")
    compare(suite="tasks.yaml", judge="llm", judge_model="bad")
    assert {request["model"] for request in site.calls} == {"old", "new"}


def test_nothing_outside_the_project_or_private_is_read(site, project, tmp_path_factory):
    site.approved().night()
    outside = tmp_path_factory.mktemp("outside") / "tasks.yaml"
    outside.write_text(CATALOG % "")
    (project.root / "link.yaml").symlink_to(outside)
    (project.root / "folder").symlink_to(outside.parent)
    (project.root / "loop.yaml").symlink_to("loop.yaml")
    (project.root / "key.yaml").symlink_to(project.data / "keys" / "receipt-hmac.key")
    project.write(".private/tasks.yaml", CATALOG % "")
    paths = [outside, os.path.relpath(outside), "link.yaml", "folder/tasks.yaml", "loop.yaml"]
    paths += ["key.yaml", ".private/tasks.yaml", "swapgate.toml", "../absent.yaml", "a\0.yaml"]
    [refusal] = {compare(suite=str(path)) for path in paths}
    assert "not a .yaml file of the project" in refusal
    assert [entry["path"] for entry in call("list_evals")["evals"]] == [JOB["suite"]]
    assert "not a .json file" in call("read_receipt", receipt=".swapgate/schedule/nightly.json")
    assert "no receipt" in call("read_receipt", receipt="../keys/receipt-hmac.key")


@pytest.mark.parametrize(
    "text", ["hunter2: 1", "tasks: *hunter2", "clusters: []\nhunter2: 1", "tasks: [{hunter2: 1}]"]
)
def test_errors_quote_no_file(site, project, text):
    project.write("secrets.yaml", text)
    refusal = compare(suite="secrets.yaml")
    assert "not a valid suite" in refusal
    assert "hunter2" not in refusal + str(call("list_evals"))


def test_a_file_that_is_no_receipt_is_not_quoted(site, project):
    site.approved().night()
    project.write("secrets.json", '{"version": "hunter2"}')
    assert call("read_receipt", receipt="secrets.json").endswith("this project (step 2).")


def test_an_agents_catalog_starts_nothing(site, project):
    site.configure(top='[eval]\ntools = true\n[eval.swarm]\ncommand = ["touch", "started"]')
    project.write("tasks.yaml", CATALOG % ", mode: swarm")
    assert "swarm" in compare(suite="tasks.yaml")
    project.write("tasks.yaml", CATALOG % "")
    assert compare(suite="tasks.yaml")["verdict"] == "pass"
    assert not any("tools" in request for request in site.calls)
    assert not (project.root / "started").exists()


def test_an_agents_pass_never_takes_the_place_of_the_gate(site, project):
    site.approved().configure({"candidate": "bad"})
    gated = site.night()
    project.write("support.yaml", CATALOG % "")
    for suite, approver in (("support.yaml", None), (JOB["suite"], "tester")):
        summary = compare(suite=suite)
        assert (summary["verdict"], summary["suite"]) == ("pass", "trial:support")
        assert summary["approved_by"] == approver
    assert swapgate.latest("support").id == gated.receipt.id
    assert call("read_receipt", suite="support")["verdict"] == "fail"


def test_a_home_folder_is_no_project(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    with pytest.raises(swapgate.UsageError, match="--project"):
        in_memory()


def test_an_agent_can_plan_among_the_configured_models_only(site):
    site.approved().configure(top="[gate]\nmax_regression = 0.2")
    asked = {"suite": JOB["suite"], "baseline": "old"}
    assert "Only models under" in call("plan_migration", **asked, candidates=["new", "x@http://y"])
    summary = call("plan_migration", **asked, candidates=["bad", "new"])
    # `new` passes, but at the baseline's own price.
    assert (summary["trial"], [route["model"] for route in summary["routes"]]) == (True, ["old"])
