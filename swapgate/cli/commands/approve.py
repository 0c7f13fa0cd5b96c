from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import EXISTING_FILE
from swapgate.cli.output import say


@click.command()
@click.argument("suite", type=EXISTING_FILE)
@click.option("--by", required=True, metavar="NAME", help="Who approves it.")
def command(suite: Path, by: str) -> None:
    """Approve a suite as it stands. Any later edit needs a new approval."""
    from swapgate_evaluator.suite import approve

    approval = approve(suite, by)
    say(f"{approval.by} approved {suite} ({approval.hash[:19]}).")
