"""Forgetting and retention reach the evaluator's copies."""

import json
import shutil
import tarfile
from datetime import UTC, datetime

import pytest

from swapgate_core.config import load_config
from swapgate_core.erasure.tombstones import edit_tombstones
from swapgate_evaluator.erasure.copies import delete, erase_copies
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.suite import approve, open_suite
from tests.formats.sample import SAMPLES
from tests.support.drafting import draft
from tests.support.models import model_server
from tests.support.project import eventually
from tests.support.traffic import START, logged_call

MARK = "zebramark"
SUFFIXES = (".yaml", ".json", ".jsonl", ".html", ".md", ".xml")
REPORTS = ("report.html", "report.md", "report.xml")


def holding(root, text=MARK):
    paths = (path for path in root.rglob("*") if path.suffix in SUFFIXES)
    return sorted(path.name for path in paths if text in path.read_text())


@pytest.fixture
def hers(project):
    """An approved suite of 40 cases. Gives the id of the oldest call, which has the mark."""
    texts = [f"My {MARK} bill", *(f"Ticket {n}" for n in range(1, 40))]
    calls = [logged_call(n, text, text, system="Repeat.") for n, text in enumerate(texts)]
    project.capture([calls[0] | {"user": "ada@example.com"}, *calls[1:]])
    draft(project)
    approve(project.root / "suite.yaml", "Ana")
    return project.query("select id from traces order by ts")[0]["id"]


def compared(project):
    with model_server(lambda body: body["messages"][-1]["content"]) as url:
        return project.compare(url, "--judge", "deterministic", code=None)


def reported(project):
    """Reports of a run that her case alone failed, so that each of them quotes it."""

    def answer(body):
        text = body["messages"][-1]["content"]
        return "" if body["model"] == "new" and MARK in text else text

    with model_server(answer) as url:
        flags = [f"--report={name}" for name in REPORTS]
        project.compare(url, "--judge=deterministic", "--max-regression=0", *flags, code=2)
    assert set(holding(project.root)) >= set(REPORTS)


def forget(project, *flags, code=0):
    return project.run("forget", "ada@example.com", "--yes", *flags, code=code)


def test_reports_are_drawn_again_and_a_document_keeps_its_own_text(project, hers):
    reported(project)
    document = project.root / "RESULTS.md"
    document.write_bytes(b"Ours\r\n<!-- swapgate:begin -->\r\n<!-- swapgate:end -->\r\nToo\r\n")
    project.run("report", "receipt.json", "--update", document)
    assert "RESULTS.md" in holding(project.root)
    forget(project)
    assert holding(project.root) == []
    assert "An erased case" in (project.root / "report.html").read_text()
    assert document.read_bytes().startswith(b"Ours\r\n")
    assert document.read_bytes().endswith(b"-->\r\nToo\r\n")
    project.run("report", "receipt.json", "--update", document, "--check")
    assert json.loads(forget(project, "--json").stdout)["erased_from"] == []


def test_forget_fails_for_as_long_as_a_report_shows_her(project, hers):
    reported(project)
    edited = project.root / "report.md"
    edited.write_text(edited.read_text().replace("About this run", "Our notes"))
    for _ in range(2):  # the second time, the store no longer has her events
        assert "Edit or delete report.md" in forget(project, "--delete-files", code=1).stderr
    assert holding(project.root) == ["report.md"]
    project.run("report", "receipt.json", "--out", edited)
    forget(project)


def test_a_report_whose_receipt_is_gone_is_deleted_when_asked(project, hers):
    reported(project)
    for path in (project.root / "receipt.json", *(project.data / "receipts").glob("2*.json")):
        path.unlink()
    assert "--delete-files" in forget(project, code=1).stderr
    forget(project, "--delete-files")
    assert holding(project.root) == []


def test_her_lines_leave_a_list_of_requests(project, hers):
    models = [f"--{role}={role}@http://127.0.0.1:1" for role in ("baseline", "candidate")]
    project.run("compare", "--suite=suite.yaml", *models, "--dry-run", "--requests=sent.jsonl")
    assert "sent.jsonl" in holding(project.root)
    forget(project)
    assert holding(project.root) == []
    assert len((project.root / "sent.jsonl").read_text().splitlines()) == 2 * 39


@pytest.mark.parametrize("writer", ["capture", "collect"])
def test_retention_reaches_the_copies_with_no_further_run(project, hers, writer):
    reported(project)
    project.write("swapgate.toml", '[store]\nretention = "1h"')
    if writer == "capture":
        project.capture([logged_call(99, "Hello")])
    else:
        with project.collector():
            eventually(lambda: not project.query("from traces"))
    assert holding(project.root) == []


@pytest.mark.parametrize("by", ["event", "text"])
def test_every_copy_is_erased_and_still_verifies(project, hers, by):
    compared(project)
    assert len(holding(project.root)) == 4  # the suite, the checkpoint, and the receipt twice
    erased = erase_copies(load_config(), *(([hers], []) if by == "event" else ([], [MARK])))
    assert (holding(project.root), len(erased.rewritten), erased.remaining) == ([], 4, {})
    project.run("verify", "receipt.json", "--suite", "suite.yaml")
    assert "Ticket 7" in (project.root / "receipt.json").read_text()
    assert not erase_copies(load_config(), [hers], [MARK]).rewritten


def test_a_suite_that_was_drafted_elsewhere_is_reached(project, hers, tmp_path_factory):
    far = tmp_path_factory.mktemp("far")
    draft(project, far / "other.yaml")
    shutil.copy(far / "other.yaml", far / "other.review-1.yaml")
    erase_copies(load_config(), [hers], [])
    assert holding(far) == []
    draft(project, far / "other.yaml")  # it is still an untouched draft


def test_a_copy_out_of_reach_is_not_replayed(project, hers, tmp_path_factory):
    copy = tmp_path_factory.mktemp("far") / "copy.yaml"
    shutil.copy(project.root / "suite.yaml", copy)
    project.run("forget", MARK, "--text", "--yes")
    assert holding(copy.parent) == ["copy.yaml"]
    suite = load_suite(load_config(), copy)
    assert (len(suite.cases), suite.erased) == (39, 1)
    assert MARK not in repr(suite.cases)
    assert suite.hash == open_suite(project.root / "suite.yaml").hash


def test_retention_reaches_what_was_drafted_from_this_store_only(project, hers, tmp_path_factory):
    compared(project)
    foreign = tmp_path_factory.mktemp("far") / "foreign.yaml"
    foreign.write_text((project.root / "suite.yaml").read_text().replace(hers, "0" * 32))
    approve(foreign, "Bo")
    with edit_tombstones(load_config().data) as tombstones:
        tombstones.expired_before = datetime.fromtimestamp(START + 0.5, UTC).replace(tzinfo=None)
    assert len(load_suite(load_config(), foreign).cases) == 40
    assert holding(project.root) == []
    assert len(load_suite(load_config(), project.root / "suite.yaml").cases) == 39


def test_what_cannot_be_edited_is_named(project, hers):
    notes = project.write("notes.md", f"About the {MARK} bill.")
    report = project.write("report.html", f"<h2>{hers}</h2>")
    broken = project.write("broken.yaml", f"clusters:\n  cases: [{MARK}")
    erased = erase_copies(load_config(), [hers], [MARK])
    assert (erased.remaining.keys(), erased.not_ours) == ({report, broken}, [notes])
    assert "suite.yaml" not in holding(project.root)


def test_format_1_files_are_erased_or_offered_for_deletion(project):
    with tarfile.open(SAMPLES / "0.1.0.tar.xz") as packed:
        packed.extractall(project.root, filter="tar")
    before, config = open_suite(project.root / "suite.yaml"), load_config()
    erased = erase_copies(config, [before.cases[0].id], [])
    after = open_suite(project.root / "suite.yaml")
    assert (after.cases, after.approved_by) == (before.cases[1:], before.approved_by)
    [checkpoint] = [path for path in erased.rewritten if path.suffix == ".jsonl"]
    lines = [json.loads(line) for line in checkpoint.read_text().splitlines() if line.strip()]
    assert not any("reply" in line for line in lines)
    assert len(erased.deletable) == 2
    delete(config, erased.deletable)
    assert not any(path.exists() for path in erased.deletable)
    assert erase_copies(config, [before.cases[0].id], []).remaining == {}
