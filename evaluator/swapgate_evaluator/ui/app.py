"""The application's screens and actions, by name."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate.words import listed
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.review.receipt_review import ReceiptReview
from swapgate_evaluator.review.suite_editor import SuiteEditor
from swapgate_evaluator.review.typed import TypedText
from swapgate_evaluator.ui.indexing import Indexer
from swapgate_evaluator.ui.job_screens import JobScreens
from swapgate_evaluator.ui.jobs import Jobs
from swapgate_evaluator.ui.receipts import Receipts
from swapgate_evaluator.ui.run_screens import RunScreens
from swapgate_evaluator.ui.screen import Screen, draw, link
from swapgate_evaluator.ui.server import serving
from swapgate_evaluator.ui.suite_files import SuiteFiles
from swapgate_evaluator.ui.suite_screens import SuiteScreens
from swapgate_evaluator.ui.traffic_screens import TrafficScreens

Functions = dict[str, Callable[..., Any]]


@functools.lru_cache(256)
def _validated(function: Callable[..., Any]) -> Callable[..., Any]:
    return validate_call(function)


class App:
    """`options` go to each command that it starts, so that they have the same settings."""

    def __init__(self, config: Config, options: Sequence[str] = ()) -> None:
        self.suites, self.indexer = SuiteFiles(), Indexer(config)
        self._config, self._home = config, "/traffic"
        self.finished, self._opening = threading.Event(), threading.Lock()
        self._subject: SuiteEditor | ReceiptReview | None = None  # finishing it ends the command
        self._jobs = Jobs(config, [sys.executable, "-m", "swapgate", *options])
        self._receipts = Receipts(config, self.suites)
        self._reviews: dict[str, ReceiptReview] = {}
        traffic, typed = TrafficScreens(config, self.indexer), TypedText(config.data)
        suites = SuiteScreens(config, self.suites, self._jobs)
        runs = RunScreens(config, self._receipts, self._jobs)
        jobs = JobScreens(config, self._jobs, self.suites)
        self._screens = _by_name(
            *(traffic.traffic, traffic.calls, traffic.call),
            *(suites.suites, suites.suite_summary, suites.suite, suites.suite_choice),
            *(runs.runs, runs.run, runs.signature, runs.cases, runs.case, runs.diff, self.review),
            *(jobs.new_run, jobs.new_watch, jobs.job),
        )
        self._actions = _by_name(
            *(self.screen, self.outlook, typed.typed, typed.keep_typed, suites.add_to_suite),
            *(jobs.start_draft, jobs.start_dry_run, jobs.start_run, jobs.stop_job),
            jobs.start_watch,
        )

    def open_suite(self, path: Path) -> SuiteEditor:
        """Start at this suite, and end once it is approved."""
        file = self.suites.add(path)
        self._subject, self._home = (editor := self.suites.editor(file)), link("suite", file=file)
        return editor

    def open_receipt(self, receipt: Receipt, path: Path, suite: Suite | None) -> ReceiptReview:
        """Start at the review of this run, and end once a new receipt is issued."""
        self._receipts.add(receipt, path, suite)
        self._subject = review = self._review(receipt.id)
        self._home = link("review", run=review.receipt.id)
        return review

    def handle(self, action: str, arguments: dict[str, Any]) -> object:
        """`suite.NAME` acts on the suite in `file`, and `review.NAME` on the review of `run`."""
        if self.finished.is_set():
            raise NotFoundError("swapgate is stopping.")
        kind, _, name = action.rpartition(".")
        target: SuiteEditor | ReceiptReview
        if kind == "suite":
            target = self.suites.editor(str(arguments.pop("file", "")))
        elif kind == "review":
            target = self._open_review(str(arguments.pop("run", "")))
        else:
            return _call(self._actions, action, arguments)
        with target.lock:
            reply = _call(_by_name(*target.actions()), name, arguments)
        if target is self._subject and name in ("approve", "issue"):
            self.finished.set()
            return reply | {"ended": True}
        return reply

    def screen(self, name: str, query: dict[str, str]) -> dict[str, str]:
        if not name:
            return {"go": self._home}
        given = {key: value for key, value in query.items() if value}
        try:
            shown: Screen = _call(self._screens, name, given)
        except ValidationError as error:
            fields = [f'"{fault["loc"][0]}"' for fault in error.errors() if fault["loc"]]
            raise UsageError(
                f"This link lacks a valid value for {listed(fields)}", "Use the menu to go on."
            ) from error
        return shown._asdict()

    def review(self, run: str, at: int = 0) -> Screen:
        review = self._review(run)
        values = {"receipt": review.receipt, "pairs": len(review.pairs)}
        return draw("review", f"Review of {review.receipt.suite.name}", "runs", **values)

    def outlook(self, run: str) -> object:
        return self._open_review(run).outlook()

    def _review(self, receipt_id: str) -> ReceiptReview:
        receipt = self._receipts.newest(receipt_id)
        with self._opening:
            if receipt.id not in self._reviews:
                find = functools.partial(self._receipts.whole_case, receipt)
                self._reviews[receipt.id] = ReceiptReview(self._config, receipt, find)
            self._reviews[receipt.id].refresh(receipt)
            return self._reviews[receipt.id]

    def _open_review(self, receipt_id: str) -> ReceiptReview:
        """By its exact id, so that a stale tab cannot rule on the next receipt's cases."""
        if receipt_id not in self._reviews:
            raise NotFoundError("This review is not open", "Reload to go on.")
        return self._reviews[receipt_id]

    @contextlib.contextmanager
    def serving(self, port: int, announce: Callable[[str], None]) -> Iterator[str]:
        """Yield the link. At the end every edit is saved and every job is stopped."""
        with contextlib.ExitStack() as stack:
            stack.callback(self.close)
            yield stack.enter_context(serving(self.handle, port, announce))

    def close(self) -> None:
        try:
            self.suites.close()
        finally:
            self._jobs.close()
            for review in self._reviews.values():
                review.close()


def _call(functions: Functions, name: str, arguments: dict[str, Any]) -> Any:
    if name not in functions:
        raise NotFoundError("There is nothing at this address.")
    return _validated(functions[name])(**arguments)


def _by_name(*functions: Callable[..., Any]) -> Functions:
    return {function.__name__.replace("_", "-"): function for function in functions}
