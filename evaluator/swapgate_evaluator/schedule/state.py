"""What is remembered of a job between runs, in `schedule/NAME.json` in the data folder."""

from __future__ import annotations

import contextlib
from datetime import datetime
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
    started_at: Moment | None = None
    run_id: str | None = None
    report: Report | None = None  # None from a run's start until it has ended in good order
    answers_since: Moment | None = None  # set while the job's checkpoint is of an unfinished run
    offered: dict[str, list[str]] = {}  # the ids of the templates seen, by each draft's file name


def locked(data: DataDir, job: JobConfig) -> contextlib.AbstractContextManager[None]:
    """Only the holder reads or writes the job's state. Raises BlockingIOError if it is held."""
    return exclusive(_path(data.create(), job, ".lock"))


def load(data: DataDir, job: JobConfig) -> State:
    remedy = "Delete it, and the job runs afresh."
    return read_versioned(_path(data, job, ".json"), State, VERSION, remedy) or State(VERSION)


def save(data: DataDir, job: JobConfig, state: State) -> None:
    write_versioned(_path(data, job, ".json"), state)


def _path(data: DataDir, job: JobConfig, suffix: str) -> Path:
    return data.root / "schedule" / f"{job.name}{suffix}"
