from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import json_option, redact_option, settings
from swapgate.cli.output import progress_bar, say, say_json
from swapgate_core.errors import InputError


@click.command()
@click.option("--from", "source", required=True, type=click.Choice(["litellm", "otel", "secmcp"]))
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@redact_option
@json_option
def command(source: str, paths: tuple[Path, ...], redact: str | None, as_json: bool) -> None:
    """Import log files, or - for standard input."""
    from swapgate_daemon.capture import capture

    with progress_bar() as progress:
        outcome = capture(settings(redaction={"profile": redact}), source, paths, progress)
    if as_json:
        say_json(vars(outcome))
    else:
        say(f"{outcome.stored} stored, {outcome.duplicates} known, {outcome.rejected} rejected")
        for reason, records in outcome.skipped.items():
            say(f"{records} skipped: {reason}")
    if not (outcome.stored or outcome.duplicates or outcome.skipped):
        raise InputError(f"No {source} record was recognised", "Check --from.")
