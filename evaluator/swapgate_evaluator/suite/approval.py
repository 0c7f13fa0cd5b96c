"""Binding an approver to a suite's hash, and refusing to run a suite without that bond."""

from __future__ import annotations

import hashlib
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from swapgate_core.errors import SuiteError, UsageError
from swapgate_evaluator.case import Case, Request, Suite, Template
from swapgate_evaluator.suite.files import read_suite, write_suite
from swapgate_evaluator.suite.model import Approval, SuiteFile


def suite_hash(suite: SuiteFile) -> str:
    """Covers what the suite says, not its comments, layout or approval."""
    content = suite.model_dump(mode="json", exclude={"approval"})
    return "sha256:" + hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()


def approve(path: Path, by: str) -> Approval:
    if not by.strip():
        raise UsageError("An approval needs the approver's name", "Give one with --by.")
    suite = read_suite(path)
    _refuse_empty(path, suite)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    suite.approval = Approval(by=by.strip(), at=now, hash=suite_hash(suite))
    write_suite(path, suite)
    return suite.approval


def open_suite(path: Path, content: Any = None) -> Suite:
    """Read a suite in order to run it. `content` is what `read_yaml` gave, if it was called."""
    suite = read_suite(path, content)
    remedy = f"Review it, then run `swapgate approve {path} --by NAME`."
    if suite.approval is None:
        raise SuiteError(f"{path} is pending approval", remedy)
    if suite.approval.hash != suite_hash(suite):
        raise SuiteError(f"{path} has been edited since it was approved", remedy)
    _refuse_empty(path, suite)
    templates: dict[str, Template] = {}
    for cluster in suite.clusters:
        known = templates.get(cluster.template, Template(cluster.name, 0))
        templates[cluster.template] = Template(known.name, known.share + cluster.share)
    return Suite(
        name=suite.name,
        hash=suite.approval.hash,
        origin="drafted",
        approved_by=suite.approval.by,
        coverage=min(sum(template.share for template in templates.values()), 1),
        templates=templates,
        cases=[
            Case(
                id=case.id,
                template=cluster.template,
                cluster=cluster.id,
                request=Request(case.messages, case.tools, case.params),
                recorded=case.recorded,
                checks=cluster.checks,
            )
            for cluster in suite.clusters
            for case in cluster.cases
        ],
    )


def _refuse_empty(path: Path, suite: SuiteFile) -> None:
    ids = Counter(case.id for cluster in suite.clusters for case in cluster.cases)
    if not ids:
        raise SuiteError(f"{path} has no cases", "Draft it again from more traffic.")
    if twice := [case_id for case_id, count in ids.items() if count > 1]:
        raise SuiteError(f"{path} has two cases with the id {twice[0]}", "Rename one.")
    for cluster in suite.clusters:
        if not cluster.checks:
            raise SuiteError(f"Cluster {cluster.id} has no checks", "Add one, or drop the cluster.")
