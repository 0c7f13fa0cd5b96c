"""The blind review of a run in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from swapgate_core.config import load_config
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.suite import approve
from tests.support.receipts import cases, issue, queued
from tests.support.reviewing import browsing, cluster, press, reviewing, visit, write

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def review_of(results, **options):
    return f"/review?run={issue(load_config(), results, **options).receipt.id}"


def sign(page, name):
    press(page, "i")
    page.get_by_label("Your name").fill(name)
    press(page, "Enter")


def test_a_receipt_is_ruled_on_and_reissued(project, page):
    old = issue(load_config(None), cases(pp=5, pr=3, after={"output": MARKUP}))
    with reviewing(project, old.path, "--out", "new.json") as (process, link):
        visit(page, link)
        press(page, "3", "4", "u")
        page.reload()
        expect(page.locator("#tools")).to_contain_text("1 of 3 ruled")
        expect(page.locator(".sides")).to_contain_text(MARKUP)
        for _ in range(2):
            press(page, "2" if MARKUP in page.get_by_label("Answer A").inner_text() else "1")
        sign(page, "tester")
        expect(page.get_by_role("heading")).to_have_text("New verdict: fail")
        assert process.wait(30) == 2
    project.run("verify", "new.json")
    new = json.loads((project.root / "new.json").read_bytes())
    assert (new["review"]["receipt_id"], new["candidate"]["pass_rate"]) == (old.receipt.id, 0.75)


def test_the_same_command_goes_on_and_an_overturned_verdict_names_every_reviewer(project, page):
    old = issue(load_config(), cases(pp=8, pf=3))
    for name, left, code in (("ana", 3, 2), ("ben", 1, 0)):
        with reviewing(project, old.path) as (process, link):
            visit(page, link)
            expect(page.locator("#tools")).to_contain_text(f"0 of {left} ruled")
            press(page, *"33"[:left])
            sign(page, name)
            assert process.wait(30) == code
    with browsing(page, "/runs"):
        page.get_by_role("link", name="old → new").click()
        expect(page.locator("#verdict .badge")).to_have_text("PASS AFTER REVIEW")
        expect(page.locator("#verdict")).to_contain_text(
            "was FAIL. A review by ana, ben overturned"
        )


def test_a_reviewed_verdict_is_never_shown_as_a_plain_one(page):
    run = issue(load_config(), cases(pp=9, pf=1)).receipt.id
    with browsing(page, f"/review?run={run}") as go:
        press(page, "3", "i")
        page.get_by_label("Your name").fill("tester")
        press(page, "Enter")
        expect(page).to_have_title(re.compile("^PASS AFTER REVIEW"))
        go(f"/diff?a={run}&b={page.url.partition('id=')[2]}")
        expect(page.locator(".badge")).to_have_text(["FAIL", "PASS AFTER REVIEW"])
        go("/runs")
        expect(page.locator(".list .tag")).to_have_text("Pass after review")


def test_a_random_sample_settles_an_undecided_run(page, monkeypatch):
    monkeypatch.setenv("SWAPGATE_GATE_MAX_REGRESSION", "0.3")
    undecided = queued("person", cases(rr=40))[::-1]
    with browsing(page, review_of(undecided)):
        expect(page.get_by_label("Request")).to_contain_text("Question 0")
        expect(page.locator("#outlook")).to_contain_text("more rulings should give a verdict")
        needed = int(page.locator("#outlook").inner_text().split()[1])
        assert needed < 20
        press(page, *"3" * needed)
        expect(page.locator("#outlook")).to_contain_text("No more rulings are needed")
        sign(page, "tester")
        expect(page.locator("#verdict")).to_contain_text("was INCONCLUSIVE. A review by tester")
        expect(page.locator("#verdict .badge")).to_have_text("PASS AFTER REVIEW")


def test_agreement_with_the_judge_is_reported(page):
    with browsing(page, review_of(queued("judge", cases(pp=20)))):
        press(page, *"33334")
        expect(page.locator("#outlook")).to_contain_text("agree on 8 of 10 answers")


def test_a_double_click_or_a_key_after_it_rules_on_one_case(page):
    with browsing(page, review_of(cases(rr=5))):
        page.get_by_role("button", name="Both pass").dblclick(delay=60)
        press(page)
        press(page, "Space", "Enter")
        expect(page.locator("#tools")).to_contain_text("1 of 5 ruled")


def test_a_button_that_is_redrawn_while_held_down_does_not_take_the_focus(page):
    with browsing(page, review_of(cases(rr=5))):
        page.get_by_role("button", name="Both pass").click()
        page.mouse.down(click_count=2)
        press(page, "n")
        page.mouse.up(click_count=2)
        press(page, "Space", "Enter")
        expect(page.locator("#tools")).to_contain_text("1 of 5 ruled")


def test_names_are_hidden_whole_and_the_reference_is_shown_when_asked_for(project, page):
    topic = cluster("orders-rr", 1, 1).model_copy(update={"rubric": "Agrees with the reference."})
    approve(path := write(project, topic), "tester")
    answers = {"before": {"output": "I am GPT-4o."}, "after": {"output": "I am GPT-4o mini."}}
    models = {"baseline": "openai:gpt-4o", "candidate": "openai:gpt-4o-mini-2024-07-18"}
    with browsing(
        page, review_of(cases(rr=1, **answers), suite=load_suite(load_config(), path), **models)
    ):
        expect(page.locator(".side .text")).to_have_text(["I am [model]."] * 2)
        expect(page.get_by_label("Request")).to_contain_text("Agrees with the reference.")
        assert "billing" not in page.content()
        page.get_by_text("Show the reference").click()
        expect(page.locator("[data-role=recorded]")).to_contain_text("billing")


@pytest.mark.parametrize("width", [390, 700])
def test_a_narrow_page_shows_the_next_case_and_the_rulings(page, width):
    page.set_viewport_size({"width": width, "height": 600})
    with browsing(page, review_of(cases(rr=3, after={"output": "A line.\n" * 90}))):
        page.evaluate("scrollTo(0, 9999)")
        page.get_by_role("button", name="Both pass").click()
        expect(page.get_by_role("heading", name="Case 2 of 3")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Both pass")).to_be_in_viewport()
