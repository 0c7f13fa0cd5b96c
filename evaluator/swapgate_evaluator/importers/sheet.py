"""A spreadsheet of tests as a catalog: a task for each row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import re2

from swapgate_core.errors import InputError
from swapgate_evaluator.importers.assertions import SAME_FACTS, Expectations
from swapgate_evaluator.importers.output import Imported, UnsupportedError
from swapgate_evaluator.importers.promptfoo_files import rows_of, test_of
from swapgate_evaluator.importers.templates import prompt_fields, variables_in

Match = Literal["auto", "equals", "contains", "judge"]

_NAMES = {
    "description": ("prompt", "input", "question", "query", "user", "message", "description"),
    "system": ("system", "system_prompt", "system_message", "instructions"),
    "expected": ("expected", "expected_output", "expected_answer", "reference", "ideal", "answer"),
    "id": ("id", "test_id", "name"),
    "layer": ("layer", "category"),
    "keywords": ("keywords",),
    "rubric": ("rubric", "criteria"),
}
"""The headers that mean each key of a task. Where a sheet has several, the first wins."""

_SHORT_WORDS = 4


def import_sheet(path: Path, prompt: str | None = None, match: Match = "auto") -> Imported:
    """`prompt` has a `{{ column }}` for each column that goes into it."""
    try:
        slots = {_plain(name): name for name in variables_in(prompt)} if prompt else {}
    except UnsupportedError as error:
        raise InputError(f"--prompt is {error}") from error
    if prompt and not slots:
        raise InputError("--prompt names no column", "Write a column as {{ name }} in it.")

    def is_header(cells: Sequence[str]) -> bool:
        names = set(map(_plain, cells))
        return names >= slots.keys() if prompt else not names.isdisjoint(_NAMES["description"])

    needs = f"the columns {', '.join(sorted(slots.values()))}"
    if not prompt:
        needs = "a column named prompt, input or question, or a --prompt that names its columns"
    rows = list(rows_of(path, is_header, needs))
    headers = {name: _plain(name) for row in rows for name in row.cells}
    columns = _columns(set(headers.values()), skip="description" if prompt else None)
    result = Imported()
    for name, plain in headers.items():
        if plain not in (*columns.values(), *slots) and not plain.startswith("__expected"):
            result.leave_out(f"the column {name or 'with no name'}", path.name)
    for number, row in enumerate(rows, 1):
        cells = {headers[name]: cell.strip() for name, cell in row.cells.items()}
        task = {key: cells[column] for key, column in columns.items() if column in cells}
        try:
            if prompt:
                task |= prompt_fields(prompt, {name: cells.get(key) for key, name in slots.items()})
            _add(result, task.pop("id", f"row-{number}"), task, cells, match)
        except UnsupportedError as error:
            result.leave_out(f"the whole row: it has {error}", f"line {row.line}")
    return result


def _plain(header: str) -> str:
    return (
        re.sub(r"[\W_]+", "_", header.lower()).strip("_") if header[:2] != "__" else header.lower()
    )


def _columns(headers: set[str], skip: str | None) -> dict[str, str]:
    found = {key: [name for name in names if name in headers] for key, names in _NAMES.items()}
    return {key: names[0] for key, names in found.items() if names and key != skip}


def _add(
    result: Imported, name: str, task: dict[str, str], row: dict[str, str], match: Match
) -> None:
    expectations, lost = Expectations(rubrics=[task["rubric"]] if task.get("rubric") else []), []
    if expected := task.get("expected"):
        expectations.expected = expected
        _expect(expectations, expected, match)
    for assertion in test_of(row)["assert"]:
        try:
            expectations.add(assertion["type"], assertion["value"])
        except UnsupportedError as error:
            lost.append(f"the assertion {error}")
    # A comma between digits is part of a number.
    words = re.split(r"[;|\n]|,(?!\d{3}\b)|(?<!\d),", task.get("keywords", ""))
    keywords = [word.strip() for word in words if word.strip()]
    result.add(name, task | {"keywords": keywords} | expectations.fields(), lost)


def _expect(expectations: Expectations, expected: str, match: Match) -> None:
    if match == "auto":
        match = "equals" if len(expected.split()) <= _SHORT_WORDS else "judge"
    if match == "equals":
        expectations.checks.append({"check": "equals", "text": expected})
    elif match == "contains":  # as whole words, or "no" would be found in "know"
        pattern = rf"(?i)(^|[^\pL\pN]){re2.escape(expected)}($|[^\pL\pN])"
        expectations.checks.append({"check": "regex", "pattern": pattern})
    else:
        expectations.rubrics.append(SAME_FACTS)
