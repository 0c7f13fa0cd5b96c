"""What is remembered of a job between runs, in `schedule/NAME.json` in the data folder."""

from __future__ import annotations

import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec

from swapgate_core.config.jobs import JobConfig
from swapgate_core.datadir import DataDir
from swapgate_core.files import exclusive
from swapgate_core.versioned import Versioned, read_versioned, write_versioned
from swapgate_evaluator.schedule.outcome import Report

VERSION = 1

Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class State(Versioned, kw_only=True):
    started_at: Moment
    run_id: str | None = None
    report: Report | None = None  # None from a run's start until it has ended in good order
    interrupted: bool = False  # its receipt is of the part that it got through
    answers_since: Moment | None = None  # set while the job's checkpoint is of an unfinished run
    # The ids of the templates that each draft saw, by its file's name.
    offered: dict[str, list[str]] = msgspec.field(default_factory=dict)


def locked(data: DataDir, job: JobConfig) -> contextlib.AbstractContextManager[None]:
    """Only the holder reads or writes the job's state. Raises BlockingIOError if it is held."""
    return exclusive(_path(data.create(), job, ".lock"))


def load(data: DataDir, job: JobConfig) -> State:
    remedy = "Delete it, and the job runs afresh."
    kept = read_versioned(_path(data, job, ".json"), State, VERSION, remedy)
    return kept or State(VERSION, started_at=datetime.now(UTC))


def save(data: DataDir, job: JobConfig, state: State) -> None:
    write_versioned(_path(data, job, ".json"), state)


def _path(data: DataDir, job: JobConfig, suffix: str) -> Path:
    return data.root / "schedule" / f"{job.name}{suffix}"
