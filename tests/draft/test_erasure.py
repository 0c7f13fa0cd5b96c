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
from tests.support.traffic import START, logged_call

MARK = "zebramark"


def holding(root, text=MARK):
    paths = (path for path in root.rglob("*") if path.suffix in (".yaml", ".json", ".jsonl"))
    return sorted(path.name for path in paths if text in path.read_text())


@pytest.fixture
def hers(project):
    """An approved suite of 40 cases. Gives the id of the oldest call, which has the mark."""
    texts = [f"My {MARK} bill", *(f"Ticket {n}" for n in range(1, 40))]
    project.capture([logged_call(n, text, text, system="Repeat.") for n, text in enumerate(texts)])
    draft(project)
    approve(project.root / "suite.yaml", "Ana")
    return project.query("select id from traces order by ts")[0]["id"]


def compared(project):
    with model_server(lambda body: body["messages"][-1]["content"]) as url:
        return project.compare(url, "--judge", "deterministic", code=None)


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
    assert erase_copies(load_config(), [hers], [MARK]).remaining.keys() == {notes, report, broken}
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
