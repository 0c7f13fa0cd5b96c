"""The screens of `swapgate ui` in a browser, on a large store and a large run."""

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Iterator

from playwright.sync_api import Page, sync_playwright

from benchmarks.lab import COMPARE, RECEIPT, SUITE, SWAPGATE, Lab
from benchmarks.process import PATIENCE_SECONDS, BenchmarkError, Row
from benchmarks.store import fill

# The second frame starts once the first has been laid out and painted.
_PAINTED = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return performance.now() / 1000;
}"""


def screens(lab: Lab) -> Iterator[Row]:
    """From opening a screen's link in Chromium until its content is painted.

    The first time is in a new `swapgate ui`, which has shown only the traffic that it opens at.
    """
    store, events = lab.fresh(), lab.scaled(1_000_000, 1000)
    fill(store, events, 20)
    store.swapgate("clusters")
    run, cases = lab.fresh(), lab.scaled(10_000)
    run.draft_all(cases)
    run.swapgate("clusters")
    run.approve()
    with _chromium() as page:
        with _serving(store) as (origin, token):
            seconds = _seconds(page, f"{origin}/{token}", ".charts")
        yield {
            "Screen": "Traffic, as the command starts",
            "Size": f"{events:,} events",
            "First, s": seconds,
        }
        for size, project, find in (
            (f"{events:,} events", store, _traffic_screens),
            (f"{cases:,} cases", run, _run_screens),
        ):
            for label, (address, content) in find(project).items():
                with _serving(project) as (origin, token):
                    _seconds(page, f"{origin}/{token}", ".charts")
                    first, again = (_seconds(page, origin + address, content) for _ in range(2))
                yield {"Screen": label, "Size": size, "First, s": first, "Again, s": again}


def _traffic_screens(lab: Lab) -> dict[str, tuple[str, str]]:
    """The address of each, and a selector for its content."""
    template = json.loads(lab.swapgate("clusters --json").output)["templates"][0]["id"]
    [call] = json.loads(lab.swapgate("sql --format json", "select min(id) id from traces").output)
    return {
        "Traffic by model": ("/traffic?by=model", ".charts"),
        "Traffic of one template": (f"/traffic?template={template}", ".charts"),
        "Calls": ("/calls", "#rows .whole"),
        "Calls, first page of a search": ("/calls?q=no+such+words", "#rows"),
        "Calls, search for an id": (f"/calls?q={call['id']}", "#rows .whole"),
        "One call and its trace": (f"/call?id={call['id']}&view=thread", ".turn"),
    }


def _run_screens(lab: Lab) -> dict[str, tuple[str, str]]:
    receipts = []
    with lab.models():
        for _ in range(2):
            lab.swapgate(COMPARE)
            receipts.append(json.loads((lab.folder / RECEIPT).read_bytes()))
    earlier, run = (receipt["id"] for receipt in receipts)
    return {
        "Runs": ("/runs", ".list"),
        "Report": (f"/run?id={run}", "#verdict"),
        "Cases": (f"/cases?run={run}", ".list"),
        "Cases, search": (f"/cases?run={run}&q=no+such+words", ".list"),
        "One case": (f"/case?run={run}&id={receipts[-1]['cases'][-1]['id']}", ".answer"),
        "One run against another": (f"/diff?a={earlier}&b={run}", ".badge"),
        "Blind review, with nothing to rule on": (f"/review?run={run}", ".empty"),
        "Suites, with their totals": ("/suites", ".list .tag"),
        "One suite": (f"/suite?file={SUITE}", ".example"),
    }


@contextlib.contextmanager
def _chromium() -> Iterator[Page]:
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        raise BenchmarkError("Chromium is not on PATH")
    flags = ["--disable-gpu"]  # or it would emulate one on the cores that the server needs
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page


@contextlib.contextmanager
def _serving(lab: Lab) -> Iterator[tuple[str, ...]]:
    """Yield the origin, and the query that holds the token."""
    with lab.start(*SWAPGATE, "ui", "--no-open") as server:
        yield server.announced(r"(http\S+)/(\?token=\S+)\n").groups()


def _seconds(page: Page, address: str, content: str) -> float:
    page.goto(address, wait_until="commit")
    page.wait_for_function("(s) => !!document.querySelector(s)", arg=f"{content}, .welcome.fail")
    seconds = float(page.evaluate(_PAINTED))
    if page.locator(".welcome.fail").count():
        raise BenchmarkError(f"{address}: {page.inner_text('main')}")
    page.wait_for_selector("[data-load]", state="detached")  # such as the check of a signature
    return seconds
