"""The one runner behind `compare`, `eval`, `plan` and scheduled jobs."""

from swapgate_evaluator.run.pairs import Pair
from swapgate_evaluator.run.runner import Runner, open_runner
from swapgate_evaluator.run.selection import select
from swapgate_evaluator.run.variant import PromptPaths, Variant, resolve_variant

__all__ = ["Pair", "PromptPaths", "Runner", "Variant", "open_runner", "resolve_variant", "select"]
