from __future__ import annotations

import os
from pathlib import Path

import click

from swapgate.cli.common import settings


@click.command()
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Work in this folder, and show agents nothing outside it.  [default: .]",
)
def command(project: Path | None) -> None:
    """Let an agent compare models, over MCP on standard input and output."""
    from swapgate.mcp_server import build_server

    if project:
        os.chdir(project)
    build_server(settings(), Path.cwd()).run()
