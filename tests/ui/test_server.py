"""Who gets in, and what the command does without a browser."""

import signal

import httpx2
import pytest

from swapgate_core.config import load_config
from swapgate_evaluator.suite import read_suite
from swapgate_evaluator.ui.app import App
from swapgate_evaluator.ui.server import MAX_BODY
from tests.support.receipts import cases, issue
from tests.support.reviewing import reviewing, write

FILE = {"file": "suite.yaml"}


def post(link, action, credential=None, headers=None, **body):
    origin, _, token = link.partition("/?token=")
    headers = {"authorization": f"Bearer {credential or token}", **(headers or {})}
    return httpx2.post(f"{origin}/api/{action}", headers=headers, **body or {"json": FILE})


def test_a_link_opens_once_and_only_for_its_own_page(project):
    announced = []
    write(project)
    with App(load_config()).serving(0, announced.append) as link:
        shell = httpx2.get(link)
        assert "default-src 'none'" in shell.headers["content-security-policy"]
        assert "routing" not in shell.text
        assert (
            post(link, "suite.status").status_code
            == post(link, "enter", "wrong").status_code
            == 401
        )
        key = post(link, "enter").json()["key"]
        assert post(link, "suite.status", key).status_code == 200
        assert post(link, "enter").status_code == 401
        assert post(announced[0], "enter").status_code == 200
        for foreign in ({"origin": "http://example.test"}, {"host": "example.test"}):
            assert post(link, "suite.status", key, foreign).status_code == 403
        for body in (b"[", b"[]", b'{"file": "suite.yaml", "cursor": 1}', b'{"file": "\\ud800"}'):
            assert post(link, "suite.view", key, content=body).status_code == 400
        assert post(link, "suite.view", key, content=b" " * (MAX_BODY + 1)).status_code == 413
        assert post(link, "suite.close", key).status_code == 404
        other = {"file": str(project.write(".hidden/suite.yaml", "version: 1"))}
        assert post(link, "suite.status", key, json=other).status_code == 404


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_stopping_keeps_the_last_edit(project, stop):
    with reviewing(project, path := write(project)) as (process, link):
        key = post(link, "enter").json()["key"]
        edit = {**FILE, "place": {"revision": 0, "cluster": 0}, "what": "cluster"}
        post(link, "suite.drop", key, json=edit)
        process.send_signal(stop)
        assert process.wait(30) == 1
    assert [cluster.id for cluster in read_suite(path).clusters] == ["routing"]


def test_a_receipt_is_verified_first(project):
    path = issue(load_config(None), cases(pr=1)).path
    forged = project.write("forged.json", path.read_text().replace("an answer", "another"))
    assert "has been changed" in project.run("review", forged, "--no-open", code=2).stderr


def test_a_receipt_with_nothing_to_rule_on_stands(project):
    path = issue(load_config(None), cases(pp=1, pe=3)).path
    assert "stands" in project.run("review", path, "--no-open", "--out", "new.json", code=3).stdout
    assert (project.root / "new.json").read_bytes() == path.read_bytes()


def test_a_bad_out_path_is_refused_before_anything_is_ruled_on(project):
    path = issue(load_config(None), cases(pr=1)).path
    project.write("file", "")
    done = project.run("review", path, "--no-open", "--out", "file/new.json", code=1)
    assert ("Cannot write to file/new.json" in done.stderr, done.stdout) == (True, "")
