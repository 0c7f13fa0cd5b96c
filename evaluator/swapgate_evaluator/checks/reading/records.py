"""Reading text that has named parts as if it were JSON."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from swapgate_evaluator.checks.reading.values import number_in
from swapgate_evaluator.checks.reading.words import fold

Form = Literal["tags", "table", "csv", "lines"]
Record = dict[str, str | float | list[str]]

_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?: [^<>]{0,200})?>")
_LINE = re.compile(r"^[ \t#*-]{0,8}(\w[\w /-]{0,40})\**[:：]\**(.*)", re.MULTILINE)
_DECORATION = " \t\r\n*`"
_LONGEST_ROW = 100_000  # characters; the csv module refuses longer cells


def read_records(text: str, form: Form) -> list[Record]:
    """A record for each row of a table, else a single one. None if the text has no such form."""
    if form in ("table", "csv"):
        header, *rows = (_table(text) if form == "table" else _csv(text)) or [[]]
        return [_record(zip(header, row, strict=False)) for row in rows]
    record = _tags(text) if form == "tags" else _record(_LINE.findall(text))
    return [record] if record else []


def _record(pairs: Iterable[tuple[str, str]]) -> Record:
    return {fold(name.strip(_DECORATION)): _value(text) for name, text in pairs}


def _value(text: str) -> str | float:
    text = text.strip(_DECORATION)
    number = number_in(text) if len(text) < 15 and text.replace(".", "").isdigit() else None
    return text if number is None else number


def _tags(text: str) -> Record:
    """The innermost elements. One that recurs gives a list."""
    found: dict[str, list[str]] = {}
    for opening, closing in pairwise(_TAG.finditer(text)):
        if (opening[1], closing[1], opening[2]) == ("", "/", closing[2]):
            found.setdefault(fold(opening[2]), []).append(text[opening.end() : closing.start()])
    return {name: texts if texts[1:] else _value(texts[0]) for name, texts in found.items()}


def _table(text: str) -> list[list[str]]:
    lines = [line.strip() for line in text.splitlines() if "|" in line]
    if len(lines) < 3 or not (set(lines[1]) <= set(" |:-")):
        return []
    return [line.removeprefix("|").removesuffix("|").split("|") for line in lines[:1] + lines[2:]]


def _csv(text: str) -> list[list[str]]:
    lines = [line for line in text.splitlines() if "," in line and len(line) < _LONGEST_ROW]
    rows = [next(csv.reader([line.replace("\0", "")], skipinitialspace=True)) for line in lines]
    return rows if len(set(map(len, rows))) == 1 else []
