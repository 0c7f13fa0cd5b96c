from __future__ import annotations

from pathlib import Path

import click


@click.command()
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder to work in.  [default: a temporary one]",
)
def command(folder: Path | None) -> None:
    """Run the whole line offline, on scripted models."""
    from swapgate.demo.tour import run_tour

    run_tour(folder)
