"""The GitHub action's and the GitLab job's scripts, against a real collector."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_evaluator.receipt.keys import Signer
from tests.support.deploy import DEPLOY, read_yaml
from tests.support.project import SWAPGATE, Project
from tests.support.receipts import cases, issue

ACTION = read_yaml("github/action.yml")
JOB = read_yaml("gitlab/swapgate.gitlab-ci.yml")[".swapgate-latest"]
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
        values["steps.install.outputs.swapgate"] = "swapgate"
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
        done = bash("\n".join(JOB["script"]), JOB["variables"] | variables)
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
