"""Answers that are a program, a query or a command. They are read, never run."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.words import figures, fold, request_text

_BLOCK = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
_COMMENTS = r"(?:\s*(?:--|#|//)[^\n]*\n){0,20}\s*"
_SQL = re.compile(
    _COMMENTS + r"(?:(?:SELECT|select)\s|(?i:with\s+(?:recursive\s+)?\w+\s+as\s*\(|insert\s+into\s"
    r"|update\s+\S+\s+set\s|delete\s+from\s|create\s+(?:table|view|index)\s))"
)
_PROGRAM = re.compile(
    _COMMENTS + r"(?:(?:export |async |pub |public )*(?:def|function|func|fn|class) \w+ ?[(:{<]"
    r"|import [\w{*]|from [\w.]+ import |(?:const|let|var) \w+ ?[=:]|package \w|#include|#!/)"
)
_COMMAND = re.compile(r"[a-z][\w.-]*(?: [^\s,]+){0,3} (?:--?[a-zA-Z]|\| )[^\n]*")
_DEFINED = re.compile(r"\b(?:def|function|func|fn) (\w+_\w+|[a-z]+[A-Z]\w*)")
_CALLED = re.compile(r"\b(\w+)\(")
_SQL_VALUE = re.compile(r"'%?([^'%]*)%?'")
_SQL_TABLE = re.compile(r"\bfrom\s+[\"`]?([\w.]+)")
_SQL_TOTAL = re.compile(r"\b(sum|avg)\s*\(")
_SQL_COMPARISON = re.compile(r"(?<![<>!-])([<>])=?\s*(?:date )?'?(\d[\d.-]*)")
_SQL_TOP = re.compile(r"order\s+by\s+([^;]{1,200}?)\b(?:limit|fetch)\s")


def _is_command(code: str) -> bool:
    return bool(_COMMAND.fullmatch(code.strip()))


def is_bare_code(text: str) -> bool:
    return "```" not in text and bool(_SQL.match(text) or _PROGRAM.match(text) or _is_command(text))


def code_in(text: str) -> str:
    return text if is_bare_code(text) else "\n".join(_BLOCK.findall(text))


def _essentials(code: str, asked: str) -> list[str]:
    """What any right answer has too: names and values from the request, and a query's totals."""
    if _is_command(code):
        given = {part.strip(".,?") for part in asked.split()}
        parts = (part.strip("\"'") for part in code.split())
        return [fold(p) for p in parts if p.lstrip("+-") in given and not p.isalpha()]
    if not _SQL.match(code):
        return [fold(name) for name in _DEFINED.findall(code) if name in asked]
    code, asked = fold(code), fold(asked)
    named = _SQL_VALUE.findall(code) + _SQL_TABLE.findall(code)
    return [name for name in named if name in asked] + _SQL_TOTAL.findall(code)


def _query_fault(given: str, recorded: str, asked: str) -> str | None:
    """How one query asks for other rows than another, where their words alone show it."""
    numbers = set(figures(asked)).intersection(figures(recorded)) - {"0", "1", "2"}
    if missing := sorted(number for number in numbers if number not in given):
        return f"has a query without {quoted(missing)}"
    ours, theirs = (
        {(sign, figures(bound)[0]) for sign, bound in _SQL_COMPARISON.findall(query)}
        for query in (recorded, given)
    )
    if turned := {bound for _, bound in ours - theirs} & {bound for _, bound in theirs - ours}:
        return f"compares with {min(turned)} the other way round"
    tops = [_SQL_TOP.search(query) for query in (recorded, given)]
    if len({"desc" in top[1].split(",")[0].split() for top in tops if top}) > 1:
        return "takes its rows from the other end of the order"
    plain = given.count("select") == 1 and not re.search(r"\b(?:group|over|distinct)\b", given)
    totals = re.search(r"\b(?:sum|avg|count|min|max)\s*\(", given)
    return "has no GROUP BY" if "group by" in recorded and plain and totals else None


def _stale_name(given: str, recorded: str, asked: str) -> str | None:
    """A function of the request that production renamed or removed, and that is still called."""
    defined, kept = set(_DEFINED.findall(asked)), set(_CALLED.findall(recorded))
    called = set(_CALLED.findall(given))
    stale = sorted(name for name in defined - kept if fold(name) in called)
    return f"still uses {quoted(stale)}" if stale and defined & kept else None


class Code(Check):
    check: Literal["code"] = "code"
    bare: bool = Field(False, description="Whether a fence, or text before the code, is a fault.")

    def can_judge(self, case: Case) -> bool:
        return bool(code_in(recorded_text(case)))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        recorded = code_in(recorded_text(case))
        if self.bare and "```" in answer.output:
            return Fault("has a code fence, where production gives bare code", broken=True)
        # Only code of a kind that is known by sight can be seen to be missing.
        if is_bare_code(recorded) and not code_in(answer.output):
            return Fault("is not code", broken=True)
        given = fold(code_in(answer.output) or answer.output)
        asked = request_text(case.request)
        needed = dict.fromkeys(_essentials(recorded, asked))
        if missing := [name for name in needed if name not in given]:
            return Fault(f"has code without {quoted(missing)}", broken=False)
        if _SQL.match(recorded):
            reason = _query_fault(given, fold(recorded), asked)
        else:
            reason = _stale_name(given, recorded, asked)
        return Fault(reason, broken=False) if reason else None

    def claim(self) -> str:
        form = "Is bare code" if self.bare else "Holds code"
        return f"{form} with the names and values that the recorded code took from the request."
