"""CSV as spreadsheets save it: any common separator, with title rows and empty ones."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from swapgate_core.errors import InputError

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20
_LONGEST_CELL = 64 * 2**20


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by header, without the empty ones
    surplus: list[str]  # cells under no header, as a separator in an unquoted value leaves


def read_sheet(
    file: IO[bytes], is_header: Callable[[list[str]], bool], needs: str
) -> Iterator[Row]:
    """The rows below the first line that `is_header` accepts. `needs` says what that must hold."""
    csv.field_size_limit(_LONGEST_CELL)
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        yield from _rows(text, is_header, needs)
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8", 'Save it as "CSV UTF-8".') from None
    except csv.Error as error:
        raise InputError(f"The file is not valid CSV: {error}") from None
    finally:
        text.detach()


def _rows(text: IO[str], is_header: Callable[[list[str]], bool], needs: str) -> Iterator[Row]:
    for start, line in enumerate(itertools.islice(text, _MOST_TITLE_LINES), 1):
        splits = ((mark, next(csv.reader([line], delimiter=mark))) for mark in _SEPARATORS)
        separator, cells = max(splits, key=lambda split: len(split[1]))
        if is_header(header := [cell.strip().strip('"') for cell in cells]):
            is_padded = any(cell.startswith(" ") for cell in cells)
            rows = csv.reader(text, delimiter=separator, skipinitialspace=is_padded)
            return _below(header, rows, start)
    raise InputError("The file has no header row that is known", f"It needs {needs}.")


def _below(header: list[str], rows: Iterator[list[str]], start: int) -> Iterator[Row]:
    line = start + 1
    for row in rows:
        values = [cell.strip() for cell in row]
        if any(values) and values != header:
            cells = {name: cell for name, cell in zip(header, row, strict=False) if cell.strip()}
            yield Row(line, cells, list(filter(None, values[len(header) :])))
        line += 1 + sum(cell.count("\n") for cell in row)
