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
@click.option("--ui", is_flag=True, help="Afterwards, open its data in the browser.")
def command(folder: Path | None, ui: bool) -> None:
    """Run the whole line offline, on scripted models."""
    from swapgate.cli.tour import run_tour

    run_tour(folder, ui=ui)
