"""Programs and queries that still parse, and do the wrong thing."""

from __future__ import annotations

import ast
import contextlib
import copy
import re
from collections.abc import Iterator

from swapgate_evaluator.checks.reading.code import code_in, parse_python, python_in, query_in
from swapgate_evaluator.checks.reading.sql import parse_sql

_OPPOSITES = {
    "==": "!=",
    "!=": "==",
    "=": "<>",
    "<>": "=",
    "<": ">=",
    ">=": "<",
    ">": "<=",
    "<=": ">",
}
_SQL_CONDITION = re.compile(r"(?is)\bwhere\b[^'<>=!]*(<>|<=|>=|[=<>])")
_CONDITION = re.compile(r"\b(?:if|while|return)\b.*? (==|!=|<=|>=|<|>) ")


def wrong_code(text: str) -> Iterator[tuple[str, str]]:
    """Each kind of fault, and the text with that fault in its code."""
    if code := query_in(text):
        faults = {
            "wrong_column": _wrong_column(code),
            "changed_operator": _flip(_SQL_CONDITION, code),
        }
    elif (code := python_in(text)) and (tree := parse_python(code)):
        faults = {}
        with contextlib.suppress(RecursionError, ValueError):  # too deep to copy or write out
            faults = {
                "changed_operator": _negated(copy.deepcopy(tree)),
                "missing_body": _emptied(copy.deepcopy(tree)),
            }
    else:
        code = code_in(text)
        faults = {"changed_operator": _flip(_CONDITION, code)}
    for kind, wrong in faults.items():
        if wrong:
            yield kind, text.replace(code.strip(), wrong.strip())


def _flip(condition: re.Pattern[str], code: str) -> str | None:
    if not (found := condition.search(code)):
        return None
    return code[: found.start(1)] + _OPPOSITES[found[1]] + code[found.end(1) :]


def _wrong_column(query: str) -> str | None:
    """The first selected column gives way to one that the query uses for something else."""
    from sqlglot import exp

    for statement in parse_sql(query):
        if not isinstance(statement, exp.Select):
            continue
        # COUNT gives the same for most columns.
        selected = [c for part in statement.selects for c in part.find_all(exp.Column)]
        target = next((c for c in selected if not c.find_ancestor(exp.Count)), None)
        names = {column.name.lower() for column in selected}
        for other in statement.find_all(exp.Column):
            if target and other.table == target.table and other.name.lower() not in names:
                old, new = (_span(column.this.meta) for column in (target, other))
                if old and new:
                    return query[: old.start] + query[new] + query[old.stop :]
    return None


def _span(meta: dict[str, int]) -> slice | None:
    return slice(meta["start"], meta["end"] + 1) if "start" in meta else None


def _functions(tree: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]


def _negated(tree: ast.Module) -> str | None:
    for node in (node for function in _functions(tree) for node in ast.walk(function)):
        if isinstance(node, ast.If | ast.IfExp):
            node.test = ast.UnaryOp(ast.Not(), node.test)
            return ast.unparse(tree)
    return None


def _emptied(tree: ast.Module) -> str | None:
    if not (functions := _functions(tree)):
        return None
    for function in functions:
        docstring = function.body[:1] if ast.get_docstring(function) else []
        function.body = [*docstring, ast.Return(ast.Constant(None))]
    return ast.unparse(tree)
