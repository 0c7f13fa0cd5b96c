"""Finding the program, query or command in an answer. It is parsed, never run."""

from __future__ import annotations

import ast
import contextlib
import functools
import re
import textwrap
import warnings

from swapgate_evaluator.checks.reading.sql import normal_sql
from swapgate_evaluator.checks.reading.words import pseudonyms_as_names

_BLOCK = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
_COMMENTS = r"(?:\s*(?:(?:--|#|//)[^\n]*\n|/\*[^*]*\*/)){0,20}\s*"
_SQL = re.compile(
    _COMMENTS + r"\(?(?:(?:SELECT|select)\s|(?i:with\s+(?:recursive\s+)?\w+(?:\s*\([\w\s,]*\))?"
    r"\s+as\s*\(|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s"
    r"|(?:create|drop|alter)\s+(?:table|view|index)\s))"
)
_PROGRAM = re.compile(
    _COMMENTS + r"(?:(?:export |async |pub |public )*(?:def|function|func|fn|class) \w+ ?[(:{<]"
    r"|import [\w{*]|from [\w.]+ import |(?:const|let|var) \w+ ?[=:]|package \w|#include|#!/)"
)
_COMMAND = re.compile(r"[a-z][\w.-]*(?: [^\s,]+){0,3} (?:--?[a-zA-Z]|\| )[^\n]*")
_PYTHON = re.compile(r"^[ \t]*(?:async )?(?:def \w+\(|class \w+[(:])", re.MULTILINE)
_COMMENT = re.compile(r"#.*")


def is_bare_code(text: str) -> bool:
    """Whether the whole text is code, with no fence."""
    opens_as_code = _SQL.match(text) or _PROGRAM.match(text) or _COMMAND.fullmatch(text.strip())
    return bool(opens_as_code) and "```" not in text


def code_blocks(text: str) -> list[str]:
    return [text] if is_bare_code(text) else [textwrap.dedent(b) for b in _BLOCK.findall(text)]


def code_in(text: str) -> str:
    return "\n".join(code_blocks(text))


def without_code(text: str) -> str:
    return "" if is_bare_code(text) else _BLOCK.sub(" ", text)


def query_in(text: str) -> str:
    """The last block that opens as SQL, since earlier ones are steps on the way to it."""
    return next((block.strip() for block in reversed(code_blocks(text)) if _SQL.match(block)), "")


def likely_query(text: str) -> str:
    """What to read as SQL in an answer that should have some, however it opens."""
    return query_in(text) or code_in(text) or text


@functools.lru_cache(maxsize=64)
def parse_python(code: str) -> ast.Module | None:
    """Callers share the tree: copy it before changing it."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an invalid escape
            return ast.parse(pseudonyms_as_names(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def python_in(text: str) -> str:
    """The last block that is a Python function or class. A mere expression may be any language."""
    blocks = (block for block in reversed(code_blocks(text)) if _PYTHON.search(block))
    return next(filter(parse_python, blocks), "")


def normal_code(code: str) -> str:
    """Python or SQL without its layout. Python keeps its comments, which may be the task."""
    if _SQL.match(code):
        return normal_sql(code)
    if _PYTHON.search(code) and (tree := parse_python(code)):
        with contextlib.suppress(RecursionError, ValueError):
            return "\n".join([ast.dump(tree), *_COMMENT.findall(code)])
    return code.strip()
