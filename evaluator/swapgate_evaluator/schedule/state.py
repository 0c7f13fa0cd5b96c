"""What is remembered of a job between runs, in `schedule/NAME.json` in the data folder."""

from __future__ import annotations

import contextlib
import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec

from swapgate_core.config import Config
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
    settings: str = ""  # a digest of what the run's verdict depended on
    report: Report | None = None  # None from a run's start until it has ended in good order
    interrupted: bool = False  # its receipt is of the part that it got through
    answers_since: Moment | None = None  # set while the job's checkpoint is of an unfinished run
    # The ids of the templates that each draft saw, by its file's name.
    offered: dict[str, list[str]] = msgspec.field(default_factory=dict)


def settings_digest(config: Config, job: JobConfig) -> str:
    """Changes with whatever would make the last verdict say nothing about the job as it stands."""
    own = {"suite", "baseline", "candidate", "candidates", "watch", "where", "gate", "judge"}
    shared = {"gate", "judge", "oracles", "plan", "watch"}
    names = [job.baseline, *job.models, job.judge.model, config.judge.model]
    variants = [config.variants[name] for name in names if name in config.variants]
    models = [config.models.get(name or "") for name in (*names, *(v.model for v in variants))]
    digest = hashlib.sha256(job.model_dump_json(include=own).encode())
    digest.update(config.model_dump_json(include=shared).encode())
    for section in filter(None, [*variants, *models]):
        digest.update(section.model_dump_json().encode())
    for path in (path for v in variants for pair in v.prompts for path in (pair.old, pair.new)):
        with contextlib.suppress(OSError):  # which the run reports
            digest.update(path.read_bytes())
    return digest.hexdigest()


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
