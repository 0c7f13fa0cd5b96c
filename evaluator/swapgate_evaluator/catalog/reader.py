"""The format of a catalog, and reading one into a suite."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from swapgate_core.config.base import no_truth_as_number
from swapgate_core.errors import SuiteError
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.case import Request, Suite, Template
from swapgate_evaluator.catalog.task import Keyword, Task, fold
from swapgate_evaluator.checks import AnyCheck
from swapgate_evaluator.checks.text import Length
from swapgate_evaluator.suite import Places, read_as

VERSION = 1


def _as_written(given: Any) -> Any:
    if isinstance(given, bool | float):  # YAML has lost the spelling: 4.50 is now 4.5
        raise ValueError(f"put quotes around {str(given).lower()}, so that it stays text")
    return given


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_as_written)
]


class Entry(BaseModel):
    model_config = ConfigDict(
        extra="forbid", defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    _numbers = field_validator("*", mode="wrap")(no_truth_as_number)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"expected keys here: {', '.join(cls.model_fields)}")
        return {key: value for key, value in given.items() if value not in (None, "")}


class TaskEntry(Entry):
    id: Text = Field(max_length=200)
    description: Text = Field(description="The prompt.")
    layer: Text = "general"
    mode: Literal["single", "swarm"] = "single"
    keywords: list[Text] = []
    min_output_length: int = Field(0, ge=0, le=10**9)
    rubric: Text | None = Field(None, description="In words, for a judge model.")
    checks: list[AnyCheck] = Field([], description="Hard checks: one that fails vetoes a pass.")
    budget_usd: float | None = Field(None, ge=0)
    timeout_s: float | None = Field(None, gt=0)

    @field_validator("mode", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("keywords", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if not isinstance(given, list):
            raise ValueError("write them as a list, such as [refund, invoice]")
        return given

    @field_validator("keywords")
    @classmethod
    def _once_each(cls, words: list[str]) -> list[str]:
        return list({fold(word): word for word in words}.values())


class CatalogFile(Entry):
    version: Literal[1] = 1
    name: Text | None = Field(None, description="Names its baseline. By default, the file's name.")
    description: str | None = None
    tasks: list[TaskEntry] = Field(min_length=1)

    @field_validator("tasks")
    @classmethod
    def _one_spelling_a_layer(cls, tasks: list[TaskEntry]) -> list[TaskEntry]:
        spellings: dict[str, str] = {}
        for task in tasks:
            task.layer = spellings.setdefault(fold(task.layer), task.layer)
        return tasks


def read_catalog(path: Path, content: dict[str, Any]) -> Suite:
    """`content` is what `read_yaml` gave for `path`."""
    catalog = read_as(CatalogFile, VERSION, path, content, "docs/eval.md lists the keys.")
    tasks = [_task(entry) for entry in catalog.tasks]
    _refuse_repeated_ids(path, catalog.tasks)
    _refuse_split_numbers(path, catalog.tasks)
    _refuse_idle_checks(path, tasks)
    try:
        digest = content_hash([entry.model_dump(mode="json") for entry in catalog.tasks])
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
                    f"{path}, line {line}: {check.check} has nothing to check against, since a "
                    "task has no recorded answer",
                    "Say in the check what is expected, or use another.",
                )


def _task(entry: TaskEntry) -> Task:
    length = [Length(min=entry.min_output_length)] if entry.min_output_length else []
    return Task(
        id=entry.id,
        template=entry.layer,
        cluster=entry.layer,
        request=Request([{"role": "user", "content": entry.description}]),
        checks=[*entry.checks, *length, *(Keyword(word=word) for word in entry.keywords)],
        rubric=entry.rubric,
        mode=entry.mode,
        budget_usd=entry.budget_usd,
        timeout_s=entry.timeout_s,
    )
