"""Checkpoints: nothing is paid for twice, and no answer is asked for again."""

import asyncio
import json
import signal
import subprocess

import pytest

from swapgate_core.errors import UsageError
from tests.support.faults import error, faulty_server
from tests.support.project import SWAPGATE, eventually
from tests.support.replay import (
    DOLLAR_A_THOUSAND,
    comparing,
    gate,
    settings_for,
    verdicts,
    write_catalog,
)


def checkpoint(project):
    (path,) = project.data.glob("checkpoints/*.jsonl")
    return path


@pytest.mark.parametrize(("number", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 3)])
def test_a_killed_or_interrupted_run_is_finished_by_resume(project, number, code):
    write_catalog(20)
    with faulty_server(lambda call: server.hang() if 10 <= call.number < 14 else "ok") as server:
        models = ["--baseline", f"gpt-4o@{server.url}", "--candidate", f"gpt-4o-mini@{server.url}"]
        command = ["compare", "--suite", "tasks.yaml", *models, "--concurrency", "4", "--json"]
        with subprocess.Popen([*SWAPGATE, *command], stdout=subprocess.PIPE) as process:
            eventually(lambda: len(server.calls) == 14)
            process.send_signal(number)
            shown = process.communicate()[0]
        assert process.returncode == code
        assert code < 0 or "interrupted" in json.loads(shown)["stopped"]
        resumed = project.run(*command, "--resume")
        assert len(server.calls) == 40 + 4
    assert "Resuming from 10 calls" in resumed.stderr
    assert json.loads(resumed.stdout)["spend_usd"] >= 20 * (75e-6 + 4.5e-6) - 1e-9


def test_cancelling_keeps_the_checkpoint_and_issues_nothing(project):
    async def cancelled():
        task = asyncio.create_task(comparing(config))
        while len(server.calls) < 7:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert asyncio.all_tasks() == {asyncio.current_task()}

    write_catalog(10)
    with faulty_server(lambda call: server.hang() if call.number == 6 else "ok") as server:
        config = settings_for(server.url, replay={"concurrency": 1})
        asyncio.run(cancelled())
        assert not list(project.data.glob("receipts/*.json"))
        assert gate(config, resume=True).verdict == "pass"
    assert len(server.calls) == 21


def test_the_budget_covers_the_run_and_its_resumes():
    write_catalog(40)
    with faulty_server() as server:
        tight = settings_for(server.url, DOLLAR_A_THOUSAND, budget_usd=0.8)
        first = gate(tight)
        assert gate(tight, resume=True).spend_usd == first.spend_usd
        last = gate(settings_for(server.url, DOLLAR_A_THOUSAND, budget_usd=5), resume=True)
    assert (first.verdict, last.verdict, len(server.calls)) == ("inconclusive", "pass", 80)
    assert last.spend_usd == pytest.approx(80 * 0.015)
    assert last.candidate.served == ["served"]


def test_resume_retries_faults_but_never_an_answer_or_a_refusal():
    first = {"Question 0": "wrong", "Question 1": error(500), "Question 2": error(400)}
    write_catalog(3)
    with faulty_server(lambda call: "ok" if call.attempt else first[call.prompt]) as server:
        config = settings_for(server.url, replay={"retries": 0})
        assert verdicts(gate(config))[::2] == ["fail", "error", "error"]
        assert verdicts(gate(config, resume=True))[::2] == ["fail", "pass", "error"]
        assert verdicts(gate(config))[::2] == ["pass"] * 3


def test_resume_notices_a_changed_suite_or_model():
    notes = []
    write_catalog(3)
    with faulty_server() as server:
        gate(settings_for(server.url), resume=True, notify=notes.append)
        write_catalog(3, prompt="Reworded {}")
        gate(settings_for(server.url), resume=True, notify=notes.append)
        assert len(server.calls) == 12
        gate(settings_for(server.url, {"model": "other"}), resume=True, notify=notes.append)
        assert len(server.calls) == 18
    assert "no checkpoint" in notes[0]
    assert "suite has changed" in notes[1]
    assert "model's settings have changed" in notes[2]


def test_stored_answers_are_judged_again_without_a_server_or_key():
    write_catalog(3)
    with faulty_server() as server:
        with pytest.raises(UsageError, match="no stored answers"):
            gate(settings_for(server.url), rejudge=True)
        assert gate(settings_for(server.url)).verdict == "pass"
    write_catalog(4, keyword="other")
    again = gate(settings_for(server.url, {"api_key_env": "UNSET"}, budget_usd=5), rejudge=True)
    assert verdicts(again)[::2] == ["fail", "fail", "fail", "unscored"]


@pytest.mark.parametrize(("lost_bytes", "calls"), [(20, 7), (1, 6)])
def test_a_torn_last_line_costs_at_most_one_call(project, lost_bytes, calls):
    write_catalog(3)
    with faulty_server() as server:
        gate(settings_for(server.url))
        checkpoint(project).write_bytes(
            checkpoint(project).read_bytes().rpartition(b'{"type":"money"')[0][:-lost_bytes]
        )
        for _ in range(2):
            assert gate(settings_for(server.url), resume=True).verdict == "pass"
    assert len(server.calls) == calls


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [(b'"version":2', b'"version":3', "format version 3"), (b'"call"', b'"x', "Line 2 .* damaged")],
)
def test_a_newer_or_damaged_checkpoint_is_refused_and_kept(project, old, new, says):
    write_catalog(1)
    with faulty_server() as server:
        gate(settings_for(server.url))
        checkpoint(project).write_bytes(odd := checkpoint(project).read_bytes().replace(old, new))
        with pytest.raises(UsageError, match=says):
            gate(settings_for(server.url), resume=True)
    assert checkpoint(project).read_bytes() == odd


def test_the_same_run_cannot_go_twice_at_once():
    async def twice():
        return await asyncio.gather(comparing(config), comparing(config), return_exceptions=True)

    write_catalog(2)
    with faulty_server() as server:
        config = settings_for(server.url)
        first, second = asyncio.run(twice())
    assert first.receipt.verdict == "pass"
    assert "already running" in str(second)
