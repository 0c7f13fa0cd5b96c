"""A query's result as a table, CSV or JSON."""

from __future__ import annotations

import csv
import sys
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection as Result

from swapgate.cli.output import say, say_table
from swapgate_core.errors import UsageError
from swapgate_core.escape import csv_cell, one_line, printable

_TABLE_ROWS = 200


def _names(result: Result) -> list[str]:
    return [column[0] for column in result.description]


def _rows(result: Result) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(2048):
        yield from rows


def _table(result: Result) -> None:
    rows = result.fetchmany(_TABLE_ROWS)
    cells = (["NULL" if v is None else one_line(str(v), 120) for v in row] for row in rows)
    say_table(_names(result), cells)
    if result.fetchone():
        say(f"These are the first {_TABLE_ROWS} rows. --format csv or json gives all.", err=True)


def _csv(result: Result) -> None:
    writer, terminal = csv.writer(sys.stdout, lineterminator="\n"), sys.stdout.isatty()
    writer.writerow(map(csv_cell, _names(result)))
    for row in _rows(result):
        cells = (printable(v) if terminal and isinstance(v, str) else v for v in row)
        writer.writerow(map(csv_cell, cells))


def _json(result: Result) -> None:
    names, encode = _names(result), msgspec.json.Encoder(decimal_format="number").encode
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"Two columns are named {repeated[0]}", "Rename one with `as`.")
    nested = {column[0] for column in result.description if str(column[1]) == "JSON"}
    write = sys.stdout.buffer.write
    write(b"[")
    for number, row in enumerate(_rows(result)):
        record = dict(zip(names, row, strict=True))
        record.update((name, msgspec.Raw(record[name])) for name in nested if record[name])
        write((b",\n" if number else b"") + encode(record))
    write(b"]\n")


PRINTERS: dict[str, Callable[[Result], None]] = {"table": _table, "csv": _csv, "json": _json}
