"""From judged cases to a verdict."""

from swapgate_evaluator.gate.rule import Decision, decide
from swapgate_evaluator.gate.tally import pass_rate
from swapgate_evaluator.gate.tasks import regressed_tasks

__all__ = ["Decision", "decide", "pass_rate", "regressed_tasks"]
