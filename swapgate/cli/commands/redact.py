from __future__ import annotations

import io
import sys

import click

from swapgate.cli.common import settings


@click.command()
@click.argument("files", nargs=-1, type=click.File("rb", lazy=True), default=["-"])
@click.option(
    "--profile",
    "--redact",
    metavar="PROFILE",
    help="default, bharat, dpdp-strict or none.  [default: default]",
)
def command(files: tuple[io.BufferedReader, ...], profile: str | None) -> None:
    """Print FILES, or standard input, with personal data replaced.

    Pseudonyms match the store's if there is one, or a shared key is set. Otherwise the key is new
    on each run. Nothing is written to disk.
    """
    from swapgate_core.files import random_key
    from swapgate_core.redaction import Redactor
    from swapgate_core.redaction.key import existing_key
    from swapgate_core.redaction.stream import blocks

    config = settings(redaction={"profile": profile})
    redactor = Redactor(config.redaction, existing_key(config) or random_key())
    for file in files:
        with file:
            for block in blocks(file):
                sys.stdout.buffer.write(redactor.data(block))
                sys.stdout.buffer.flush()
