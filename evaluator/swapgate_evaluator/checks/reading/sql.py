"""Parsing SQL with sqlglot, which is imported only when a query is met."""

from __future__ import annotations

import functools
import logging
from typing import TYPE_CHECKING

from swapgate_evaluator.checks.reading.words import pseudonyms_as_names

if TYPE_CHECKING:
    from sqlglot import exp

_DIALECTS = ("", "sqlite", "postgres", "mysql", "tsql", "bigquery", "snowflake", "duckdb", "oracle")


@functools.lru_cache(maxsize=64)
def parse_sql(query: str) -> tuple[exp.Expr, ...]:
    """The statements, in the first dialect that reads them; none if no dialect does.

    Callers share the trees: copy one before changing it.
    """
    import sqlglot

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # its warnings quote the query
    for dialect in _DIALECTS:
        try:
            statements = sqlglot.parse(pseudonyms_as_names(query), dialect=dialect)
        except Exception:  # on malformed input it raises more than its own errors
            continue
        # It also reads a word or two of prose as an expression, which is no statement.
        others = sqlglot.exp.Semicolon, sqlglot.exp.Condition, sqlglot.exp.Alias
        return tuple(s for s in statements if s and not isinstance(s, others))
    return ()


def sort_directions(query: str) -> list[bool]:
    """Whether each key of the outermost ORDER BY is descending."""
    orders = (statement.args.get("order") for statement in parse_sql(query))
    return [bool(key.args.get("desc")) for order in orders if order for key in order.expressions]


def writes(statements: tuple[exp.Expr, ...]) -> list[str]:
    """The verbs, such as DELETE, with which the statements change data or tables."""
    from sqlglot import exp

    kinds = exp.DML, exp.Create, exp.Drop, exp.Alter, exp.TruncateTable
    return [node.key.upper() for statement in statements for node in statement.find_all(*kinds)]


def normal_sql(query: str) -> str:
    """The query without its layout, comments, and letter case outside quotes."""
    statements = parse_sql(query)
    return ";".join(s.sql(normalize=True, comments=False) for s in statements) or query
