"""A fixture database as an oracle: a query is right if it gives the recorded query's rows."""

from __future__ import annotations

import asyncio
import functools
import math
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from swapgate_core.errors import UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.reading.code import likely_query, query_in
from swapgate_evaluator.checks.reading.sql import sort_directions
from swapgate_evaluator.oracles.base import Outcome
from swapgate_evaluator.oracles.engines import LimitError, QueryError, run_query

Table = list[tuple[str, ...]]

_DIGITS = 9  # sums of floats differ beyond this with the order of their terms


class SqlOracle:
    def __init__(self, name: str, database: Path, time_limit: timedelta) -> None:
        self.name, self._database, self._seconds = name, database, time_limit.total_seconds()
        # One query at a time, so that none spends its time limit waiting for another.
        self._lock = asyncio.Lock()
        self._rows = functools.lru_cache(maxsize=32)(self._run)
        try:
            self._run("SELECT 1")
        except (OSError, QueryError) as error:
            raise UsageError(
                f"The oracle {name} cannot open {database}: {one_line(str(error), 200)}",
                "Give a DuckDB or SQLite file that no other program is writing to.",
            ) from error

    async def decide(self, case: Case, answer: Answer) -> Outcome:
        async with self._lock:
            passed, reason = await asyncio.to_thread(
                self._compare, query_in(recorded_text(case)), likely_query(answer.output)
            )
        return Outcome(passed, f"{self.name}: {one_line(reason, 200)}")

    def _compare(self, recorded: str, given: str) -> Outcome:
        if not recorded:
            return Outcome(None, "the recorded answer has no query")
        try:
            expected = self._rows(recorded)
        except (OSError, QueryError) as error:
            return Outcome(None, f"the recorded query does not run: {error}")
        try:
            rows = self._rows(given)
        except (OSError, LimitError) as error:
            return Outcome(None, f"the query was stopped: {error}")
        except QueryError as error:
            return Outcome(False, f"the query does not run: {error}")
        if _is_blank(expected) and _is_blank(rows):
            return Outcome(None, "neither query finds anything in the fixture")
        return _compare_rows(expected, rows, recorded, given)

    def _run(self, query: str) -> Table:
        return [tuple(map(_cell, row)) for row in run_query(self._database, query, self._seconds)]


def _compare_rows(expected: Table, rows: Table, recorded: str, given: str) -> Outcome:
    if len(rows) != len(expected):
        return Outcome(False, f"gives {len(rows):,} rows, not {len(expected):,}")
    if Counter(rows) != Counter(expected):
        expected, rows = _by_column_content(expected), _by_column_content(rows)
    if Counter(rows) != Counter(expected):
        return Outcome(False, "gives other rows than the recorded query")
    if rows == expected or not (order := sort_directions(recorded)):
        return Outcome(True, "gives the recorded query's rows")
    if sort_directions(given)[:1] != order[:1]:
        return Outcome(False, "gives the rows in another order")
    return Outcome(None, "gives the rows in another order, which ties may explain")


def _cell(value: object) -> str:
    """As text, so that lists can be counted and 1, 1.0 and 1.00 are equal."""
    if isinstance(value, int | float | Decimal) and math.isfinite(value):
        return str(int(value)) if value == int(value) else f"{float(value):.{_DIGITS}g}"
    return repr(value)


def _is_blank(rows: Table) -> bool:
    """No rows, or the single row that an aggregate gives over none."""
    return len(rows) <= 1 and all(cell in ("None", "0") for row in rows for cell in row)


def _by_column_content(rows: Table) -> Table:
    """The same table whatever order its columns were selected in."""
    return list(zip(*sorted(zip(*rows, strict=True), key=sorted), strict=True))
