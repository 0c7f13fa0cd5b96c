"""Checks: small claims about an answer, each with a reason in plain words when it is false.

Every subclass of `Check` in a module of this package can be named in a suite.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, Rates

__all__ = ["CHECKS", "AnyCheck", "Check", "Fault", "Rates", "find_faults"]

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


def find_faults(case: Case, answer: Answer) -> list[Fault]:
    """One fault for each of the case's checks that the answer fails."""
    return [fault for check in case.checks if (fault := check.fault(answer, case))]
