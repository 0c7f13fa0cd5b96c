from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli.common import FILE, json_option
from swapgate.cli.output import progress_bar, say
from swapgate.cli.run_options import deliver, prepare_outputs, run_job, run_options, run_settings


@click.command()
@click.option("--suite", required=True, type=FILE, help="A catalog or approved suite.")
@click.option("--model", required=True, metavar="M", help="The model to score.")
@click.option("--compare", is_flag=True, help="Exit 2 if a task regressed since the baseline.")
@click.option("--save-baseline", is_flag=True, help="Make a complete run the new baseline.")
@click.option("--tools/--no-tools", default=None, help="Give single tasks Read and Write.")
@click.option("--burn", is_flag=True, help="Spend what is left on repeats, to find flaky tasks.")
@run_options
@click.option("--fail-under", metavar="RATE", help="Lowest pass rate.  [default: 0.5]")
@json_option
def command(suite: Path, model: str, **flags: Any) -> int:
    """Score one model or agent system against its saved baseline.

    A model M is a name from [models] in the config, PROVIDER:MODEL, or MODEL@URL.
    """
    from swapgate.cli.eval_summary import say_evaluation
    from swapgate_evaluator.evaluate import evaluate
    from swapgate_evaluator.gate import regressed_tasks
    from swapgate_evaluator.receipt.issue import Issued

    prepare_outputs(flags, suite)
    config = run_settings(flags, eval={"tools": flags["tools"]})
    wishes = {name: flags[name] for name in ("compare", "save_baseline", "burn")}
    with progress_bar() as progress:
        done = run_job(
            lambda options: evaluate(
                config, suite, model, progress=progress, options=options, **wishes
            ),
            resume=flags["resume"],
        )
    issued = Issued(done.receipt, done.path)
    code = deliver(config, issued, flags, say_evaluation, saved_baseline=done.saved)
    if done.saved:
        say(f"Baseline: {done.saved}", err=flags["as_json"])
    elif flags["save_baseline"]:
        why = "regressed" if regressed_tasks(done.receipt.cases) else "is incomplete"
        say(f"The baseline was not saved, because this run {why}.", err=flags["as_json"])
    return code
