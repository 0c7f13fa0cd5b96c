"""Deciding which jobs are due, and running them one after another."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta

from swapgate_core.config import Config
from swapgate_core.config.jobs import JobConfig
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.erasure.expiry import apply_retention
from swapgate_evaluator.schedule.job import JobRun
from swapgate_evaluator.schedule.outcome import Report
from swapgate_evaluator.schedule.series import Series
from swapgate_evaluator.schedule.state import State, load, locked, settings_digest

_LONGEST_SLEEP_S = 60
"""A sleep does not count the time that a machine is suspended, nor notice an approval."""


def select_jobs(config: Config, names: Collection[str] = ()) -> list[JobConfig]:
    """The jobs of these names, or all of them."""
    known = [job.name for job in config.jobs]
    if not known:
        raise UsageError("The config has no [[jobs]]", "docs/schedule.md shows how to add one.")
    for name in names:
        if name not in known:
            raise UsageError(f"There is no job {name!r}", f"Name one of {', '.join(known)}.")
    return [job for job in config.jobs if job.name in names or not names]


async def run_once(
    config: Config,
    jobs: Sequence[JobConfig],
    stop: asyncio.Event,
    *,
    force: bool = False,
    progress: Progress = silent,
) -> list[Report]:
    """Run the jobs that are due. There is a report for every job, due or not."""
    await asyncio.to_thread(apply_retention, config)
    return [await _visit(config, job, stop, progress, force=force) for job in jobs]


async def serve(
    config: Config, jobs: Sequence[JobConfig], stop: asyncio.Event, tell: Callable[[Report], None]
) -> None:
    """Run jobs as they fall due, until `stop` is set."""
    last: dict[str, Report] = {}
    while True:
        await asyncio.to_thread(apply_retention, config)  # even while no job is due
        for job in jobs:
            if stop.is_set():
                return
            before = last.get(job.name)
            # An error that could not be saved would otherwise be met again at every waking.
            if before and before.outcome == "error" and datetime.now(UTC) < before.next_run:
                continue
            report = last[job.name] = await _visit(config, job, stop, silent)
            if before is None or (report.ran and report.outcome != "busy"):
                tell(report)
        soonest = min(report.next_run for report in last.values())
        seconds = min((soonest - datetime.now(UTC)).total_seconds(), _LONGEST_SLEEP_S)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), max(seconds, 0))


async def _visit(
    config: Config, job: JobConfig, stop: asyncio.Event, progress: Progress, *, force: bool = False
) -> Report:
    run = JobRun(config, job, stop, progress)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(config.data, job))
            state = load(config.data, job)
        except BlockingIOError:
            return Report.begin(job, "busy", "Another process is running it.")
        except (SwapgateError, OSError) as error:
            return await run.fail(error)
        if (digest := settings_digest(config, job)) != state.settings:
            state.settings, state.report, state.run_id = digest, None, None
        if not force and (standing := _unless_due(job, state)):
            return standing
        if stop.is_set():
            return Report.begin(job, "interrupted", "The scheduler stopped before its turn.")
        return await run.run(state)


def _unless_due(job: JobConfig, state: State) -> Report | None:
    """The last run's report, while it still stands."""
    if state.report is None:
        return None
    report, now = state.report, datetime.now(UTC)
    report.ran, report.next_run = False, job.next_after(state.started_at)
    # A start in the future was read off a wrong clock, and would hold the job back until then.
    if not state.started_at - timedelta(hours=1) <= now < report.next_run:
        return None
    with contextlib.suppress(SwapgateError, OSError):  # a draft may be half edited
        if report.outcome == "waiting" and Series(job.suite).approved():
            return None
    return report
