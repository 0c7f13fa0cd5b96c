"""Both pages in Chromium, by keyboard."""

import json

from playwright.sync_api import expect

from swapgate_core.config import load_config
from swapgate_evaluator.checks import CHECKS
from swapgate_evaluator.review.server import serving
from swapgate_evaluator.review.suite_desk import SuiteDesk
from swapgate_evaluator.suite import open_suite
from tests.support.browser import browser, page  # noqa: F401
from tests.support.receipts import cases, issue
from tests.support.reviewing import cluster, press, reviewing, visit, write

# ruff: noqa: F811

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_a_suite_is_edited_and_approved(project, page):
    with reviewing(project, path := write(project)) as (process, link):
        visit(page, link)
        expect(page.locator("nav .name")).to_have_text(["routing", "chat"])
        press(page, "n", "m", "n", "x", "Shift+X", "u", "j")
        page.reload()
        expect(page.get_by_text("Weak rubric")).to_be_visible()
        press(page, "w", "c")
        press(page, "Tab")
        page.keyboard.type("ing")
        expect(page.locator(".preview")).to_contain_text("Passes 66.7%")
        press(page, "Enter")
        press(page, "1", "d", "e")
        page.keyboard.press("Control+a")
        page.keyboard.type("n")
        press(page, "Enter")
        press(page, "a")
        page.keyboard.type("tester")
        press(page, "Enter")
        expect(page.get_by_role("heading")).to_have_text("Approved by tester")
        assert process.wait(30) == 0
    approved = open_suite(path).cases
    assert [case.must_pass for case in approved if case.cluster == "routing"] == [False, True]
    assert [check.describe() for check in approved[0].checks] == ['Contains "n".']


def test_every_kind_of_check_comes_back_from_its_form_unchanged(project, page):
    settings = {
        "contains": {"text": "two\nlines", "match_case": True},
        "not_contains": {"text": "007"},
        "regex": {"pattern": r"\d+", "when": "prose"},
        "length": {"max": 0, "max_ratio": 2.5},
        "coverage": {"min": 0.25},
        "json_keys": {"keys": ["a"], "types": {"a": "string"}, "allow": ["fence"]},
        "json_schema": {"schema": {"type": "object"}},
        "json_filled": {"fields": ["a"]},
        "json_values": {"fields": ["a.b", ""], "within": {"a.b": 0.5}},
        "label": {"labels": ["yes", "007"], "place": "opening", "several": True, "within": 1.5},
        "tool_calls": {"arguments": False},
    }
    every = cluster("all", 1, checks=[{"check": name} | settings.get(name, {}) for name in CHECKS])
    desk = SuiteDesk(write(project, every))
    with serving(desk, 0, print) as link:
        visit(page, link)
        for number in range(len(CHECKS)):
            page.get_by_label(f"Edit check {number + 1}", exact=True).click()
            press(page)
            press(page, "Control+Enter")
            expect(page.locator("dialog")).to_be_hidden()
    desk.close()
    assert desk.status()["revision"] == len(CHECKS)
    assert desk.document.suite.clusters[0].checks == every.checks


def test_traffic_stays_text_and_a_change_on_disk_is_offered(project, page):
    path = write(project, cluster(MARKUP, 1, text=MARKUP))
    with serving(SuiteDesk(path), 0, print) as link:
        visit(page, link)
        expect(page.locator(".example")).to_contain_text(MARKUP)
        assert page.locator("body img, body script").count() == 0
        path.write_text(path.read_text().replace("name: support", "name: theirs"))
        expect(page.locator("#banner")).to_contain_text("changed on disk")
        press(page, "l")
        expect(page.locator("#title")).to_have_text("theirs")
    expect(page.locator("main")).to_contain_text("no longer running")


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
        press(page, "i")
        page.keyboard.type("tester")
        press(page, "Enter")
        expect(page.get_by_role("heading")).to_have_text("New verdict: fail")
        assert process.wait(30) == 2
    project.run("verify", "new.json")
    new = json.loads((project.root / "new.json").read_bytes())
    assert (new["review"]["receipt_id"], new["candidate"]["pass_rate"]) == (old.receipt.id, 0.75)
