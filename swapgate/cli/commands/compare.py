from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli import run_options as shared
from swapgate.cli.output import progress_bar


@click.command()
@click.option(
    "--candidate",
    metavar="M",
    multiple=True,
    help="The model to move to.  [default with --prompt: the baseline]",
)
@shared.swap_options
def command(suite: Path, **flags: Any) -> int:
    """Replay a suite on two models, gate, and sign a receipt.

    A model M is a name from [models] or [variants] in the config, PROVIDER:MODEL, or MODEL@URL.
    """
    from swapgate.cli.summary import say_summary
    from swapgate_evaluator.compare import compare

    if not flags["dry_run"]:
        shared.prepare_outputs(flags, suite)
    config, scope = shared.run_settings(flags), shared.scope(flags)
    baseline = shared.single(flags, "baseline") or ""
    candidate = shared.single(flags, "candidate", "To choose among several, use `swapgate plan`.")
    if flags["dry_run"]:
        from swapgate.cli.dry_run import dry_run

        return dry_run(config, suite, baseline, flags["candidate"][:1], scope, flags)
    with progress_bar() as progress:
        issued = shared.run_job(
            lambda options: compare(
                config, suite, baseline, candidate, scope, progress=progress, options=options
            ),
            resume=flags["resume"],
        )
    return shared.deliver(config, issued, flags, say_summary)
