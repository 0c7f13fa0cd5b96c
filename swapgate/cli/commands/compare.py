from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli.common import EXISTING_FILE, json_option
from swapgate.cli.output import progress_bar, say, say_json
from swapgate.cli.run_options import run_job, run_options, run_settings


@click.command()
@click.option("--suite", required=True, type=EXISTING_FILE, help="An approved suite.")
@click.option("--baseline", required=True, metavar="M", help="The model in production.")
@click.option("--candidate", required=True, metavar="M", help="The model to move to.")
@run_options
@click.option("--rejudge", is_flag=True, help="Judge the last run's answers; call neither model.")
@json_option
def command(
    suite: Path, baseline: str, candidate: str, out: Path | None, as_json: bool, **flags: Any
) -> int:
    """Replay a suite on two models, gate, and sign a receipt.

    A model M is a name from [models] in the config, PROVIDER:MODEL, or MODEL@URL.
    """
    from swapgate.cli.summary import say_summary
    from swapgate_core.files import write_atomic
    from swapgate_evaluator.compare import compare
    from swapgate_evaluator.receipt.model import EXIT_CODES

    config = run_settings(flags)
    with progress_bar() as progress:
        receipt, path = run_job(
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
    if out:
        write_atomic(out, path.read_bytes())
    if as_json:
        say_json(receipt.model_dump(exclude={"cases"}) | {"receipt": out or path})
    else:
        say_summary(receipt)
        say(f"Receipt: {out or path}")
    return EXIT_CODES[receipt.verdict]
