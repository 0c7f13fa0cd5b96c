"""From judged cases to a verdict."""

from swapgate_evaluator.gate.rule import Decision, decide, pass_rate

__all__ = ["Decision", "decide", "pass_rate"]
