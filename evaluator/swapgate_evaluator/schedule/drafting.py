"""Drafting a job's next suite, when traffic has moved on from the approved one."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from swapgate_core.config import Config
from swapgate_core.config.jobs import JobConfig
from swapgate_core.errors import NotFoundError
from swapgate_core.files import fsync
from swapgate_core.progress import Progress
from swapgate_evaluator.case import Suite
from swapgate_evaluator.draft import Survey, build_suite, survey_traffic
from swapgate_evaluator.gate.words import counted, rate
from swapgate_evaluator.schedule.series import Series
from swapgate_evaluator.suite import open_suite


class Drafted(NamedTuple):
    path: Path
    why: str
    templates: list[str]  # the ids of all those in the traffic


def draft_if_needed(
    config: Config, job: JobConfig, offered: Mapping[str, Collection[str]], progress: Progress
) -> Drafted | None:
    series = Series(job.suite)
    if series.pending():
        return None
    try:
        survey = survey_traffic(config, since=job.since, where=job.where, progress=progress)
    except NotFoundError:  # nothing has been collected on this machine
        return None
    if not survey.templates:
        return None
    why: str | None = "This is the first draft."
    if approved := series.approved():
        why = _drift(job, survey, open_suite(approved), offered.get(approved.name, ()))
    if why is None:
        return None
    path = series.next_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        staged = Path(folder, job.suite.name)  # a suite takes the name of its file
        build_suite(config, staged, since=job.since, where=job.where, progress=progress)
        os.link(staged, path)  # which, unlike a rename, never replaces a file
    fsync(path.parent)
    return Drafted(path, why, list(survey.templates))


def _drift(job: JobConfig, survey: Survey, suite: Suite, offered: Collection[str]) -> str | None:
    """A template that the draft saw and the suite lacks was left out on purpose."""
    new = [
        template
        for key, template in survey.missing_from(suite).items()
        if key not in offered and template.share >= job.new_template_share
    ]
    if new:
        return f"Recent traffic has {counted(len(new), 'new template')}."
    before, now = suite.coverage or 0, survey.covered_by(suite)
    if round(before - now, 4) > job.coverage_drop:  # a suite's shares are rounded
        return f"The suite's coverage has fallen from {rate(before)} to {rate(now)}."
    return None
