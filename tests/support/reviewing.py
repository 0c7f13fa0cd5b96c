"""Suites to review, and the browser application as a process or a thread."""

import contextlib
import subprocess

from swapgate_core.config import load_config
from swapgate_core.event import Feedback, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.tables import to_table
from swapgate_evaluator.draft import measure
from swapgate_evaluator.review.document import Document
from swapgate_evaluator.suite import SuiteFile
from swapgate_evaluator.suite.layout import render
from swapgate_evaluator.suite.model import ClusterEntry
from swapgate_evaluator.ui.app import App
from tests.support.project import SWAPGATE

LABELS = ["billing", "shipping", "returns"]


def cluster(name, share, size=3, checks=({"check": "label", "labels": LABELS},), text="Ticket"):
    cases = [
        {
            "id": f"{name}-{number}",
            "messages": [{"role": "user", "content": f"{text} {number}"}],
            "recorded": {"output": LABELS[number % 3]},
        }
        for number in range(size)
    ]
    fields = {"id": name, "name": name, "template": name, "share": share}
    return measure(ClusterEntry.model_validate(fields | {"checks": checks, "cases": cases}))


def write(project, *clusters):
    """By default, a small cluster with a weak rubric and then a large one with a strong rubric."""
    clusters = clusters or [
        cluster("chat", 0.2, checks=[{"check": "finished"}]),
        cluster("routing", 0.8),
    ]
    path = project.root / "suite.yaml"
    path.write_text(render(SuiteFile(version=1, name="support", clusters=list(clusters)), {}))
    return path


@contextlib.contextmanager
def reviewing(project, *args):
    """Yields the process and the link that it printed."""
    command = [*SWAPGATE, "review", "--no-open", *map(str, args)]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def press(page, *keys):
    """Type without waiting in between, then wait until the page has done it all."""
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def visit(page, link):
    page.goto(link)
    press(page)


def save_edit(path, suite):
    """Write `suite` over the file, as a review does."""
    document = Document(path)
    document.replace(suite)
    document.save()


@contextlib.contextmanager
def browsing(page, address="/traffic"):
    """Serve the working folder and open `address`. Yields a function that opens another."""
    with App(load_config()).serving(0, print) as link:
        origin, _, token = link.partition("/?")

        def go(address):
            visit(page, origin + address)

        go(f"/suites?{token}")
        go(address)
        yield go


def store_calls(events, feedback=()):
    """Add them to the working folder's store as they are, and publish it."""
    with Store(load_config().data.create()) as store:
        with store.transaction():
            store.append("traces", to_table(TraceEvent, events))
            store.append("feedback", to_table(Feedback, feedback))
        store.publish()
