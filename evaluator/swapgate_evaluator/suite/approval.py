"""Binding an approver to a suite's hash, and refusing to run a suite without that bond."""

from __future__ import annotations

import hashlib
import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from swapgate_core.errors import SuiteError, UsageError
from swapgate_evaluator.case import Case, Suite, Template
from swapgate_evaluator.suite.files import read_suite, replace_text
from swapgate_evaluator.suite.model import Approval, SuiteFile
from swapgate_evaluator.suite.notes import find_notes
from swapgate_evaluator.suite.yaml_reader import parse_yaml, read_suite_text, read_yaml
from swapgate_evaluator.suite.yaml_writer import to_yaml

_APPROVAL = re.compile(r"^approval:.*\n?(?:(?:[ \t]*(?:#.*)?\n)*[ \t]+[^#\s].*\n?)*", re.MULTILINE)
_CLUSTERS = re.compile(r"^(?:#.*\n)*(?:traffic|clusters):", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|[ \t])(#[^\"\n]*)$", re.MULTILINE)


def suite_hash(content: dict[str, Any]) -> str:
    """Covers what the file says, not its comments, layout or approval.

    It is taken from the parsed file and not from the model, so a field that a later version adds
    cannot change it. RFC 8785 would refuse the large integers that a request may hold.
    """
    said = {key: value for key, value in content.items() if key != "approval"}
    text = json.dumps(said, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def approve(path: Path, by: str, seen: str | None = None) -> Approval:
    """Approve the suite as it stands, changing nothing in the file but its approval.

    `seen` is the text that the approver was shown, which the file must still hold.
    """
    if not (by := " ".join(by.split())):
        raise UsageError("An approval needs the approver's name", "Give one with --by.")
    text = read_suite_text(path) if seen is None else seen
    content = parse_yaml(text, path)
    _runnable_cases(path, read_suite(path, content))
    now = datetime.now(UTC).isoformat(timespec="seconds")
    approval = Approval(by=by, at=now, hash=suite_hash(content))
    entry = {"approval": approval.model_dump()}
    edited = _with_approval(text, to_yaml(entry))
    if not _says(edited, path, content | entry):  # laid out by another tool, such as on one line
        notes = (f"{line}\n" for lines in find_notes(text).values() for line in lines)
        edited = "".join(notes) + to_yaml(content | entry)
    replace_text(path, edited, over=text)
    return approval


def _says(text: str, path: Path, content: dict[str, Any]) -> bool:
    try:
        return bool(parse_yaml(text, path) == content)
    except SuiteError:
        return False


def _with_approval(text: str, block: str) -> str:
    if old := _APPROVAL.search(text):
        comments = "".join(f"{comment}\n" for comment in _COMMENT.findall(old[0]))
        return text[: old.start()] + comments + block + text[old.end() :]
    start = found.start() if (found := _CLUSTERS.search(text)) else 0
    return text[:start] + block + text[start:]


def open_suite(path: Path, content: Any = None) -> Suite:
    """Read a suite in order to run it. `content` is what `read_yaml` gave, if it was called."""
    content = read_yaml(path) if content is None else content
    suite = read_suite(path, content)
    remedy = f"Review it, then run `swapgate approve {path} --by NAME`."
    if suite.approval is None:
        raise SuiteError(f"{path} is pending approval", remedy)
    if suite.approval.hash != suite_hash(content):
        raise SuiteError(f"{path} has been edited since it was approved", remedy)
    templates: dict[str, Template] = {}
    for cluster in suite.clusters:
        if cluster.cases:
            name = cluster.template_name or cluster.name
            known = templates.get(cluster.template, Template(name, 0))
            templates[cluster.template] = Template(known.name, min(known.share + cluster.share, 1))
    return Suite(
        name=suite.name,
        hash=suite.approval.hash,
        origin="drafted",
        approved_by=suite.approval.by,
        coverage=suite.coverage,
        templates=templates,
        cases=_runnable_cases(path, suite),
    )


def _runnable_cases(path: Path, suite: SuiteFile) -> list[Case]:
    """An empty suite or rubric would pass any model, so neither is let through."""
    cases: dict[str, Case] = {}
    for cluster in suite.clusters:
        for case in map(cluster.case, cluster.cases):
            if case.id in cases:
                raise SuiteError(f"{path} has two cases with the id {case.id}", "Rename one.")
            if not case.checks:
                raise SuiteError(
                    f"{path} has no checks for case {case.id} in cluster {cluster.id}",
                    "Add one that applies to it, or drop the case or the cluster.",
                )
            cases[case.id] = case
    if not cases:
        raise SuiteError(f"{path} has no cases", "Draft it again from more traffic.")
    return list(cases.values())
