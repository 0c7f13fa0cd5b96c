from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import FILE, settings, since_option, where_option
from swapgate.cli.output import progress_bar, say


@click.command()
@click.option("--out", required=True, type=FILE, help="The suite to write; it takes this name.")
@click.option("--cases", metavar="N|all", help="How many cases to sample.  [default: 300]")
@since_option
@where_option
def command(out: Path, cases: str | None, since: str | None, where: str | None) -> None:
    """Draft a suite from traffic, for a person to approve."""
    from swapgate_core.times import parse_duration
    from swapgate_evaluator.draft import build_suite

    config, age = settings(draft={"cases": cases}), parse_duration(since) if since else None
    with progress_bar() as progress:
        suite = build_suite(config, out, since=age, where=where, progress=progress)
    count = sum(len(cluster.cases) for cluster in suite.clusters)
    say(f"Drafted {count} cases in {len(suite.clusters)} clusters. {out} is pending approval.")
