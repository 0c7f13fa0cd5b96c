"""The list of suites, and the frame of the screen that edits one."""

from __future__ import annotations

from swapgate_core.config import Config
from swapgate_evaluator.review.adding import add_call
from swapgate_evaluator.review.suite_view import Cursor, suite_view
from swapgate_evaluator.ui.jobs import Jobs
from swapgate_evaluator.ui.screen import Screen, draw, link
from swapgate_evaluator.ui.suite_files import SuiteFiles


class SuiteScreens:
    def __init__(self, config: Config, files: SuiteFiles, jobs: Jobs) -> None:
        self._config, self._files, self._jobs = config, files, jobs

    def suites(self) -> Screen:
        values = {"files": self._files.find(), "jobs": self._jobs.running(), "config": self._config}
        return draw("suites", "Suites", "suites", **values)

    def suite_summary(self, file: str) -> Screen:
        """A part of the list that is fetched by itself, since a large suite is slow to read."""
        document = self._files.current(file).document
        totals = suite_view(document.suite, Cursor())["totals"]
        return draw("suite-summary", file, "suites", document=document, totals=totals)

    def suite(self, file: str, **place: str) -> Screen:
        name = self._files.current(file).document.suite.name
        return draw("suite", name, "suites", file=file)

    def suite_choice(self, event: str) -> Screen:
        files = [file for file, drafted in self._files.find().items() if drafted]
        return draw("suite-choice", "Add to a suite", "traffic", event=event, files=files)

    def add_to_suite(self, file: str, event: str) -> dict[str, str]:
        editor = self._files.current(file)
        with editor.lock:
            suite = add_call(self._config, editor.document.suite, event)
            editor.replace(suite, "Added a call.")
        said = "Added the call. The suite needs a new approval."
        return {"go": link("suite", file=file, q=event), "said": said}
