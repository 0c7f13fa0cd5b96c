"""The chain of receipts, the one that `latest` picks, and the SQL views."""

import contextlib
import json
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import duckdb
import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from swapgate_core import history
from swapgate_core.config import load_config
from swapgate_core.errors import (
    InvalidReceiptError,
    NotFoundError,
    StoreError,
    UnauthenticatedError,
    UsageError,
)
from swapgate_core.history.ledger import ledger_path
from swapgate_core.store.run_views import create_views
from swapgate_core.web import serve_http
from swapgate_daemon.receive.receipt_routes import routes
from swapgate_evaluator.latest import StaleReceiptError, Wanted, find_latest
from swapgate_evaluator.receipt.issue import recording
from swapgate_evaluator.receipt.keys import Signer, trusted_keys
from swapgate_evaluator.receipt.reissue import reissue
from swapgate_evaluator.receipt.verify import check_chain, verify_file
from tests.support.project import REPOSITORY
from tests.support.receipts import cases, issue, run, suite

PASS, FAIL, UNDECIDED = cases(pp=2), cases(pf=2), cases(pp=1, pr=1)
RULING = {("orders-pr-0", "candidate"): "pass"}
DAY = timedelta(days=1)
LONG_RUN = """
import sys
from swapgate_core.config import load_config
from tests.support.receipts import recording, suite
with recording(load_config(data_dir=sys.argv[1]), suite(), "new"):
    print(flush=True)
    input()
"""


@contextlib.contextmanager
def serving(listed):
    with serve_http(Starlette(routes=listed), "127.0.0.1:0") as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(params=["folder", "http"])
def latest(request, config):
    keys = [Signer(config.data).public]

    def find(name="support", max_age=DAY, **wanted):
        return find_latest(config, Wanted(name, max_age, **wanted), keys, url)

    with (
        serving(routes(config.data)) if request.param == "http" else contextlib.nullcontext() as url
    ):
        yield find


def test_concurrent_runs_keep_the_chain_whole(config):
    with ThreadPoolExecutor(8) as pool:
        issued = list(pool.map(lambda number: issue(config, PASS, name=str(number)), range(16)))
    chain = sorted((receipt for receipt, _ in issued), key=lambda receipt: receipt.sequence)
    assert [receipt.previous for receipt in chain] == [None, *(r.content_hash for r in chain[:-1])]
    assert len(history.read_ledger(config.data).runs) == 16
    check_chain(chain[-1], config.data, trusted_keys(config.data))


def test_a_changed_or_removed_receipt_breaks_the_chain(project, config):
    first, second, third = (issue(config, results) for results in (PASS, FAIL, PASS))
    second.path.write_bytes(first.path.read_bytes())
    with pytest.raises(InvalidReceiptError, match="replaced"):
        check_chain(third.receipt, config.data, trusted_keys(config.data))
    second.path.unlink()
    assert "receipt 2 of its chain" in project.run("verify", third.path, "--chain", code=2).stderr


def test_the_newest_run_of_that_suite_model_and_kind_counts(config, latest):
    with pytest.raises(NotFoundError):
        latest()
    issue(config, PASS)
    issue(config, PASS, candidate="cheap@http://127.0.0.1:1/v1")
    issue(config, FAIL)
    issue(config, PASS, kind="eval")
    issue(config, PASS, name="other")
    with pytest.raises(UsageError, match="Name one with --candidate"):
        latest()
    assert latest(candidate="new").receipt.verdict == "fail"
    assert latest(candidate="cheap").receipt.verdict == "pass"
    assert latest(kind="eval").receipt.kind == "eval"
    with pytest.raises(NotFoundError):
        latest(candidate="che")
    with pytest.raises(StaleReceiptError):
        latest("other", max_age=timedelta(0))


@pytest.mark.parametrize(
    "easier",
    [
        {"results": cases(pp=10), "baseline": "new"},
        {"results": cases(pp=10), "baseline": "weaker"},
        {"results": cases(pp=1)},
        {"results": cases(pp=10), "judge": "deterministic"},
        {"results": cases(pp=10), "only": ["orders"]},
    ],
)
def test_an_easier_run_does_not_overturn_a_failure(config, latest, easier):
    issue(config, cases(pf=10))
    issue(config, **easier)
    assert latest().receipt.verdict == "fail"
    issue(config, cases(pp=10))
    assert latest().receipt.verdict == "pass"


def test_a_pass_is_held_to_the_configured_thresholds(config, latest):
    loose = {"fail_under": 0, "max_regression": 1}
    assert issue(load_config(gate=loose), FAIL).receipt.verdict == "pass"
    with pytest.raises(InvalidReceiptError, match="looser thresholds"):
        latest()
    assert latest(gate=loose).receipt.verdict == "pass"


def test_a_pin_passes_over_other_runs(config, latest):
    issue(config, PASS)
    issue(config, FAIL, baseline="other")
    assert latest(baseline="old").receipt.verdict == "pass"
    with pytest.raises(NotFoundError, match="has the baseline other"):
        latest(baseline="third")


def test_age_counts_from_the_oldest_answer(config, latest):
    issue(config, PASS, oldest_answer_at=(datetime.now(UTC) - 2 * DAY).isoformat())
    with pytest.raises(StaleReceiptError, match="answers date from"):
        latest()


def test_a_run_that_a_full_disk_kept_out_of_the_history_hides_the_last_pass(config, latest):
    issue(config, PASS)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            issue(config, PASS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(history.UnfinishedRunError, match="disk space"):
        latest()
    issue(config, PASS)
    assert latest().receipt.verdict == "pass"


def test_old_receipts_are_pruned_and_the_chain_still_holds():
    config = load_config(keep_runs=2)
    other = issue(config, PASS, name="other")
    issued = [issue(config, PASS) for _ in range(4)]
    assert [path.exists() for _, path in [other, *issued]] == [True, False, False, True, True]
    check_chain(issued[-1].receipt, config.data, trusted_keys(config.data))
    assert len(history.past_runs(config.data, "support")) == 4


def test_a_second_review_goes_on_from_the_first(config):
    old = issue(config, cases(pp=1, pr=2)).receipt
    reissue(config, old, RULING, "first")
    new = reissue(config, old, {("orders-pr-1", "candidate"): "pass"}, "second").receipt
    assert (new.verdict, new.review.was) == ("pass", "inconclusive")
    assert new.review.reviewers == ["first", "second"]


def test_a_suite_name_is_only_text(project, config, latest):
    name = "../../a b/%2F?&#'é"
    issue(config, PASS, name=name)
    assert latest(name).receipt.suite.name == name
    assert list(project.root.iterdir()) == [project.data]


def test_a_live_run_is_passed_over_and_a_killed_one_is_not(config, latest):
    issue(config, PASS)
    command, pipe = [sys.executable, "-c", LONG_RUN, config.data_dir], subprocess.PIPE
    with subprocess.Popen(command, cwd=REPOSITORY, stdin=pipe, stdout=pipe) as process:
        process.stdout.readline()
        assert (latest().receipt.verdict, latest().live_runs) == ("pass", 1)
        process.kill()
    with pytest.raises(history.UnfinishedRunError, match="without a receipt"):
        latest()
    with recording(config, suite(), "new") as sign:
        with pytest.raises(history.UnfinishedRunError, match="without a receipt"):
            latest()
        sign(run(PASS))
    assert latest().receipt.verdict == "pass"


@pytest.mark.parametrize(("slow", "quick"), [(PASS, FAIL), (FAIL, PASS)])
def test_of_two_overlapping_runs_the_failure_shows(config, latest, slow, quick):
    with recording(config, suite(), "new") as sign:
        issue(config, quick)
        sign(run(slow))
    assert latest().receipt.verdict == "fail"


def test_a_removed_receipt_does_not_uncover_an_older_pass(config, latest):
    issue(config, PASS)
    issue(config, FAIL).path.unlink()
    with pytest.raises(NotFoundError, match="removed"):
        latest()


def test_a_review_replaces_its_receipt_and_keeps_the_runs_age_and_place(config, latest):
    old = issue(config, UNDECIDED, shares={"orders": 1}).receipt
    new, path = reissue(config, old, RULING, "tester")
    assert verify_file(config, path) == new == latest().receipt
    assert (old.verdict, new.verdict) == ("inconclusive", "pass")
    assert (new.finished_at, new.run_id) == (old.finished_at, old.run_id)
    assert (new.review.content_hash, new.review.rulings[0].was) == (
        old.content_hash,
        "needs-review",
    )
    assert (new.templates[0].name, new.candidate.weighted_pass_rate) == ("The orders prompt", 1)
    issue(config, FAIL)
    reissue(config, old, RULING, "tester")
    assert latest().receipt.verdict == "fail"


def test_a_review_signs_neither_a_forgery_nor_an_answer_that_was_never_given(config):
    receipt = issue(config, cases(pr=1, pe=1)).receipt
    for case in ("orders-pe-0", "absent"):
        with pytest.raises(UsageError, match="no answer"):
            reissue(config, receipt, {(case, "candidate"): "pass"}, "tester")
    receipt.thresholds.max_regression = 1
    with pytest.raises(InvalidReceiptError):
        reissue(config, receipt, RULING, "tester")


@pytest.mark.parametrize("other", [{"name": "other"}, {"candidate": "other"}, {"kind": "eval"}])
def test_the_server_is_not_trusted_to_pick_the_receipt(config, other):
    content = issue(config, PASS, **other).path.read_bytes()
    with (
        serving([Route("/v1/receipts/latest", lambda _: Response(content))]) as url,
        pytest.raises(InvalidReceiptError, match="not the one asked for"),
    ):
        find_latest(config, Wanted("support", DAY, "new"), trusted_keys(config.data), url)


def test_latest_sends_the_token_and_exits_with_the_verdict(project, config, monkeypatch):
    content, token = issue(config, FAIL).path.read_bytes(), "a-token-for-reading-receipts"

    def guarded(request):
        allowed = request.headers.get("Authorization") == f"Bearer {token}"
        return Response(content) if allowed else Response(status_code=401)

    project.write("public.pem", Signer(config.data).public.pem)
    with serving([Route("/v1/receipts/latest", guarded)]) as url:
        with pytest.raises(UnauthenticatedError, match="READ_TOKEN"):
            find_latest(config, Wanted("support", DAY), trusted_keys(config.data), url)
        monkeypatch.setenv("SWAPGATE_COLLECTOR_READ_TOKEN", token)
        monkeypatch.setenv("SWAPGATE_DATA_DIR", "elsewhere")
        flags = ["--url", url, "--public-key", "public.pem", "--out", "got.json", "--json"]
        shown = project.run("latest", "--suite", "support", *flags, code=2).stdout
    assert json.loads(shown)["verdict"] == "fail"
    assert (project.root / "got.json").read_bytes() == content


def test_the_routes_list_runs_and_serve_only_receipts(config):
    receipt, path = issue(config, PASS)
    with serving(routes(config.data)) as url, httpx2.Client(base_url=url) as client:
        [listed] = client.get("/v1/receipts?suite=support").json()["runs"]
        assert (listed["id"], listed["receipt"]["id"]) == (receipt.run_id, receipt.id)
        assert client.get(f"/v1/receipts/{receipt.id}").content == path.read_bytes()
        assert client.get("/v1/receipts/history%2Fledger").status_code == 404
        assert client.get("/v1/receipts/latest").status_code == 400
        assert client.post("/v1/receipts/latest?suite=support").status_code == 405


@pytest.mark.parametrize(("text", "fault"), [('{"version": 3}', "version 3"), ("{", "damaged")])
def test_an_unreadable_history_is_refused_and_kept(config, text, fault):
    issue(config, PASS)
    ledger_path(config.data).write_text(text)
    with pytest.raises(StoreError, match=fault):
        issue(config, PASS)
    assert ledger_path(config.data).read_text() == text


def test_runs_and_results_in_sql():
    config, database = load_config(data_dir="it's [odd]*"), duckdb.connect()
    create_views(database, config.data)
    assert database.execute("from runs, results").fetchall() == []
    reissue(config, issue(config, UNDECIDED).receipt, RULING, "tester")
    with recording(config, suite("crashed"), "new"):
        pass
    runs = "select suite, verdict, candidate_pass_rate, reviewed_by, started_at <= finished_at"
    assert database.execute(f"{runs} from runs order by 1").fetchall() == [
        ("crashed", None, None, None, None),
        ("support", "pass", 1, "tester", True),
    ]
    results = "select case_id, candidate_verdict, candidate_reasons from results order by 1"
    assert database.execute(results).fetchall() == [
        ("orders-pp-0", "pass", []),
        ("orders-pr-0", "pass", ["ruled pass by tester"]),
    ]
