"""`--dry-run`: what a run would cost, and what would leave for which host."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from swapgate.cli.output import say, say_json, say_table
from swapgate_core.config import Config
from swapgate_core.errors import Exit
from swapgate_evaluator.compare import Scope, prepare
from swapgate_evaluator.run.estimate import DryRun, Estimate


def dry_run(
    config: Config,
    suite: Path,
    baseline: str,
    candidates: Sequence[str],
    scope: Scope,
    flags: dict[str, Any],
) -> int:
    """Needs no key and calls nothing."""
    planned = DryRun(config, *prepare(config, suite, baseline, candidates, scope))
    estimate = planned.estimate()
    if flags["as_json"]:
        say_json(asdict(estimate))
        return Exit.PASS
    _say_estimate(estimate)
    return Exit.PASS


def _say_estimate(estimate: Estimate) -> None:
    rows = (
        (*astuple(line)[:-1], "unknown" if line.cost_usd is None else f"${line.cost_usd:.4f}")
        for line in estimate.lines
    )
    say_table(("Role", "Model", "Calls", "Input tokens", "Output tokens", "Cost"), rows)
    cost, budget = estimate.cost_usd, estimate.budget_usd
    if cost is None:
        say("A price is unknown. Set input_price and output_price under [models] in the config.")
    elif budget is None:
        say(f"Estimated cost: ${cost:.4f}, with no budget.")
    else:
        fit = "within" if cost <= budget else "which could stop early at"
        say(f"Estimated cost: ${cost:.4f}, {fit} the budget of ${budget:g}.")
    if len(estimate.lines) > 2:
        say("That supposes every call is needed. Grading and plans stop once the outcome is clear.")
