"""Recording who approved a suite's hash, and refusing to run a suite that has no approval."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from swapgate_core.errors import SuiteError, UsageError
from swapgate_evaluator.case import Case, Suite, Template
from swapgate_evaluator.suite.files import ChangedError, read_suite, replace_text
from swapgate_evaluator.suite.hashing import suite_hash
from swapgate_evaluator.suite.model import Approval, SuiteFile
from swapgate_evaluator.suite.notes import find_notes
from swapgate_evaluator.suite.yaml_reader import parse_yaml, read_suite_bytes, read_yaml
from swapgate_evaluator.suite.yaml_writer import to_yaml

_APPROVAL = re.compile(rb"^approval:.*\n?(?:(?:[ \t]*(?:#.*)?\n)*[ \t]+[^#\s].*\n?)*", re.MULTILINE)
_CLUSTERS = re.compile(rb"^(?:#.*\n)*(?:traffic|clusters):", re.MULTILINE)
_COMMENT = re.compile(rb"(?:^|[ \t])(#[^\"\n]*)$", re.MULTILINE)
_DAYS_A_MONTH = 30


def approve(path: Path, by: str, seen: str | None = None) -> Approval:
    """Approve the suite as it stands, changing nothing in the file but its approval.

    `seen` is the text that the approver was shown, which the file must still hold. A suite with
    images is large, so it is kept as bytes, and parsed content is dropped after each use.
    """
    if not (by := " ".join(by.split())):
        raise UsageError("An approval needs the approver's name", "Give one with --by.")
    data = read_suite_bytes(path) if seen is None else seen.encode()
    before = hashlib.sha256(data).digest()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    approval = Approval(by=by, at=now, hash=_hash_if_runnable(path, parse_yaml(data, path)))
    entry = {"approval": approval.model_dump()}
    data = _with_approval(data, to_yaml(entry).encode())
    if not _holds(data, path, approval):  # laid out by another tool, such as on one line
        text = read_suite_bytes(path).decode() if seen is None else seen
        notes = (f"{line}\n" for lines in find_notes(text).values() for line in lines)
        data = ("".join(notes) + to_yaml(parse_yaml(text, path) | entry)).encode()
    if not path.exists() or hashlib.sha256(read_suite_bytes(path)).digest() != before:
        raise ChangedError(path)
    replace_text(path, data)
    return approval


def _hash_if_runnable(path: Path, content: Any) -> str:
    _runnable_cases(path, read_suite(path, content))
    return suite_hash(content)


def _holds(data: bytes, path: Path, approval: Approval) -> bool:
    """Whether `data` has this approval, and still says what was approved."""
    try:
        content = parse_yaml(data, path)
        return (
            read_suite(path, content).approval == approval and suite_hash(content) == approval.hash
        )
    except SuiteError:
        return False


def _with_approval(data: bytes, block: bytes) -> bytes:
    if old := _APPROVAL.search(data):
        start, end = old.span()
        block = b"".join(comment + b"\n" for comment in _COMMENT.findall(old[0])) + block
    else:
        start = end = found.start() if (found := _CLUSTERS.search(data)) else 0
    view = memoryview(data)
    return b"".join((view[:start], block, view[end:]))


def open_suite(
    path: Path, content: Any = None, gone: Callable[[set[str]], set[str]] | None = None
) -> Suite:
    """An approved suite as its file has it. To run one, use `load_suite`, which asks the store.

    `content` is what `read_yaml` gave, if it was called. `gone` picks the erased ones from event
    ids, whose cases are left out.
    """
    content = read_yaml(path) if content is None else content
    suite = read_suite(path, content)
    remedy = f"Review it, then run `swapgate approve {path} --by NAME`."
    if suite.approval is None:
        raise SuiteError(f"{path} is pending approval", remedy)
    if suite.approval.hash != suite_hash(content):
        raise SuiteError(f"{path} has been edited since it was approved", remedy)
    if gone:
        _drop_cases(suite, gone)
    return Suite(
        name=suite.name,
        hash=suite.approval.hash,
        origin="drafted",
        approved_by=suite.approval.by,
        coverage=suite.coverage,
        templates=_templates(suite),
        cases=_runnable_cases(path, suite),
        left_out=suite.traffic.left_out if suite.traffic else {},
        erased=len(suite.erased),
    )


def _drop_cases(suite: SuiteFile, gone: Callable[[set[str]], set[str]]) -> None:
    cases = (case for cluster in suite.clusters for case in cluster.cases)
    if events := gone({event for case in cases for event in case.sources}):
        for cluster in suite.clusters:
            suite.erased |= {c.id: "" for c in cluster.cases if events.intersection(c.sources)}
            cluster.cases = [case for case in cluster.cases if events.isdisjoint(case.sources)]


def _templates(suite: SuiteFile) -> dict[str, Template]:
    traffic = suite.traffic
    monthly = traffic.calls / traffic.days * _DAYS_A_MONTH if traffic and traffic.days else None
    templates: dict[str, Template] = {}
    for cluster in suite.clusters:
        if cluster.cases:
            name = cluster.template_name or cluster.name
            known = templates.get(cluster.template, Template(name, 0))
            share = min(known.share + cluster.share, 1)
            templates[cluster.template] = Template(known.name, share, monthly and monthly * share)
    return templates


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
        state = "left, as all were erased" if suite.erased else ""
        raise SuiteError(
            f"{path} has no cases {state}".strip(), "Draft it again from more traffic."
        )
    return list(cases.values())
