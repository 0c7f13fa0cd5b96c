"""Answers that are a program or a query. They are parsed, never run."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.code import (
    code_blocks,
    likely_query,
    parse_python,
    python_in,
    query_in,
)
from swapgate_evaluator.checks.reading.sql import parse_sql, writes


class Code(Check):
    check: Literal["code"] = "code"
    bare: bool = Field(False, description="Whether a fence, or text before the code, is a fault.")

    def can_judge(self, case: Case) -> bool:
        return bool(code_blocks(recorded_text(case)))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        text, recorded = answer.output, recorded_text(case)
        if text == recorded:
            return None
        if self.bare and "```" in text and "```" not in recorded:
            return Fault("has a code fence, where production gives bare code", broken=True)
        # Where production explains its code, an answer may rightly be only the explanation.
        sure = self.bare or bool(code_blocks(text))
        if query := query_in(recorded):
            return _sql_fault(likely_query(text), query, sure)
        # Other blocks may show a command or its output, so one program among them is enough.
        if python_in(recorded) and not any(map(parse_python, code_blocks(text) or [text])):
            return Fault("is not Python that parses", broken=sure)
        return None

    def claim(self) -> str:
        form = "Is bare code" if self.bare else "Holds code"
        return f"{form}. Python and SQL must parse, and SQL may write only where production's did."


def _sql_fault(query: str, recorded: str, sure: bool) -> Fault | None:
    if statements := parse_sql(query):
        if (verbs := writes(statements)) and (ours := parse_sql(recorded)) and not writes(ours):
            return Fault(f"has {verbs[0]} where production only reads", broken=True)
        return None
    # If the parser cannot read production's query either, it does not know this dialect.
    return Fault("is not SQL that parses", broken=sure) if parse_sql(recorded) else None
