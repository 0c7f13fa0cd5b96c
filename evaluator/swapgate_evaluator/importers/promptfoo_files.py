"""The files that a promptfoo configuration points to."""

from __future__ import annotations

import functools
import glob
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from swapgate_core.errors import InputError
from swapgate_core.files import read_text
from swapgate_core.sheets import Row, read_sheet
from swapgate_evaluator.importers.assertions import from_cell
from swapgate_evaluator.importers.output import UnsupportedError
from swapgate_evaluator.suite import read_yaml
from swapgate_evaluator.suite.yaml_reader import parse_yaml

SCHEME = "file://"
DATA = (".yaml", ".yml", ".json")

_NOT_TEXT = re.compile(
    r"\.([cm]?[jt]s|py|rb|go|sh|pdf|png|jpe?g|gif|webp|mp[34]|wav|xlsx?)(:\w+)?$"
)
_SEPARATOR = re.compile(r"^---\s*$", re.MULTILINE)


def is_link(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(SCHEME)


def files(link: str, folder: Path) -> list[Path]:
    """What a path or pattern names. Code is never run, and nothing is fetched."""
    name = link.removeprefix(SCHEME)
    if _NOT_TEXT.search(name.lower()) or "://" in name or name.startswith("exec:"):
        raise UnsupportedError(f"{link}, which is code, media or remote")
    if (folder / name).is_file():
        return [folder / name]
    pattern = str(Path(name, "*")) if (folder / name).is_dir() else name
    found = [folder / path for path in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
    if not (found := sorted(filter(Path.is_file, found))):
        raise InputError(f"{folder / name} does not exist", "Correct the path that names it.")
    return found


def loaded(value: Any, folder: Path) -> Any:
    """The content of the file that `value` links to, or else `value`."""
    if not is_link(value):
        return value
    contents = [_content(path) for path in files(value, folder)]
    return contents[0] if len(contents) == 1 else contents


def variable(value: Any, folder: Path) -> Any:
    """A linked file goes into the prompt as text, and no text keeps its last line end."""
    if is_link(value) and value.lower().endswith((".yaml", ".yml")):
        return json.dumps(loaded(value, folder), ensure_ascii=False, separators=(",", ":"))
    if is_link(value):
        return read_text(files(value, folder)[0]).strip()
    return value.removesuffix("\n") if isinstance(value, str) else value


def _content(path: Path) -> Any:
    return read_yaml(path) if path.suffix.lower() in DATA else read_text(path).strip()


def read_config(path: Path) -> Any:
    """With each `$ref` to another part of the file, such as an assertion template, filled in."""
    content = read_yaml(path)

    def resolved(value: Any) -> Any:
        match value:
            case {"$ref": str(pointer)} if pointer.startswith("#/"):
                try:
                    return functools.reduce(lambda v, key: v[key], pointer[2:].split("/"), content)
                except (LookupError, TypeError):
                    return value  # one inside a JSON Schema
            case dict():
                return {key: resolved(item) for key, item in value.items()}
        return [resolved(item) for item in value] if isinstance(value, list) else value

    return resolved(content)


def prompts_in(path: Path) -> list[str]:
    text = read_text(path)
    match path.suffix.lower():
        case ".txt":
            return [prompt.strip() for prompt in _SEPARATOR.split(text) if prompt.strip()]
        case ".jsonl":
            return [line for line in text.split("\n") if line.strip()]
        case ".csv":
            return [row.get("prompt") or next(iter(row.values())) for row in _rows(path)]
        case ".yaml" | ".yml" if "{%" not in text:
            return [json.dumps(read_yaml(path))]
    return [text.strip()]


def tests_in(path: Path) -> list[Any]:
    if path.suffix.lower() == ".csv":
        return [test_of(row) for row in _rows(path)]
    if path.suffix.lower() == ".jsonl":
        return [parse_yaml(line, path) for line in read_text(path).split("\n") if line.strip()]
    content = read_config(path)
    return content if isinstance(content, list) else [content]


def test_of(row: dict[str, str]) -> dict[str, Any]:
    """A row of a sheet. Columns that start with two underscores are promptfoo's own."""
    cells = (cell for name, cell in row.items() if name.lower().startswith("__expected"))
    return {
        "description": row.get("__description"),
        "vars": {name: cell for name, cell in row.items() if not name.startswith("__")},
        "assert": [from_cell(cell) for cell in cells if cell.strip()],
        "options": {"prefix": row.get("__prefix"), "suffix": row.get("__suffix")},
        "threshold": row.get("__threshold"),
    }


def _rows(path: Path) -> Iterator[dict[str, str]]:
    return (row.cells for row in rows_of(path, any, "a first row that names the variables"))


def rows_of(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> Iterator[Row]:
    with path.open("rb") as file:
        try:
            for row in read_sheet(file, is_header, needs):
                if row.surplus:
                    raise InputError(
                        f"Line {row.line} has more cells than the header",
                        "Put quotes around a cell that holds the separator.",
                    )
                yield row
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
