"""The scheduler as a process."""

import contextlib
import json
import os
import signal
import subprocess

import pytest

import swapgate
from tests.support.nightly import CALL_USD, CASES
from tests.support.project import REPOSITORY, SWAPGATE, eventually
from tests.support.services import require


@contextlib.contextmanager
def scheduler(*flags):
    command = [*SWAPGATE, "schedule", "--json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_never_overlaps_and_resumes_without_paying_twice(site, ending):
    site.approved().night()
    site.calls.clear()
    site.hold_after = 10
    with scheduler("--once", "--force") as process:
        eventually(lambda: len(site.calls) == 12)
        busy = site.night()
        assert (busy.outcome, busy.exit_code, len(site.calls)) == ("busy", 3, 12)
        process.send_signal(ending)
        assert process.wait(60) == (3 if ending == signal.SIGTERM else -ending)
    with contextlib.suppress(swapgate.UnfinishedRunError):
        assert swapgate.latest("support").verdict == "inconclusive"
    site.release.set()
    # A run by hand on the same models does not disturb the job's checkpoint.
    swapgate.compare(site.suite, baseline="old", candidate="new")
    site.calls.clear()
    [resumed] = site.once()
    assert (resumed.outcome, len(site.calls)) == ("pass", 2 * CASES - 10)
    assert resumed.receipt.spend_usd >= 2 * CASES * CALL_USD - 1e-9


def test_the_service_runs_on_each_tick_and_stops_cleanly(site):
    site.approved().configure({"cron": "* * * * * *"}, {"name": "broken", "candidate": "keyed"})
    with scheduler() as process:
        reports = [json.loads(process.stdout.readline()) for _ in range(4)]
        process.terminate()
        assert process.wait(60) == 0
    assert [report["outcome"] for report in reports] == ["pass", "error", "pass", "pass"]


def test_usage_errors_name_the_remedy(site, project):
    assert "nightly" in project.run("schedule", "--job", "other", code=1).stderr
    project.write("swapgate.toml", "")
    assert "[[jobs]]" in project.run("schedule", "--once", code=1).stderr


def test_from_traffic_to_a_receipt_that_ci_and_node_verify(site, project, tmp_path_factory):
    ci = type(project)(tmp_path_factory.mktemp("ci"))
    token = '[collector]\nread_token = "for-ci"'
    site.configure(top=token)
    ci.write("swapgate.toml", token)
    with project.collector() as collector:
        site.traffic()
        eventually(lambda: project.query("select count(*) as n from traces") == [{"n": CASES}])
        assert "swapgate review" in project.run("schedule", "--once", code=3).stdout
        project.run("approve", site.suite, "--by", "tester")
        assert "PASS" in project.run("schedule", "--once").stdout

        ci.write("public.pem", project.run("public-key").stdout)
        latest = ["latest", "--suite", "support", "--public-key", "public.pem"]
        latest += ["--url", f"http://{collector.http}", "--candidate", "new"]
        ci.run(*latest, "--out", "receipt.json")

        site.suite.write_text(site.suite.read_text().replace("Ticket", "Note"))
        assert site.night().outcome == "error"
        ci.run(*latest, code=3)
    assert not ci.data.exists()

    verifier = REPOSITORY / "sdk" / "dist" / "cli.js"
    if not verifier.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run `npm ci` in sdk/")
    command = [require("node"), verifier, "receipt.json", "--public-key", "public.pem"]
    done = subprocess.run([*command, "--gate", "--json"], cwd=ci.root, capture_output=True)
    assert done.returncode == 0, done.stderr
    suite = json.loads(done.stdout)["suite"]
    assert (suite["name"], suite["approved_by"]) == ("support", "tester")
