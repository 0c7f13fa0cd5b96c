"""One run of one job: gate, write reports, draft, notify.

The gate goes first, so that nothing which goes wrong with traffic can keep it from running.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from datetime import UTC, datetime

from swapgate_core.config import Config
from swapgate_core.config.jobs import JobConfig
from swapgate_core.config.load import override
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_core.progress import Progress
from swapgate_evaluator.outputs import clear_outputs
from swapgate_evaluator.plan.routes_file import write_routes
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.wording import headline, saving
from swapgate_evaluator.report import check_report_paths, write_reports
from swapgate_evaluator.schedule import webhook
from swapgate_evaluator.schedule.drafting import draft_if_needed
from swapgate_evaluator.schedule.gating import discard_answers, gate, recorded
from swapgate_evaluator.schedule.outcome import Report, Signed
from swapgate_evaluator.schedule.series import Series
from swapgate_evaluator.schedule.state import State, save


class _StoppedError(Exception):
    """Unwinds a run when the scheduler is stopping."""


class JobRun:
    """The caller holds the job's lock. A fault ends up in the report, and is never raised."""

    def __init__(
        self, config: Config, job: JobConfig, stop: asyncio.Event, progress: Progress
    ) -> None:
        self._config, self._job, self._stop, self._progress = config, job, stop, progress
        self._report = Report.begin(job, "error")

    async def run(self, state: State) -> Report:
        report, last_run = self._report, state.run_id
        self._remove_reports()
        try:
            self._config = _settings(self._config, self._job)
            receipt = await gate(self._config, self._job, state, self._stop, self._progress)
        except Exception as error:
            return await self.fail(error, state, in_history=state.run_id != last_run)
        try:
            self._take(receipt, state)
            if not self._job.watch:  # a new draft would take today's answers as the standard
                with self._noting("Drafting"):
                    await asyncio.to_thread(self._draft, state)
        except _StoppedError:
            # With no report in its state, the job is due at the next start, and carries on.
            await self._notify()
        else:
            await self._conclude(state)
        return report

    async def fail(
        self, error: Exception, state: State | None = None, *, in_history: bool = False
    ) -> Report:
        """Report a job that could not gate, and see that no older pass still speaks for it."""
        self._report.reasons = [_describe(error)]
        if not in_history:
            self._remove_reports()
            with self._noting("Recording the error"), recorded(self._config, self._job):
                pass
        if state:
            state.started_at = datetime.now(UTC)
        await self._conclude(state)
        return self._report

    def _take(self, receipt: Receipt | None, state: State) -> None:
        report = self._report
        if receipt is None:
            report.outcome, report.reasons = "waiting", ["No suite is approved yet."]
        elif state.interrupted:
            report.outcome, report.reasons = "interrupted", ["It resumes at the next start."]
            raise _StoppedError
        else:
            report.outcome, report.receipt = receipt.verdict, _signed(receipt)
            more = [
                receipt.stopped,
                *((headline(receipt), saving(receipt)) if receipt.plan else ()),
            ]
            report.reasons = [*receipt.reasons, *filter(None, more)]
            self._write_reports(receipt)
        state.answers_since = None

    async def _conclude(self, state: State | None) -> None:
        # A kill between the two repeats a message; the other order would lose one.
        await self._notify()
        if state:
            with self._noting("Saving the job's state"):
                state.report = self._report
                save(self._config.data, self._job, state)
                if self._report.receipt:
                    discard_answers(self._config)

    def _draft(self, state: State) -> None:
        def progress(step: str, done: int, total: int | None) -> None:
            if self._stop.is_set():
                raise _StoppedError
            self._progress(step, done, total)

        report = self._report
        if drafted := draft_if_needed(self._config, self._job, state.offered, progress):
            state.offered[drafted.path.name] = drafted.templates
            report.new_draft = True
            report.reasons.append(drafted.why)
        if pending := Series(self._job.suite).pending():
            report.draft = str(pending)
        elif report.outcome == "waiting":
            report.reasons.append("There is no recent traffic that a draft could replay.")

    def _remove_reports(self) -> None:
        """An older pass must not outlive a run that leaves no receipt."""
        for path in self._job.reports:
            with self._noting("Removing an old report"), contextlib.suppress(UsageError):
                check_report_paths([path])  # what cannot be a report is somebody's own file
                clear_outputs([path])

    def _write_reports(self, receipt: Receipt) -> None:
        for path in self._job.reports:
            with self._noting("Writing a report"):
                write_reports(self._config, receipt, [path])
        if self._job.routes and receipt.verdict == "pass":
            with self._noting("Writing the routes"):
                write_routes(self._config, receipt, self._job.routes)

    async def _notify(self) -> None:
        with self._noting("The webhook"):
            await webhook.notify(self._job, self._report, self._stop)

    @contextlib.contextmanager
    def _noting(self, step: str) -> Iterator[None]:
        try:
            yield
        except _StoppedError:
            raise
        except Exception as error:
            self._report.problems.append(f"{step} failed. {_describe(error)}")


def _settings(config: Config, job: JobConfig) -> Config:
    own = job.model_dump(include={"budget_usd", "gate", "judge", "draft"}, exclude_unset=True)
    return override(config, own | {"run_group": f"job-{job.name}"}, f"the job {job.name}")


def _signed(receipt: Receipt) -> Signed:
    return Signed(
        id=receipt.id,
        kind=receipt.kind,
        content_hash=receipt.content_hash,
        baseline=receipt.baseline.model if receipt.baseline else None,
        candidate=receipt.candidate.model,
        baseline_pass_rate=receipt.baseline.rate if receipt.baseline else None,
        candidate_pass_rate=receipt.candidate.rate,
        spend_usd=receipt.spend_usd,
        routes={route.template: route.model for route in receipt.routes},
    )


def _describe(error: Exception) -> str:
    if isinstance(error, SwapgateError | OSError):
        return str(error)
    # Its message could quote a model's answer, and a report leaves the machine.
    logging.getLogger(__name__).error("Unexpected %r", error)
    return f"Unexpected {type(error).__name__}. The scheduler's log has more."
