from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import json_option, redact_option, scheduler_option, settings
from swapgate.cli.output import progress_bar, say, say_json
from swapgate.retention import expire_copies
from swapgate_daemon.decode.formats import FORMATS

if TYPE_CHECKING:
    from swapgate_daemon.receive.capture import Captured


@click.command()
@click.option(
    "--from",
    "source",
    required=True,
    type=click.Choice(sorted(FORMATS), case_sensitive=False),
    help="The files' format.",
)
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@redact_option
@scheduler_option
@json_option
def command(source: str, paths: tuple[Path, ...], redact: str | None, as_json: bool) -> None:
    """Import log files, folders, or - for standard input.

    JSON lines, arrays, pretty-printed JSON and gzip are all read, and CSV and Parquet for feedback,
    Langfuse, LangSmith and Phoenix. Importing a file twice changes nothing, and a collector may be
    running.
    """
    from swapgate_daemon.receive.capture import capture

    config = settings(redaction={"profile": redact})
    with progress_bar() as progress:
        captured = capture(config, source, paths, progress)
    expire_copies(config)
    if as_json:
        say_json(vars(captured))
    else:
        _describe(captured)
    captured.check(source)
    for name, cause in captured.passed_over.items():
        say(f"Not imported: {name}: {cause}", err=True)


def _describe(captured: Captured) -> None:
    say(f"{captured.stored} stored, {captured.duplicates} known, {captured.rejected} rejected")
    if captured.feedback:
        say(f"{captured.feedback} stored as feedback")
    if captured.fragments:
        say(f"{captured.fragments} log records kept for their spans")
    for reason, records in captured.skipped.most_common():
        say(f"{records} skipped: {reason}")
    for reason, (records, place) in captured.reasons.items():
        say(f"{records} rejected: {reason} (first at {place})")
    if captured.rejected:
        say("`swapgate sql 'from rejects'` shows each rejected record.")
