"""Judges turn an answer into a ruling."""

from __future__ import annotations

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.judge.base import Judge, Ruling, score
from swapgate_evaluator.judge.deterministic import DeterministicJudge

__all__ = ["Judge", "Ruling", "load_judge", "score"]


def load_judge(config: Config, suite: Suite) -> Judge:
    """The configured judge, or the default one for this kind of suite."""
    if config.judge.name not in (None, DeterministicJudge.name):
        raise UsageError(f"There is no judge named {config.judge.name}", "Use deterministic.")
    return DeterministicJudge()
