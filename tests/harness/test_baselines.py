"""Saving a baseline, and comparing with it."""

import json
import shutil
from pathlib import Path

import pytest
from starlette.responses import JSONResponse

from swapgate_core.errors import UsageError
from tests.support.catalogs import task, write_catalog

LATEST = Path("baselines/tasks-latest.json")
WORDS = [f"w{number:03}" for number in range(100)]
TASKS = [task(keywords=WORDS)]


def finding(count):
    return " ".join(WORDS[:count])


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (100, 86, "pass"),
        (100, 85, "fail"),
        (70, 55, "fail"),  # in floats, this difference is 0.1499...
        (35, 20, "fail"),  # it did not pass before either
        (50, 49, "fail"),  # it stopped passing
        (49, 35, "pass"),
        (50, 100, "pass"),
    ],
)
def test_a_regression_is_a_fall_of_015_or_a_pass_lost(bench, before, after, verdict):
    tasks = [*TASKS, task("steady", keywords=WORDS[:1])]
    bench.agent = finding(before)
    bench.evaluate(tasks, save=True)
    saved = LATEST.read_bytes()
    bench.agent = finding(after)
    done = bench.evaluate(tasks, compare=True, save=True)
    assert done.receipt.verdict == verdict
    assert done.receipt.cases[0].baseline.score == before / 100
    assert LATEST.read_bytes() == (saved if verdict == "fail" else done.path.read_bytes())
    assert len(list(LATEST.parent.glob("tasks-20??-??-??-*.json"))) == 1 + (verdict == "pass")


def test_a_baseline_that_could_not_be_saved_is_refused_before_any_call(bench):
    LATEST.parent.write_text("a file")
    with pytest.raises(UsageError, match="Cannot write"):
        bench.evaluate(TASKS, save=True)
    assert not bench.requests["agent"]


def test_an_incomplete_run_does_not_replace_the_baseline(bench):
    bench.evaluate(TASKS, save=True)
    saved = LATEST.read_bytes()
    bench.agent = JSONResponse({"error": "no"}, 400)
    assert bench.evaluate(TASKS, save=True).receipt.verdict == "inconclusive"
    assert bench.evaluate(TASKS, save=True, budget_usd=0).receipt.verdict == "inconclusive"
    assert LATEST.read_bytes() == saved


def test_added_changed_and_missing_tasks_are_listed_and_an_edit_hides_no_failure(bench):
    good = {"keywords": ["answer"]}
    bench.evaluate([task(name, **good) for name in ("same", "edited", "gone")], save=True)
    now = [task("new", **good), task("edited", keywords=["x"]), task("same", layer="y", **good)]
    receipt = bench.evaluate(now, compare=True).receipt
    assert dict(receipt.changes) == {"added": ["new"], "changed": ["edited"], "missing": ["gone"]}
    assert [case.id for case in receipt.cases if case.baseline] == ["edited", "same"]
    assert receipt.reasons == ["1 task regressed: edited."]


def test_a_baseline_from_git_needs_no_key(bench, project):
    bench.agent = finding(100)
    bench.evaluate(TASKS, save=True)
    shutil.rmtree(project.data)
    LATEST.write_bytes(b"\xef\xbb\xbf" + LATEST.read_bytes().replace(b"\n", b"\r\n"))
    bench.agent = finding(60)
    assert bench.evaluate(TASKS, compare=True).receipt.verdict == "fail"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace("An answer.", "Another."), "edited since it was saved"),
        (lambda text: "<<<<<<< HEAD\n" + text, "not a saved baseline"),
        (lambda text: "[]", "not a saved baseline"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "version 99"),
    ],
)
def test_a_bad_baseline_is_refused_before_any_call(bench, edit, message):
    bench.evaluate(TASKS, save=True)
    LATEST.write_text(edit(LATEST.read_text()))
    with pytest.raises(UsageError, match=message):
        bench.evaluate(TASKS, compare=True, save=True)
    assert len(bench.requests["agent"]) == 1


def test_a_comparison_with_nothing_is_refused_unless_it_starts_a_baseline(bench):
    with pytest.raises(UsageError, match=r"no baseline.*--save-baseline"):
        bench.evaluate(TASKS, compare=True)
    assert bench.evaluate(TASKS, compare=True, save=True).saved == LATEST.absolute()
    with pytest.raises(UsageError, match="Every task has been added or changed"):
        bench.evaluate([task(keywords=["other"])], compare=True)


def test_another_judge_than_the_baselines_is_pointed_out(bench):
    bench.evaluate(TASKS, save=True)
    bench.judge = "1"
    bench.evaluate(TASKS, compare=True, judge={"model": "judge"})
    assert "this run is by the combined judge with judge" in bench.notices[0]


def test_a_suites_name_cannot_lead_out_of_the_baselines_folder(bench):
    path = write_catalog(TASKS)
    path.write_text("name: ../up/there\n" + path.read_text())
    assert bench.evaluate(path, save=True).saved.parent == LATEST.parent.absolute()
