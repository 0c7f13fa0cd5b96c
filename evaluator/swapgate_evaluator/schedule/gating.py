"""A job's gate: begun in the history first, and resumed only while it is unfinished."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
from datetime import UTC, datetime

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.config.jobs import JobConfig
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress
from swapgate_evaluator.canonical import portable
from swapgate_evaluator.compare import compare
from swapgate_evaluator.receipt.issue import recorded_name
from swapgate_evaluator.receipt.keys import trusted_keys
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.verify import verify
from swapgate_evaluator.replay import RunOptions, resolve_model
from swapgate_evaluator.schedule.series import Series
from swapgate_evaluator.schedule.state import State, save


async def gate(
    config: Config, job: JobConfig, state: State, stop: asyncio.Event, progress: Progress
) -> Receipt | None:
    """None if no suite is approved. Any end but a receipt stays in the history as a crash."""
    now = datetime.now(UTC)
    if finished := _unreported(config, state):
        state.answers_since = None
        if state.started_at and now < job.next_after(state.started_at):
            return finished
    with recorded(config, job) as run:
        state.started_at, state.run_id, state.report = now, run.id, None
        if state.answers_since is None or now - state.answers_since > job.resume_within:
            discard_answers(config)  # before the state says that there is a run to resume
            state.answers_since = now
        save(config.data, job, state)
        if (suite := Series(job.suite).approved()) is None:
            return None
        options = RunOptions(resume=True, interrupt=stop)
        issued = await compare(
            config, suite, job.baseline, job.candidate, progress=progress, options=options
        )
        return issued.receipt


def recorded(config: Config, job: JobConfig) -> contextlib.AbstractContextManager[history.Started]:
    try:
        label = resolve_model(job.candidate, config).label
    except UsageError:  # which `compare` raises again, inside the run
        label = job.candidate.partition("@")[0].strip()  # a URL may hold credentials
    name = recorded_name(config, job.suite.stem)
    return history.running(config.data, "compare", name, portable(label), joinable=True)


def discard_answers(config: Config) -> None:
    assert config.run_group, "only a job's own checkpoints may go"
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(config.data.checkpoints)


def _unreported(config: Config, state: State) -> Receipt | None:
    """The receipt of a whole run whose process ended before it could report."""
    if state.report or not state.run_id:
        return None
    for link in reversed(history.read_ledger(config.data).receipts):
        if link.run_id == state.run_id:
            content = history.read_receipt(config.data, link.id)
            receipt = verify(content, trusted_keys(config.data))
            return None if receipt.stopped else receipt
    return None
