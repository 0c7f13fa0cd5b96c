"""Reading a catalog into a suite."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from swapgate_core.chat import tool_call
from swapgate_core.errors import SuiteError
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.case import Answer, Request, Suite, Template
from swapgate_evaluator.catalog.model import VERSION, CatalogFile, TaskEntry
from swapgate_evaluator.catalog.task import Keyword, Task
from swapgate_evaluator.checks.text import Length
from swapgate_evaluator.checks.tools import ToolCalls
from swapgate_evaluator.suite import Places, read_as

_HASHED_IF_SET = ("system", "messages", "tools", "params", "expected", "expected_calls")
"""So that a catalog which uses none of them has the hash that its older receipts name."""


def read_catalog(path: Path, content: dict[str, Any]) -> Suite:
    """`content` is what `read_yaml` gave for `path`."""
    catalog = read_as(CatalogFile, VERSION, path, content, "docs/eval.md lists the keys.")
    tasks = [_task(entry) for entry in catalog.tasks]
    _refuse_repeated_ids(path, catalog.tasks)
    _refuse_split_numbers(path, catalog.tasks)
    _refuse_idle_checks(path, tasks)
    try:
        digest = content_hash([_hashed(entry) for entry in catalog.tasks])
    except ValueError as error:
        raise SuiteError(f"{path} cannot be hashed, as {error}", "Simplify its checks.") from error
    layers = Counter(entry.layer for entry in catalog.tasks)
    return Suite(
        name=catalog.name or path.stem,
        hash=digest,
        origin="catalog",
        approved_by=None,
        coverage=None,
        templates={name: Template(name, n / len(catalog.tasks)) for name, n in layers.items()},
        cases=tasks,
    )


def _hashed(entry: TaskEntry) -> dict[str, Any]:
    unset = {name for name in _HASHED_IF_SET if not getattr(entry, name)}
    return entry.model_dump(mode="json", exclude=unset)


def _refuse_repeated_ids(path: Path, entries: list[TaskEntry]) -> None:
    places: dict[str, int] = {}
    for place, entry in enumerate(entries):
        if (first := places.setdefault(entry.id, place)) != place:
            here, there = (Places(path).line("tasks", at, "id") for at in (place, first))
            raise SuiteError(
                f"{path}, line {here}: the id {entry.id} is already used on line {there}",
                "Rename one.",
            )


def _refuse_split_numbers(path: Path, entries: list[TaskEntry]) -> None:
    """YAML reads `[$1,200]` as two keywords, each far easier to find than the one meant."""
    places = Places(path)
    for place, entry in enumerate(entries):
        if not any(_make_a_number(*pair) for pair in pairwise(entry.keywords)):
            continue
        line, listed = places.find("tasks", place, "keywords")
        for first, second in pairwise(listed.value if type(listed) is yaml.SequenceNode else ()):
            touching = first.end_mark.index + 1 == second.start_mark.index
            bare = not (first.style or second.style)
            if touching and bare and _make_a_number(first.value, second.value):
                raise SuiteError(
                    f"{path}, line {line}: keywords: {first.value},{second.value} reads as two "
                    "keywords",
                    "Put quotes around it, or a space after the comma.",
                )


def _make_a_number(first: str, second: str) -> bool:
    return first[-1].isdigit() and bool(re.match(r"\d{2,3}\b", second))


def _refuse_idle_checks(path: Path, tasks: list[Task]) -> None:
    for place, task in enumerate(tasks):
        for number, check in enumerate(task.checks):
            if not check.applies(task):
                line = Places(path).line("tasks", place, "checks", number)
                raise SuiteError(
                    f"{path}, line {line}: {check.check} has nothing to check against, since the "
                    "task has no recorded answer of that kind",
                    "Say what is expected, in the check or under `expected`, or use another.",
                )


def _task(entry: TaskEntry) -> Task:
    length = [Length(min=entry.min_output_length)] if entry.min_output_length else []
    system = [{"role": "system", "content": entry.system}] if entry.system else []
    asked = [{"role": "user", "content": entry.description}] if entry.description else []
    calls = [tool_call(None, call.name, call.arguments or {}) for call in entry.expected_calls]
    with_arguments = all(call.arguments is not None for call in entry.expected_calls)
    called = [ToolCalls(arguments=with_arguments)] if calls else []
    keywords = [Keyword(word=word) for word in entry.keywords]
    return Task(
        id=entry.id,
        template=entry.layer,
        cluster=entry.layer,
        request=Request([*system, *entry.messages, *asked], entry.tools, entry.params),
        recorded=Answer(entry.expected or "", calls) if entry.expected or calls else None,
        checks=[*entry.checks, *called, *length, *keywords],
        rubric=entry.rubric,
        mode=entry.mode,
        budget_usd=entry.budget_usd,
        timeout_s=entry.timeout_s,
    )
