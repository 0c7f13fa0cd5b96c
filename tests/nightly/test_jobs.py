"""Jobs, run in this process."""

import asyncio
import contextlib
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import swapgate
from swapgate_core.web import serve_http
from swapgate_evaluator.schedule import run_once, worst_exit
from swapgate_evaluator.suite import read_suite
from tests.support.nightly import CASES
from tests.support.reviewing import save_edit

TRANSLATE = "You translate parcel notices into French, and keep every product name unchanged."


def edit_state(site, **changes):
    path = site.project.data / "schedule" / "nightly.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def drafts(site):
    return sorted(path.name for path in site.suite.parent.iterdir())


@contextlib.contextmanager
def webhook(site, monkeypatch, *statuses, **job):
    bodies, replies = [], list(statuses)

    async def receive(request):
        bodies.append(await request.json())
        return Response(status_code=replies.pop(0) if replies else 200)

    app = Starlette(routes=[Route("/s3cret", receive, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{port}/s3cret")
        site.configure({"webhook_url_env": "HOOK", **job})
        yield bodies


def test_a_first_run_drafts_and_only_an_approval_lets_it_gate(site):
    [empty] = site.once()
    assert (empty.outcome, empty.exit_code, empty.draft) == ("waiting", 3, None)
    site.traffic()
    assert site.night().new_draft
    drafted = site.suite.read_bytes()
    site.traffic(system=TRANSLATE)
    again = site.night()
    assert (again.outcome, again.new_draft, again.draft) == ("waiting", False, str(site.suite))
    assert (site.suite.read_bytes(), drafts(site), site.calls) == (drafted, ["support.yaml"], [])
    swapgate.approve(site.suite, by="tester")
    [gated] = site.once()
    assert (gated.outcome, gated.exit_code) == ("pass", 0)
    assert swapgate.latest("support").id == gated.receipt.id


def test_missed_runs_run_once_and_a_finished_run_is_never_resumed(site):
    site.approved().once()
    [early] = site.once()
    assert (early.ran, early.outcome, len(site.calls)) == (False, "pass", 2 * CASES)
    edit_state(site, started_at="2001-01-01T00:00:00Z")
    assert [site.once()[0].ran for _ in range(2)] == [True, False]
    assert len(site.calls) == 4 * CASES
    assert swapgate.query("select count(*) as n from runs") == [{"n": 2}]


def test_a_run_killed_after_its_receipt_is_reported_and_not_repeated(site):
    first = site.approved().night()
    edit_state(site, report=None, answers_since=datetime.now(UTC).isoformat())
    [told] = site.once()
    assert (told.ran, told.receipt, len(site.calls)) == (True, first.receipt, 2 * CASES)


def test_a_start_read_off_a_wrong_clock_does_not_hold_the_job_back(site):
    site.approved().once()
    edit_state(site, started_at=(datetime.now(UTC) + timedelta(days=900)).isoformat())
    assert site.once()[0].ran


def test_a_new_template_is_drafted_beside_the_approved_suite_under_its_name(site):
    approved = site.approved().suite.read_bytes()
    assert site.night().draft is None
    site.traffic(system=TRANSLATE)
    for new in (True, False):
        report = site.night()
        assert (report.outcome, report.new_draft) == ("pass", new)
        assert len(swapgate.latest("support").cases) == CASES
    assert drafts(site) == ["support.2.yaml", "support.yaml"]
    assert site.suite.read_bytes() == approved
    swapgate.approve(report.draft, by="tester")
    assert site.night().draft is None
    assert len(swapgate.latest("support").cases) == 2 * CASES


def test_a_template_that_the_reviewer_dropped_is_not_offered_again(site):
    site.traffic()
    site.traffic(system=TRANSLATE)
    site.night()
    suite = read_suite(site.suite)
    suite.clusters = [c for c in suite.clusters if c.template == suite.clusters[0].template]
    save_edit(site.suite, suite)
    swapgate.approve(site.suite, by="tester")
    report = site.night()
    assert (report.outcome, report.draft) == ("pass", None)


def test_a_fall_in_coverage_is_drafted_for(site):
    site.approved().configure({"new_template_share": 1})
    site.traffic(1, system=TRANSLATE)
    assert not site.night().new_draft
    site.traffic(4, system=TRANSLATE)
    assert "coverage has fallen from 100.0% to 80.0%" in site.night().text


@pytest.mark.parametrize(("job", "code"), [({"since": "1s"}, 0), ({"where": "no such sql"}, 1)])
def test_the_gate_runs_whatever_the_traffic(site, job, code):
    site.approved().configure(job)
    report = site.night()
    assert (report.outcome, report.exit_code, report.draft) == ("pass", code, None)
    assert swapgate.latest("support").verdict == "pass"


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        (lambda s: s.suite.write_text(s.suite.read_text().replace("Ticket", "T")), "edited"),
        (lambda s: s.suite.write_text("clusters: ["), "line 2"),
        (lambda s: s.suite.unlink(), "No suite is approved"),
        (lambda s: s.configure({"baseline": "keyed"}), "Set NIGHTLY_TEST_KEY"),
        (lambda s: s.configure({"baseline": "typo"}), "Unknown model"),
        (lambda s: edit_state(s, version=2), "format version 2"),
        (lambda s: edit_state(s, started_at="soon"), "damaged"),
    ],
)
def test_a_job_that_cannot_gate_hides_the_older_pass(site, harm, reason):
    assert site.approved().night().outcome == "pass"
    harm(site)
    report = site.night()
    assert reason in report.text
    assert report.exit_code != 0 != site.once()[0].exit_code
    with pytest.raises(swapgate.UnfinishedRunError):
        swapgate.latest("support", candidate="new")


def test_one_failing_job_does_not_stop_the_others(site):
    site.approved().configure(
        {"name": "broken", "candidate": "keyed"},
        {"name": "poor", "budget_usd": 0.001},
        {"name": "worse", "candidate": "bad"},
        {"name": "fine"},
    )
    reports = site.once()
    assert [report.outcome for report in reports] == ["error", "inconclusive", "fail", "pass"]
    codes = [report.exit_code for report in reports]
    assert [worst_exit(codes[start:]) for start in (0, 3)] == [2, 0]
    assert worst_exit(codes[:2]) == 1


def test_the_webhook_is_told_of_a_failure_without_any_answer(site, monkeypatch):
    site.traffic(system="Tell <!channel> the label: billing or shipping.")
    with webhook(site, monkeypatch, candidate="bad") as bodies:
        site.night()
        swapgate.approve(site.suite, by="tester")
        site.night()
    waiting, failed = bodies
    assert (waiting["outcome"], waiting["new_draft"]) == ("waiting", True)
    assert (failed["outcome"], failed["receipt"]["candidate_pass_rate"]) == ("fail", 0)
    assert "FAIL" in failed["text"] and "<" not in failed["text"]
    assert "private wrong answer" not in json.dumps(failed)


@pytest.mark.parametrize(
    ("candidate", "statuses", "calls", "delivered"),
    [
        ("new", [], 0, True),
        ("keyed", [429], 2, True),
        ("keyed", [404], 1, False),
        ("keyed", [500] * 9, 3, False),
    ],
)
def test_the_webhook_is_retried_within_bounds(
    site, monkeypatch, candidate, statuses, calls, delivered
):
    with webhook(site.approved(), monkeypatch, *statuses, candidate=candidate) as bodies:
        report = site.night()
    assert (len(bodies), not report.problems) == (calls, delivered)
    assert "s3cret" not in report.text


def test_an_unset_webhook_variable_shows_before_it_is_needed(site):
    site.approved().configure({"webhook_url_env": "UNSET_HOOK"})
    report = site.night()
    assert (report.outcome, report.exit_code) == ("pass", 1)
    assert "UNSET_HOOK" in report.text


def test_reports_are_of_the_newest_run_and_no_other_file_is_removed(site, project):
    reports = ["notes.txt", "out/gate.md", "out/gate.html"]
    notes = project.write("notes.txt", "mine")
    site.approved().configure({"candidate": "bad", "reports": reports})
    report = site.night()
    assert (report.outcome, len(report.problems)) == ("fail", 1)
    assert all("Do not swap" in (project.root / name).read_text() for name in reports[1:])
    site.configure({"candidate": "keyed", "reports": reports})
    assert site.night().outcome == "error"
    assert (list((project.root / "out").iterdir()), notes.read_text()) == ([], "mine")


def test_a_stop_during_a_draft_leaves_the_job_due_and_its_gate_paid_for(site):
    site.approved().traffic(system=TRANSLATE)
    config, stop = swapgate.load_config(), asyncio.Event()

    def progress(step, done, total):
        if step != "Replaying":
            stop.set()

    [stopped] = asyncio.run(run_once(config, config.jobs, stop, progress=progress))
    assert (stopped.outcome, drafts(site)) == ("pass", ["support.yaml"])
    [resumed] = site.once()
    assert (resumed.new_draft, resumed.receipt) == (True, stopped.receipt)
    assert len(site.calls) == 2 * CASES


def test_a_job_whose_settings_changed_is_due_at_once(site):
    site.approved()
    assert [(report.outcome, report.ran) for report in site.once() + site.once()] == [
        *(("pass", True), ("pass", False))
    ]
    site.configure({"candidate": "bad"})
    assert [(report.outcome, report.ran) for report in site.once()] == [("fail", True)]


def test_a_job_can_plan_and_write_its_routes(site):
    loose = {"gate.max_regression": 0.2}
    site.approved().configure(
        {"candidate": None, "candidates": ["bad", "new"], "routes": "routes.json"} | loose,
    )
    text = (site.project.root / "swapgate.toml").read_text()
    site.project.write("swapgate.toml", text.replace("input_price = 1", "input_price = 9", 1))
    report = site.night()
    assert (report.outcome, list(report.receipt.routes.values())) == ("pass", ["new"])
    assert (
        json.loads((site.project.root / "routes.json").read_text())["receipt"] == report.receipt.id
    )
    assert swapgate.latest("support").id == report.receipt.id


def test_a_watch_runs_as_a_job_and_tells_the_webhook(site, monkeypatch):
    site.approved()
    refusal = {
        "choices": [{"message": {"content": "Sorry, I cannot help."}, "finish_reason": "stop"}]
    }
    site.traffic(60, response=refusal, model="new", startTime=time.time(), endTime=time.time())
    with webhook(site, monkeypatch, candidate=None, baseline=None, watch="30m") as bodies:
        report = site.night()
    assert (report.outcome, [body["receipt"]["kind"] for body in bodies]) == ("fail", ["watch"])
    assert swapgate.latest("support", kind="watch").id == report.receipt.id
    assert swapgate.watch(site.suite, since="30m").verdict == "fail"
