"""Answers that are a program or a query. They are read, never run."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.words import fold, request_text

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
_DEFINED = re.compile(r"\b(?:def|function|func|fn) (\w+_\w+|[a-z]+[A-Z]\w*)")
_SQL_VALUE = re.compile(r"'%?([^'%]*)%?'")
_SQL_TABLE = re.compile(r"\bfrom\s+[\"`]?([\w.]+)")
_SQL_TOTAL = re.compile(r"\b(sum|avg)\s*\(")


def is_bare_code(text: str) -> bool:
    return "```" not in text and bool(_SQL.match(text) or _PROGRAM.match(text))


def code_in(text: str) -> str:
    return text if is_bare_code(text) else "\n".join(_BLOCK.findall(text))


def _essentials(code: str, asked: str) -> list[str]:
    """What any right answer has too: names and values from the request, and a query's totals."""
    if not _SQL.match(code):
        return [fold(name) for name in _DEFINED.findall(code) if name in asked]
    code, asked = fold(code), fold(asked)
    named = _SQL_VALUE.findall(code) + _SQL_TABLE.findall(code)
    return [name for name in named if name in asked] + _SQL_TOTAL.findall(code)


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
        needed = dict.fromkeys(_essentials(recorded, request_text(case.request)))
        if missing := [name for name in needed if name not in given]:
            return Fault(f"has code without {quoted(missing)}", broken=False)
        return None

    def claim(self) -> str:
        form = "Is bare code" if self.bare else "Holds code"
        return f"{form} with the names and values that the recorded code took from the request."
