"""Starting a watch and reading it in a real browser."""

from playwright.sync_api import expect

from tests.support.reviewing import browsing, press
from tests.support.watched import EXTRACT, REFUSAL, day_of_calls, message_of, system_of


def test_a_watch_is_started_and_leads_to_the_live_answers_that_failed(project, page):
    project.capture(day_of_calls(0, 300, "old"))
    project.run("build-evals", "--out", "suite.yaml", "--cases", "30")
    project.run("approve", "suite.yaml", "--by", "tester")
    records = day_of_calls(1, 200)
    for record in records[::2]:
        if system_of(record) == EXTRACT:
            message_of(record)["content"] = REFUSAL
    project.capture(records)
    with browsing(page, "/runs"):
        page.get_by_text("Watch production").click()
        page.get_by_label("Period").fill("36500d")
        page.get_by_role("button", name="Start the watch").click()
        expect(page.get_by_role("heading", level=2)).to_have_text("Finished FAIL")
        page.get_by_text("Open the report").click()
        expect(page.locator(".case").first).to_contain_text("Extract the order")
        expect(page.locator(".case .answer h3").first).to_contain_text("Live answer")
        page.get_by_text("Read the failures").click()
        page.get_by_label("Search cases").fill("refuses")
        expect(page.locator(".list .tag.pass")).to_have_count(0)
        page.locator("tr", has_text="Extract the order").first.click()
        press(page)
        expect(page.locator("[data-role=answer] .text")).to_have_text(REFUSAL)
        assert page.locator(".notice.fail").inner_text().count("is not valid JSON") == 1
        expect(page.locator("[data-role=recorded], .answer")).to_have_count(0)
