"""Checks: small claims about an answer, each with a reason in plain words when it is false."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault
from swapgate_evaluator.checks.basic import JsonKeys, Label, Length, ToolCalls

__all__ = ["AnyCheck", "Check", "Fault", "find_faults"]

AnyCheck = Annotated[JsonKeys | Label | Length | ToolCalls, Field(discriminator="check")]


def find_faults(case: Case, answer: Answer) -> list[Fault]:
    """One fault for each of the case's checks that the answer fails."""
    return [fault for check in case.checks if (fault := check.fault(answer, case))]
