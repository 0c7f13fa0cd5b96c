"""A job's gate: begun in the history first, and resumed only while it is unfinished."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.config.jobs import JobConfig
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress
from swapgate_evaluator.canonical import json_safe
from swapgate_evaluator.compare import compare
from swapgate_evaluator.plan import plan
from swapgate_evaluator.receipt.issue import Issued, recorded_name
from swapgate_evaluator.receipt.keys import trusted_keys
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.verify import verify
from swapgate_evaluator.replay import RunOptions, resolve_model
from swapgate_evaluator.results import PRODUCTION
from swapgate_evaluator.schedule.series import Series
from swapgate_evaluator.schedule.state import State, save


async def gate(
    config: Config, job: JobConfig, state: State, stop: asyncio.Event, progress: Progress
) -> Receipt | None:
    """None if no suite is approved. Any end but a receipt stays in the history as a crash."""
    if finished := _unreported(config, job, state):
        return finished
    with recorded(config, job) as run:
        now = state.started_at = datetime.now(UTC)
        state.run_id, state.report, state.interrupted = run.id, None, False
        since = state.answers_since if config.data.checkpoints.exists() else None
        if since is None or now - since > job.resume_within:
            discard_answers(config)  # before the state says that there is a run to resume
            state.answers_since = now
        save(config.data, job, state)
        if (suite := Series(job.suite).approved()) is None:
            return None
        issued = await _run(config, job, suite, RunOptions(resume=True, interrupt=stop), progress)
        state.interrupted = stop.is_set() and issued.receipt.stopped is not None
        if state.interrupted:
            save(config.data, job, state)
        return issued.receipt


async def _run(
    config: Config, job: JobConfig, suite: Path, options: RunOptions, progress: Progress
) -> Issued:
    given: dict[str, Any] = {"progress": progress, "options": options}
    if job.watch:
        from swapgate_evaluator.watch import watch  # which loads the store and clustering

        return await watch(config, suite, job.watch, where=job.where, **given)
    assert job.baseline
    if job.candidates:
        return await plan(config, suite, job.baseline, job.candidates, **given)
    return await compare(config, suite, job.baseline, job.candidate, **given)


def recorded(config: Config, job: JobConfig) -> contextlib.AbstractContextManager[history.Started]:
    label = ", ".join(dict.fromkeys(_label(config, model) for model in job.models)) or PRODUCTION
    name = recorded_name(config, job.suite.stem)
    return history.running(config.data, job.kind, name, json_safe(label), joinable=True)


def _label(config: Config, spec: str) -> str:
    try:
        return spec if spec in config.variants else resolve_model(spec, config).label
    except UsageError:  # which is raised again inside the run
        return spec.partition("@")[0].strip()  # a URL may hold credentials


def discard_answers(config: Config) -> None:
    assert config.run_group, "only a job's own checkpoints may go"
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(config.data.checkpoints)


def _unreported(config: Config, job: JobConfig, state: State) -> Receipt | None:
    """Mark a run that got to its end as finished. Return its receipt if it is still to be told.

    The history decides, since a kill can come between a receipt and the saving of the state.
    """
    chain = history.read_ledger(config.data).receipts
    link = next((link for link in chain if link.run_id == state.run_id), None)
    if link is None or state.interrupted:
        return None
    state.answers_since = None
    if state.report or datetime.now(UTC) >= job.next_after(state.started_at):
        return None
    return verify(history.read_receipt(config.data, link.id), trusted_keys(config.data))
