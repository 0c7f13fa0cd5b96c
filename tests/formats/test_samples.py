"""What an earlier version stored opens whole."""

import json
import tarfile

import pytest

from tests.formats.sample import EVAL, SAMPLES, SPANS, TAIL, contents, logged
from tests.support.models import model_server
from tests.support.project import eventually
from tests.support.traffic import export


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda path: path.name, autouse=True)
def stored(request, project):
    with tarfile.open(request.param) as packed:
        packed.extractall(project.root, filter="tar")
    return json.loads((project.root / "contents.json").read_text())


def test_every_row_is_there(project, stored):
    assert len(stored["traces"]) == 50
    for table, rows in contents(project).items():
        assert len(rows) == len(stored[table]) > 0
        for then, now in zip(stored[table], rows, strict=True):
            assert then.items() <= now.items()


def test_collecting_goes_on_and_stores_nothing_twice(project):
    with (project.root / "calls.jsonl").open("a") as log:
        print(json.dumps(logged([210])[0]), file=log)
    with project.collector(*TAIL) as collector:
        export(collector.grpc, SPANS)
        eventually(lambda: project.query("from traces where response_id = 'call-210'"))
    assert len(contents(project)["traces"]) == 51


@pytest.mark.parametrize("value", ["buyer{}@example.com", "+44 20 7946 0{:03}"])
def test_a_person_is_still_found_by_pseudonym(project, value):
    for number in (1, 101, 111):  # hot, archived and sealed
        project.run("forget", value.format(number), "--yes", "--delete-files")
    assert len(contents(project)["traces"]) == 47


def test_the_receipt_verifies_under_both_keys(project):
    project.run("verify", "receipt.json", "--suite", "suite.yaml")
    project.run("verify", "receipt.json", "--public-key", "public.pem")


def test_the_checkpoint_answers_the_approved_suite(project):
    then = json.loads((project.root / "receipt.json").read_text())
    now = project.compare(then["candidate"]["model"].partition("@")[2], "--rejudge")
    kept = ("verdict", "output", "latency_ms", "cost_usd")
    for old, new in zip(then["cases"], now["cases"], strict=True):
        for side in ("baseline", "candidate"):
            assert [new[side][name] for name in kept] == [old[side][name] for name in kept]


def test_the_baseline_shows_a_regression(project):
    with model_server(lambda body: "No idea.") as url:
        assert "order" in project.run(*EVAL, "--model", f"new@{url}", "--compare", code=2).stdout
