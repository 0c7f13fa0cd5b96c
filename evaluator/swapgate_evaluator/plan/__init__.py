"""`swapgate plan`: the cheapest model that passes, for each template."""

from swapgate_evaluator.plan.planner import plan

__all__ = ["plan"]
