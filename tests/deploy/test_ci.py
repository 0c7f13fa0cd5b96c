"""The GitHub action's and the GitLab job's scripts, against a real collector."""

import os
import re
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_evaluator.receipt.keys import Signer
from tests.support.deploy import DEPLOY, read_yaml
from tests.support.project import REPOSITORY, SWAPGATE, Project
from tests.support.receipts import cases, issue
from tests.support.swaps import TICKETS, label, open_team, tickets

ACTION = read_yaml("github/action.yml")
JOBS = read_yaml("gitlab/swapgate.gitlab-ci.yml")
JOB = JOBS[".swapgate-latest"]
REPORTS = {"receipt.json", "report.md", "report.html", "junit.xml"}
ODD_NAME = '--it\'s "$(echo x)" `echo y` *'


class Outcome(NamedTuple):
    code: int
    log: str
    files: set


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """What a user gives the action to ask a collector about the suite that passed."""
    server = Project(tmp_path_factory.mktemp("server"))
    config = Config(data_dir=server.data)
    issue(config, cases(pp=30), name="passed")
    issue(config, cases(pp=30), name=ODD_NAME, candidate=ODD_NAME)
    issue(config, cases(pf=30), name="failed")
    issue(config, cases(pp=29, pf=1), name="slipped")
    issue(config, cases(pu=30), name="unsure")
    server.write("swapgate.toml", '[collector]\ntoken = "send"\nread_token = "read"\n')
    with server.collector() as collector:
        key = Signer(config.data).public.pem
        yield {"url": f"http://{collector.http}", "token": "read", "public-key": key}


@pytest.fixture
def bash(project):
    """Run a script in a checkout whose own settings must not be read."""
    project.write("swapgate.toml", "not TOML")
    program = project.write("bin/swapgate", f'#!/bin/sh\nexec {shlex.join(SWAPGATE)} "$@"\n')
    program.chmod(0o755)

    def run(script, variables):
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env=os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture
def github(project, bash):
    def run(given):
        values = {
            f"inputs.{k}": given.get(k, v.get("default")) for k, v in ACTION["inputs"].items()
        }
        values |= {"steps.install.outputs.swapgate": "swapgate", "github.workspace": project.root}
        step = ACTION["runs"]["steps"][-1]
        variables = {name: values[text.strip("${} ")] for name, text in step["env"].items()}
        runner = {
            "GITHUB_ACTION_PATH": DEPLOY / "github",
            "GITHUB_OUTPUT": project.write("outputs", ""),
            "GITHUB_STEP_SUMMARY": project.write("summary", ""),
            "RUNNER_TEMP": project.root,
        }
        done = bash(step["run"], variables | runner)
        return Outcome(done.returncode, done.stdout, files_in(outputs()["folder"]))

    return run


@pytest.fixture
def gitlab(bash):
    def run(given):
        names = {"token": "collector_read_token"}
        variables = {
            f"SWAPGATE_{names.get(name, name).replace('-', '_').upper()}": value
            for name, value in given.items()
        }
        done = bash(
            "\n".join(JOB["script"]), JOB["variables"] | variables | {"SWAPGATE_SOURCE": REPOSITORY}
        )
        return Outcome(done.returncode, done.stdout, files_in(*JOB["artifacts"]["paths"]))

    return run


def files_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def outputs():
    return dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())


@pytest.mark.parametrize(
    ("given", "code", "verdict", "said"),
    [
        ({"suite": "passed"}, 0, "pass", "pass"),
        ({"suite": "failed"}, 2, "fail", "fail"),
        ({"suite": "unsure"}, 3, "inconclusive", "inconclusive"),
        ({"suite": ODD_NAME, "candidate": ODD_NAME}, 0, "pass", "pass"),
        ({"suite": "passed", "candidate": "other"}, 1, "none", "404"),
        ({"suite": "passed", "max-age": "0.001s"}, 3, "none", "stale"),
        ({"suite": "passed", "baseline": "other"}, 1, "none", "has the baseline old"),
        ({"suite": "passed", "prompts": "swapgate.toml\n"}, 1, "none", "exactly the prompts"),
        ({"suite": "slipped", "max-regression": "0.01"}, 2, "none", "looser thresholds"),
        ({"suite": "passed", "mode": "other"}, 1, "none", "latest or prompts"),
        ({"suite": "passed", "token": "send"}, 1, "none", "401"),
    ],
)
def test_the_action_exits_with_the_verdict(github, inputs, given, code, verdict, said):
    outcome = github(inputs | given)
    assert outcome.code == code, outcome.log
    assert outputs().keys() == ACTION["outputs"].keys()
    assert (outputs()["verdict"], outputs()["exit-code"]) == (verdict, str(code))
    assert said in Path("summary").read_text().lower()
    assert (outcome.files >= REPORTS) == (verdict != "none")
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*\n::\1::\n", outcome.log, re.DOTALL)


def test_the_action_refuses_a_receipt_signed_by_another_key(github, inputs, project):
    other = Signer(DataDir(project.data)).public.pem
    outcome = github(inputs | {"suite": "passed", "public-key": other})
    assert (outcome.code, outputs()["verdict"]) == (2, "none")
    assert "receipt.json" not in outcome.files


def test_the_summary_can_be_left_out(github, inputs):
    assert github(inputs | {"suite": "failed", "summary": "false"}).code == 2
    assert Path("summary").read_text() == ""


def test_no_expression_is_put_into_shell_text():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize(
    ("given", "code", "reported"),
    [
        ({"suite": ODD_NAME, "candidate": ODD_NAME}, 0, True),
        ({"suite": "failed"}, 2, True),
        ({"suite": "passed", "max-age": "0.001s"}, 3, False),
        ({"suite": "missing"}, 1, False),
    ],
)
def test_the_gitlab_job_exits_with_the_verdict(gitlab, inputs, given, code, reported):
    outcome = gitlab(inputs | given)
    assert outcome.code == code, outcome.log
    assert outcome.files & REPORTS == (REPORTS if reported else set())


def git(*arguments):
    command = ["git", "-c", "user.name=tester", "-c", "user.email=tester@example.com", *arguments]
    return subprocess.check_output(command, text=True).strip()


@pytest.mark.parametrize(
    ("system", "edit", "code"),
    [
        ("github", " Be brief.", 0),
        ("github", " Chat.", 2),
        ("gitlab", " Chat.", 2),
        ("gitlab", "", 0),
    ],
)
def test_a_change_is_gated_on_the_prompts_it_edits(request, project, system, edit, code):
    run = request.getfixturevalue(system)
    with open_team(project) as team:
        team.models["old"] = lambda n, body: "Hi!" if "Chat." in str(body) else label(n)
        team.approve(tickets(20))
        project.write("prompts/route it.txt", TICKETS)
        git("init", "--quiet")
        git("add", "prompts", "suite.yaml", "swapgate.toml")
        git("commit", "--quiet", "--message", "Base")
        base = git("rev-parse", "HEAD")
        project.write("prompts/route it.txt", TICKETS + edit)
        project.write("prompts/added.txt", "A new prompt.")
        team.configure("[gate]\nfail_under = 0\nmax_regression = 1")
        git("add", "prompts", "swapgate.toml")
        git("commit", "--quiet", "--message", "Change")
        given = {"prompts": "prompts/", "suite-file": "suite.yaml", "baseline": "old", "base": base}
        outcome = run(given | {"mode": JOBS[".swapgate-prompts"]["variables"]["SWAPGATE_MODE"]})
    assert outcome.code == code, outcome.log
    assert "Not gated, as it is new" in outcome.log
    assert (outcome.files >= REPORTS, team.calls["old"]) == ((True, 40) if edit else (False, 0))


def test_the_light_install_has_all_that_latest_imports(project, inputs):
    def needs(name):
        wanted = map(Requirement, metadata.requires(name) or [])
        names = (r.name for r in wanted if not r.marker or r.marker.evaluate({"extra": ""}))
        return {canonicalize_name(name)}.union(*map(needs, names))

    listed = re.findall(r"(?m)^[\w-]+", (DEPLOY / "ci" / "requirements.txt").read_text())
    installed = {"swapgate"}.union(*map(needs, listed))
    absent = [
        module
        for module, owners in metadata.packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, owners)) and module.isidentifier()
    ]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    script += "; from swapgate import cli; cli.main()"
    with open_team(project) as team:
        team.approve(tickets(6))
        team.compare()
    project.write("public.pem", inputs["public-key"])
    remote = ["--url", inputs["url"], "--public-key", "public.pem", "--suite", "passed"]
    for arguments in (
        ["latest", *remote],
        ["latest", "--suite", "suite", "--suite-file", "suite.yaml", "--out", "receipt.json"],
        ["latest", "--suite", "suite", "--candidate", "new@http://127.0.0.1:1/v1"],
        ["report", "receipt.json", "--out", "a.md", "--out", "a.html", "--out", "a.xml"],
    ):
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments],
            env=os.environ | {"SWAPGATE_COLLECTOR_READ_TOKEN": "read"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 or "There is no compare run" in done.stderr, done.stderr
