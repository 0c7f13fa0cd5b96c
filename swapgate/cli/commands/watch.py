from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli import run_options as shared
from swapgate.cli.common import FILE, json_option, report_option, where_option
from swapgate.cli.output import progress_bar


@click.command()
@click.option("--suite", required=True, type=FILE, help="An approved suite, from before the swap.")
@click.option(
    "--since", default="1d", show_default=True, metavar="AGE", help="The period to watch."
)
@where_option
@click.option("--judge", metavar="NAME", help="auto, deterministic, typed, llm or combined.")
@click.option(
    "--judge-model",
    metavar="M",
    help="Grades a sample of the answers.  [default: none; with --judge auto, the last pass's]",
)
@click.option(
    "--budget", metavar="USD|none", help="Hard cap on the judge's spend.  [default: 5.00]"
)
@click.option(
    "--max-regression", metavar="RATE", help="Largest rise of a bad share.  [default: 0.05]"
)
@click.option("--out", type=FILE, help="Also write the receipt here.")
@report_option
@json_option
def command(suite: Path, since: str, where: str | None, **flags: Any) -> int:
    """Hold live traffic against the traffic that a suite was recorded from, and sign a receipt."""
    from swapgate.cli.summary import say_summary
    from swapgate_core.times import parse_duration
    from swapgate_evaluator.watch import watch

    shared.prepare_outputs(flags, suite)
    config, age = shared.run_settings(flags), parse_duration(since)
    with progress_bar() as progress:
        issued = shared.run_job(
            lambda options: watch(
                config, suite, age, where=where, progress=progress, options=options
            ),
            resume=False,
        )
    return shared.deliver(config, issued, flags, say_summary)
