"""Checks: small claims about an answer, each with a reason in plain words when it is false.

Every subclass of `Check` in a module of this package can be named in a suite.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from swapgate_evaluator.checks.base import Check, Fault, Rates
from swapgate_evaluator.checks.findings import (
    Finding,
    examine,
    find_faults,
    is_closed,
    same_answer,
    same_call,
)
from swapgate_evaluator.checks.seeding import seeded_faults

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

CHECKS: dict[str, type[Check]] = {
    kind.model_fields["check"].default: kind for kind in Check.__subclasses__()
}
"""Each kind of check under its name in a suite."""

if TYPE_CHECKING:
    AnyCheck = Check
else:
    AnyCheck = Annotated[Union[tuple(CHECKS.values())], Field(discriminator="check")]  # noqa: UP007
