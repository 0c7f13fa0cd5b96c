"""From judged cases to a verdict."""

from swapgate_evaluator.gate.model import Decision
from swapgate_evaluator.gate.rule import Gate
from swapgate_evaluator.gate.tally import pass_rate
from swapgate_evaluator.gate.tasks import regressed_tasks
from swapgate_evaluator.gate.verdict import decide

__all__ = ["Decision", "Gate", "decide", "pass_rate", "regressed_tasks"]
