"""What an importer found, and writing it as a catalog."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from swapgate_core.errors import InputError, UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.catalog.model import TaskEntry
from swapgate_evaluator.suite.yaml_writer import Commented, comment, to_yaml

_MOST_TASKS = 100_000


class UnsupportedError(Exception):
    """Something that a catalog cannot say. The message names it."""


@dataclass
class Imported:
    tasks: list[Commented] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)  # what, and where it stood
    _ids: Counter[str] = field(default_factory=Counter)

    def leave_out(self, what: str, where: str) -> None:
        self.left_out.setdefault(what, []).append(where)

    def add(self, name: str, task: dict[str, Any], lost: list[str]) -> None:
        """`lost` is what could not be carried over for it. A name that repeats gets a number."""
        if len(self._ids) == _MOST_TASKS:
            raise InputError(f"That would be more than {_MOST_TASKS:,} tasks", "Split the file.")
        name = task_id = " ".join(name.split())[:150]
        while self._ids[task_id]:
            self._ids[name] += 1
            task_id = f"{name}-{self._ids[name]}"
        self._ids[task_id] += 1
        task = {"id": task_id} | {key: value for key, value in task.items() if value}
        try:
            TaskEntry.model_validate(task)
        except ValidationError as error:
            self.leave_out(f"the whole test: {problem_of(error)}", task_id)
            return
        for what in lost:
            self.leave_out(what, task_id)
        self.tasks.append(Commented(task, [comment(f"Not carried over: {w}") for w in lost]))


def problem_of(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ")


def write_catalog(imported: Imported, source: Path, out: Path) -> None:
    if not imported.tasks:
        why = "".join(f"; {what} ({at[0]})" for what, at in list(imported.left_out.items())[:3])
        raise InputError(f"{source} has no test that can be imported{why}")
    if out.is_file() and out.stat().st_size:
        raise UsageError(f"{out} exists", "Choose another name with --out, or delete it first.")
    header = comment(f"A swapgate catalog, imported from {source.name}.")
    write_atomic(out, f"{header}\n{to_yaml({'tasks': imported.tasks})}")
