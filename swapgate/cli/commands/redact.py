from __future__ import annotations

import io
import sys

import click

from swapgate.cli.common import settings
from swapgate.cli.output import progress_bar


@click.command()
@click.argument("files", nargs=-1, type=click.File("rb", lazy=True), default=["-"])
@click.option(
    "--profile",
    "--redact",
    metavar="PROFILE",
    help="default, bharat, dpdp-strict or none.  [default: default]",
)
@click.option("--ner", is_flag=True, help="Also find people and places with a model. Slow.")
def command(files: tuple[io.BufferedReader, ...], profile: str | None, ner: bool) -> None:
    """Print FILES, or standard input, with personal data replaced.

    Pseudonyms match the store's if there is one, or a shared key is set. Otherwise the key is new
    on each run. Nothing is written to disk.
    """
    from swapgate_core.files import random_key
    from swapgate_core.redaction import Redactor
    from swapgate_core.redaction.key import existing_key
    from swapgate_core.redaction.ner import EntityModel
    from swapgate_core.redaction.stream import blocks

    config = settings(redaction={"profile": profile})
    redactor = Redactor(config.redaction, existing_key(config) or random_key())
    model = EntityModel(config.redaction.ner_model) if ner else None
    for file in files:
        with file:
            for block in blocks(file):
                if model:
                    with progress_bar() as model.progress:
                        redacted = redactor.data(block, model)
                else:
                    redacted = redactor.data(block)
                sys.stdout.buffer.write(redacted)
                sys.stdout.buffer.flush()
