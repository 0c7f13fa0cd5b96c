from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swapgate.cli.common import FILE, json_option
from swapgate.cli.output import progress_bar, say, say_json, say_table
from swapgate.cli.run_options import deliver, prepare_outputs, run_job, run_options, run_settings
from swapgate_core.errors import Exit

if TYPE_CHECKING:
    from swapgate_evaluator.replay.estimate import Estimate


@click.command()
@click.option("--suite", required=True, type=FILE, help="An approved suite or a catalog.")
@click.option("--baseline", required=True, metavar="M", help="The model in production.")
@click.option("--candidate", required=True, metavar="M", help="The model to move to.")
@run_options
@click.option("--fail-under", metavar="RATE", help="Lowest pass rate.  [default: 0.5]")
@click.option("--max-regression", metavar="RATE", help="Largest drop.  [default: 0.05]")
@click.option("--confidence", metavar="LEVEL", help="Pass only if this sure, such as 0.95.")
@click.option("--dry-run", is_flag=True, help="Estimate the cost, and call nothing.")
@click.option("--rejudge", is_flag=True, help="Judge the last run's answers; call neither model.")
@json_option
def command(suite: Path, baseline: str, candidate: str, **flags: Any) -> int:
    """Replay a suite on two models, gate, and sign a receipt.

    A model M is a name from [models] in the config, PROVIDER:MODEL, or MODEL@URL.
    """
    from swapgate.cli.summary import say_summary
    from swapgate_evaluator.compare import compare, dry_run

    if flags["dry_run"]:
        _say_estimate(dry_run(run_settings(flags), suite, baseline, candidate), flags["as_json"])
        return Exit.PASS
    prepare_outputs(flags, suite)
    config = run_settings(flags)
    with progress_bar() as progress:
        issued = run_job(
            lambda options: compare(
                config,
                suite,
                baseline,
                candidate,
                progress=progress,
                options=options,
                rejudge=flags["rejudge"],
            ),
            resume=flags["resume"],
        )
    return deliver(config, issued, flags, say_summary)


def _say_estimate(estimate: Estimate, as_json: bool) -> None:
    from dataclasses import asdict, astuple

    if as_json:
        say_json(asdict(estimate))
        return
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
        fit = "within" if cost <= budget else "which would stop early at"
        say(f"Estimated cost: ${cost:.4f}, {fit} the budget of ${budget:g}.")
