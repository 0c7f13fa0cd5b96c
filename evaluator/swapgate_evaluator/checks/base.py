"""What a check is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from swapgate_evaluator.case import Answer, Case


class Fault(NamedTuple):
    reason: str
    broken: bool
    """True for a wrong shape; False for a well-formed answer that differs in value."""


class Check(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @abstractmethod
    def fault(self, answer: Answer, case: Case) -> Fault | None:
        """Why the answer fails, or None if it passes."""

    @abstractmethod
    def describe(self) -> str:
        """The claim, as a sentence for the person who reviews it."""
