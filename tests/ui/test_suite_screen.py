"""Editing and approving a suite in a real browser."""

import pytest
from playwright.sync_api import expect

from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import CHECKS
from swapgate_evaluator.draft import measure
from swapgate_evaluator.suite import open_suite, read_suite
from tests.support.reviewing import browsing, cluster, press, reviewing, visit, write

SUITE = "/suite?file=suite.yaml"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
THREE_CHECKS = [{"check": "label"}, {"check": "finished"}, {"check": "length", "max": 99}]


def add_check(page, kind, text):
    press(page, "c")
    page.get_by_label("Kind").select_option(kind)
    page.locator("dialog input, dialog textarea").first.fill(text)
    press(page, "Control+Enter")


def test_a_suite_is_edited_and_approved(project, page):
    with reviewing(project, path := write(project)) as (process, link):
        visit(page, link)
        expect(page.locator(".clusters .name")).to_have_text(["routing", "chat"])
        press(page, "n", "m", "n", "x", "Shift+X", "u", "j")
        page.reload()
        expect(page.get_by_text("A worse model could pass")).to_be_visible()
        press(page)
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
        "equals": {"text": "billing"},
        "regex": {"pattern": r"\d+", "when": "prose"},
        "length": {"max": 0, "max_ratio": 2.5},
        "json_keys": {"keys": ["a"], "types": {"a": "string"}, "allow": ["fence"]},
        "json_schema": {"schema": {"type": "object"}},
        "json_filled": {"fields": ["a"]},
        "json_values": {"fields": ["a.b", ""], "within": {"a.b": 0.5}},
        "label": {"labels": ["yes", "007"], "place": "opening", "several": True, "within": 1.5},
        "tool_calls": {"arguments": False},
    }
    every = cluster("all", 1, checks=[{"check": name} | settings.get(name, {}) for name in CHECKS])
    path = write(project, every)
    with browsing(page, SUITE):
        for number in range(len(CHECKS)):
            page.get_by_label(f"Edit check {number + 1}", exact=True).click()
            press(page)
            press(page, "Control+Enter")
            expect(page.locator("dialog")).to_be_hidden()
        expect(page.locator("#toast")).to_contain_text("Changed a check")
    assert read_suite(path).clusters[0].checks == every.checks


def test_traffic_stays_text_and_a_change_on_disk_is_offered(project, page):
    path = write(project, cluster(MARKUP, 1, text=MARKUP))
    with browsing(page, SUITE):
        expect(page.locator(".example")).to_contain_text(MARKUP)
        assert page.locator("body img, body script").count() == 0
        path.write_text(path.read_text().replace("name: support", "name: theirs"))
        expect(page.locator("#banner")).to_contain_text("changed on disk")
        press(page, "l")
        expect(page.locator("#title")).to_have_text("theirs")
    expect(page.locator("#offline")).to_contain_text("no longer running")


@pytest.mark.parametrize("deleted", [False, True])
def test_saved_edits_outlive_the_file(project, page, deleted):
    before = (path := write(project)).read_text()
    with browsing(page, SUITE):
        press(page, "x")
        expect(page.locator("#saved")).to_have_text("Saved")
        path.unlink() if deleted else path.write_text(before)
        expect(page.locator("#saved")).to_have_text("Not saved")
        expect(page.locator("#banner")).to_contain_text("Your edits are in suite.review-1.yaml")
        press(page, "l")
        expect(page.locator("#saved")).to_have_text("Saved")
    kept = path if deleted else path.with_name("suite.review-1.yaml")
    assert len(read_suite(kept).clusters[1].cases) == 2


def test_what_is_typed_outlives_a_change_on_disk_and_the_command(project, page):
    path = write(project)
    with browsing(page, SUITE):
        press(page, "r")
        page.keyboard.type("Names the queue.")
        path.write_text(path.read_text().replace("name: support", "name: theirs"))
        press(page, "Control+Enter")
        expect(page.locator(".problem")).to_contain_text("changed on disk")
        press(page, "Escape")
        expect(page.locator("#key-l")).to_be_visible()
        press(page, "l", "c")
        page.get_by_label("Kind").select_option("regex")
        page.get_by_label("Pattern").fill("bill.*")
        press(page)
    expect(page.locator("#offline")).to_contain_text("no longer running")
    expect(page.get_by_label("Pattern")).to_have_value("bill.*")
    with browsing(page, SUITE):
        press(page, "c")
        expect(page.get_by_label("Pattern")).to_have_value("bill.*")
        page.get_by_text("Discard it").click()
        press(page, "r")
        expect(page.get_by_role("textbox")).to_have_value("Names the queue.")
        press(page, "Control+Enter")
        press(page, "c")
        expect(page.get_by_label("Kind")).to_have_value("contains")
    assert read_suite(path).clusters[1].rubric == "Names the queue."


def test_a_double_click_or_a_key_after_it_drops_one_thing(project, page):
    path = write(project, *(cluster(name, 0.2, 5, THREE_CHECKS) for name in "abc"))
    with browsing(page, SUITE):
        for name in ("Drop cluster", "Drop case", "Drop check 1"):
            page.get_by_role("button", name=name).dblclick(delay=60)
            press(page)
            press(page, "Space", "Enter")
    sizes = [(len(c.cases), len(c.checks)) for c in read_suite(path).clusters]
    assert sizes == [(4, 2), (5, 3)]


def test_a_dialog_is_gone_before_the_key_after_escape(project, page):
    write(project)
    with browsing(page, SUITE):
        press(page, "r")
        page.evaluate("""document.querySelector("dialog").addEventListener("cancel", ({ target }) =>
            (window.lingered = target.isConnected))""")
        press(page, "Escape")
        assert page.evaluate("window.lingered") is False


def test_a_key_acts_on_the_row_that_was_clicked(project, page):
    path = write(project, cluster("a", 1, checks=THREE_CHECKS))
    with browsing(page, SUITE):
        page.locator(".checks tbody th").nth(2).click()
        press(page, "d")
    assert [check.check for check in read_suite(path).clusters[0].checks] == ["label", "finished"]


def test_a_check_that_fails_every_recording_is_no_cure_and_is_named_at_approval(project, page):
    path = write(project, cluster("chat", 1, checks=[{"check": "finished"}]))
    with browsing(page, SUITE):
        add_check(page, "contains", "zebra")
        expect(page.locator(".checks")).to_contain_text("It fails all of production's own answers")
        expect(page.locator("#weak-count")).to_have_text("1")
        press(page, "a")
        expect(page.locator("dialog")).to_contain_text("In “chat”, check 2: It fails all of")
        expect(page.get_by_role("button", name="Approve anyway")).to_be_visible()
    assert read_suite(path).clusters[0].self_test.weak
    assert "As drafted" not in path.read_text()


def test_a_check_with_nothing_to_check_says_so(project, page):
    checks = [{"check": "json_values", "fields": ["nope"]}, {"check": "finished", "when": "prose"}]
    records = cluster("records", 1, checks=checks)
    for case in records.cases:
        case.recorded = Answer('{"total": 1}')
    write(project, measure(records))
    with browsing(page, SUITE):
        rows = page.locator(".checks tbody tr")
        expect(rows).to_contain_text(["No recorded answer has nope", "It applies to no case"])


def test_dropping_cases_does_not_clear_weak(project, page):
    checks = [{"check": "finished"}, {"check": "equals", "text": '{"a": 1}', "when": "json"}]
    mixed = cluster("chat", 1, 6, checks=checks)
    mixed.cases[-1].recorded = Answer('{"a": 1}')
    assert not measure(mixed.model_copy(update={"cases": mixed.cases[-1:]})).self_test.weak
    write(project, measure(mixed))
    with browsing(page, SUITE):
        press(page, *"xxxxx")
        expect(page.get_by_role("heading", name="Case 1 of 1")).to_be_visible()
        expect(page.locator("#weak-count")).to_have_text("1")


def test_turning_all_must_pass_off_leaves_no_case_marked(project, page):
    write(project)
    with browsing(page, SUITE):
        press(page, "m", "Shift+M")
        expect(page.locator("#totals")).to_contain_text("3 must-pass")
        press(page, "Shift+M")
        expect(page.locator("#totals")).to_contain_text("0 must-pass")


def test_search_reads_all_the_text_and_the_place_has_a_link(project, page):
    write(project, cluster("a", 0.6), cluster("b", 0.4, 20, text="Lost parcel"))
    with browsing(page, SUITE):
        press(page, "/")
        page.keyboard.type("PARCEL 1")
        press(page, "Enter", "n", "x")
        page.reload()
        expect(page.locator(".clusters .name")).to_have_text(["b"])
        expect(page.locator(".example")).to_contain_text("Lost parcel 11")
        page.get_by_text("What these words mean").click()
        expect(page.locator(".glossary")).to_contain_text("Seeded faults")


def test_errors_name_what_the_page_shows(project, page):
    write(project)
    with browsing(page, SUITE):
        add_check(page, "json_schema", "{")
        expect(page.locator(".problem")).to_contain_text("That is not valid JSON")
        press(page, "Escape")
        press(page, "d", "a")
        page.keyboard.type("tester")
        press(page, "Enter")
        expect(page.locator(".problem")).to_contain_text("No check applies to case 1 of “routing”")


@pytest.mark.parametrize("width", [390, 700])
def test_a_narrow_page_stays_where_it_is_after_an_edit(project, page, width):
    write(project, *(cluster(f"topic-{n}", 0.1, 20, THREE_CHECKS) for n in range(9)))
    page.set_viewport_size({"width": width, "height": 600})
    with browsing(page, SUITE):
        for name in ("Must pass", "Drop case"):
            control = page.get_by_role("button", name=name, exact=True)
            control.scroll_into_view_if_needed()
            place = control.bounding_box()["y"]
            control.click()
            press(page)
            assert page.evaluate("scrollY") > 0
            assert control.bounding_box()["y"] == pytest.approx(place, abs=25)
