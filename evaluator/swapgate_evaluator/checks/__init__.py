"""Checks: small claims about an answer, each with a reason in plain words when it is false.

Every subclass of `Check` in a module of this package can be named in a suite.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from swapgate_evaluator.checks.base import Check, Fault, Rates, kinds_of
from swapgate_evaluator.checks.findings import Finding, examine, find_faults, is_closed, same_answer
from swapgate_evaluator.checks.open_ended import Retired
from swapgate_evaluator.checks.seeding import seeded_faults
from swapgate_evaluator.checks.tools import same_call

__all__ = [
    "CHECKS",
    "AnyCheck",
    "Check",
    "Fault",
    "Finding",
    "Rates",
    "examine",
    "find_faults",
    "is_closed",
    "same_answer",
    "same_call",
    "seeded_faults",
]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

CHECKS = kinds_of(Check)  # type: ignore[type-abstract]
"""Each kind of check under its name in a suite."""

if TYPE_CHECKING:
    AnyCheck = Check
else:
    AnyCheck = Annotated[Union[(*CHECKS.values(), Retired)], Field(discriminator="check")]
