"""Every screen by its own link, in each browser: it opens, fits, and keeps its words whole."""

import pytest
from playwright.sync_api import expect

from swapgate_core.config import load_config
from swapgate_evaluator.ui.app import App
from tests.support import rollouts
from tests.support.browsing import store_traffic
from tests.support.firefox import firefox
from tests.support.receipts import cases, issue
from tests.support.reports import evaluation
from tests.support.reviewing import browsing, press, write

BROKEN_WORDS = """() => {
  const broken = [], range = document.createRange();
  for (const element of document.querySelectorAll("h1, h2, h3, .figure, td, button, dt")) {
    for (const node of [...element.childNodes].filter((child) => child.nodeType === 3)) {
      for (const word of node.data.matchAll(/[\\w$.,%]{2,20}/g)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map((r) => r.top)).size > 1) broken.push(word[0]);
      }
    }
  }
  return broken;
}"""
CLIPPED_TABLES = """() => [...document.querySelectorAll(".scroll:has(table)")]
  .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText)"""


@pytest.fixture
def screens(project):
    """Each address, with some text that it shows. The last is a blind review."""
    config, dear = load_config(), {"cost_usd": 12.5, "latency_ms": 900}
    store_traffic()
    write(project)
    first, run = (
        issue(config, cases(pp=9, pf=n, before=dear, after=dear)).receipt.id for n in (0, 3)
    )
    others = rollouts.plan(config), rollouts.watch(config), evaluation()
    return {
        "/traffic": "By template",
        "/calls": "Show older calls",
        "/call?id=agent-4&view=thread": "Add to a suite",
        "/suites": "Pending approval",
        "/suite?file=suite.yaml": "All together",
        "/runs": "Plan for support",
        "/new-run": "A dry run comes first",
        "/new-watch": "After a swap",
        "/traffic?start=yesterday": 'This link lacks a valid value for "start"',
        f"/run?id={run}": "$12,500.00",
        f"/cases?run={run}": "12 cases",
        f"/case?run={run}&id=orders-pf-0": "Regressed",
        f"/diff?a={first}&b={run}": "Cases that changed",
        **{f"/run?id={other.receipt.id}": "Signed with" for other in others},
        f"/review?run={run}": "Answer A",
    }


def test_every_screen_opens_and_fits(screens, page):
    with browsing(page) as go:
        for address, text in screens.items():
            go(address)
            expect(page.locator("main")).to_contain_text(text)
            for width in (1300, 700, 390):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, address
                assert page.evaluate(BROKEN_WORDS) == [], (address, width)
                assert page.evaluate(CLIPPED_TABLES) == [], (address, width)
        press(page, "3", "i")
        page.get_by_label("Your name").fill("tester")
        press(page, "Enter")
        expect(page.locator("#verdict")).to_contain_text("AFTER REVIEW")


def test_every_screen_works_in_firefox(screens, project):
    enter = "\ue007"
    with App(load_config()).serving(0, print) as link, firefox(project.root / ".firefox") as tab:
        origin = link.partition("/?")[0]
        tab.send("SetWindowRect", width=700, height=800)
        tab.send("Navigate", url=link)
        tab.wait_for("By template")
        for address, text in screens.items():
            tab.send("Navigate", url=origin + address)
            tab.wait_for(text)
            assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
            assert tab.evaluate(f"({BROKEN_WORDS})()") == [], address
        for keys, text in (("3i", "Your name"), (f"tester{enter}", "AFTER REVIEW")):
            tab.type(keys)
            tab.wait_for(text)
        tab.send("Navigate", url=f"{origin}/suite?file=suite.yaml")
        steps = (("", "6 cases"), ("xa", "Your name"), (enter, "Approved by tester"))
        for keys, text in steps:
            tab.type(keys)
            tab.wait_for(text)
        tab.send("Navigate", url=f"{origin}/new-run?baseline=openai:gpt-4o")
        tab.wait_for("A dry run comes first")
        tab.evaluate("document.querySelector('[name=candidate]').focus()")
        tab.type(f"openai:gpt-4o-mini{enter}")
        tab.wait_for("Start the run")
