"""What every format says about each kind of receipt."""

import html
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from swapgate_core.config import load_config
from swapgate_evaluator.receipt.erase import erase_cases
from swapgate_evaluator.receipt.issue import recording
from swapgate_evaluator.receipt.verify import read_intact
from swapgate_evaluator.report import render
from swapgate_evaluator.results import JudgeTest, PromptChange
from tests.support import rollouts
from tests.support.receipts import cases, issue, queued, run
from tests.support.reports import receipt_of

RELEASED = sorted((Path(__file__).parents[1] / "receipts" / "version-1").glob("*.json"))
both = pytest.mark.parametrize("form", ["html", "markdown"])


def text_of(receipt, form):
    text = render(load_config(), receipt, form)
    text = html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", text, flags=re.DOTALL))
    return " ".join(text.replace("`", "").split())


@both
def test_a_stopped_run_counts_only_what_it_decided(form):
    receipt = receipt_of(cases(pp=25, uu=75), shares={"orders": 1}, stopped="The budget ran out.")
    text = text_of(receipt, form)
    assert re.search(r"Pass rate:? 100.0% .?baseline 100.0%, from 25 of 100 cases", text)
    assert re.search(r"Traffic covered:? 25.0%", text)
    assert "Next:" in text
    assert "--resume" in text


@both
def test_the_template_that_keeps_a_run_undecided_comes_first(form):
    decided = [case for n in range(50) for case in cases(f"t{n}", pp=2)]
    text = text_of(receipt_of(decided + queued("person", cases("open", rr=40))), form)
    assert text.index("40 undecided") < text.index("t0")
    assert "swapgate review .swapgate/receipts/" in text


@both
def test_a_case_is_titled_by_its_reason_and_shows_the_end_of_a_long_answer(form):
    after = {"score": 0.68, "reasons": ["names no deadline"], "output": "word " * 900 + "THE END"}
    text = text_of(receipt_of(cases(pp=1, before={"score": 0.95}, after=after), kind="eval"), form)
    assert "names no deadline" in text
    assert " at 0.68" not in text
    assert re.search(r"characters not shown\] .*THE END", text)


@both
def test_it_says_what_the_verdict_rests_on_and_what_the_application_needs(form):
    finished = run([c.model_copy(update={"decided_by": "judge"}) for c in cases(pp=10)])
    finished.candidate.adaptations = ["temperature was dropped"]
    files = {"old_file": "old.txt", "new_file": "new.txt", "old_hash": "a", "new_hash": "b"}
    change = PromptChange(**files, diff="-Be brief.\n+Be exact.", templates=["orders"], cases=10)
    finished.candidate.prompts = [change]
    counts = {"recorded": 6, "recorded_passed": 6, "faults": 8, "faults_failed": 7}
    finished.judge.tests = [JudgeTest(template="orders", fit=True, **counts)]
    with recording(load_config(), finished.suite, "new") as sign:
        text = text_of(sign(finished).receipt, form)
    said = ("No regression found in 10 cases", "10 by the judge", "7 of 8 seeded faults")
    for words in (*said, "temperature was dropped", "-Be brief. +Be exact."):
        assert words in text


@both
def test_a_plan_has_its_grid_and_bill_and_a_watch_its_signals(form):
    plan = text_of(rollouts.plan(load_config()).receipt, form)
    for words in ("$1,000.00", "$590.00", "fail 57%", "pass 100%", "No cheaper candidate passed"):
        assert words in plan
    watch = text_of(rollouts.watch(load_config()).receipt, form)
    assert watch.index("Refusals rose") < watch.index("Latency is as it was")
    assert "75.0%" in watch


def test_junit_is_red_for_an_alarm_and_not_for_cases_that_a_sample_spared():
    def red(receipt):
        root = ElementTree.fromstring(render(load_config(), receipt, "junit").encode())
        return [
            t.get("name")
            for t in root.iter("testcase")
            if t.findall("failure") or t.findall("error")
        ]

    assert red(rollouts.watch(load_config()).receipt) == ["gate", "refusals"]
    assert red(rollouts.plan(load_config()).receipt) == []
    sampled = receipt_of(queued("judge", cases(pp=300, rr=100)))
    assert (sampled.verdict, red(sampled)) == ("pass", [])
    assert "did not pass" not in text_of(sampled, "html")


@pytest.mark.parametrize("form", ["html", "markdown", "junit"])
def test_erased_and_released_receipts_render(form):
    _, path = issue(load_config(), cases(pf=1))
    erase_cases(path, lambda case: True)
    text = render(load_config(), read_intact(path), form)
    assert "has been erased" in text
    assert "Question" not in text
    assert RELEASED
    for receipt in map(read_intact, RELEASED):
        assert receipt.id in render(load_config(), receipt, form)
