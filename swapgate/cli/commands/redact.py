from __future__ import annotations

import io
import sys
from typing import TYPE_CHECKING, cast

import click

from swapgate.cli.common import settings
from swapgate.cli.output import progress_bar, say
from swapgate_core.errors import UsageError

if TYPE_CHECKING:
    from swapgate_core.config import Config


@click.command()
@click.argument("files", nargs=-1, type=click.File("rb", lazy=True))
@click.option(
    "--profile",
    "--redact",
    metavar="PROFILE",
    help="default, bharat, dpdp-strict or none.  [default: default]",
)
@click.option("--ner", is_flag=True, help="Also find people and places with a model. Slow.")
@click.option("--store", is_flag=True, help="Rewrite the stored rows with today's rules instead.")
def command(
    files: tuple[io.BufferedReader, ...], profile: str | None, ner: bool, store: bool
) -> None:
    """Print FILES, or standard input, with personal data replaced.

    Pseudonyms match the store's if there is one, or a shared key is set. Otherwise the key is new
    on each run. Nothing is written to disk, except with --store.
    """
    config = settings(redaction={"profile": profile})
    if store and (files or ner):
        raise UsageError(
            "--store takes no files, and the model is too slow for a whole store",
            "Run `swapgate redact --store` alone, and `swapgate build-evals --ner` for a draft.",
        )
    if store:
        _redact_store(config)
    else:
        _print(config, files or (cast(io.BufferedReader, sys.stdin.buffer),), ner)


def _print(config: Config, files: tuple[io.BufferedReader, ...], ner: bool) -> None:
    from swapgate_core.redaction import Redactor
    from swapgate_core.redaction.key import key_for_reading
    from swapgate_core.redaction.ner import EntityModel
    from swapgate_core.redaction.stream import blocks

    redactor = Redactor(config.redaction, key_for_reading(config))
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


def _redact_store(config: Config) -> None:
    """Never with a weaker profile than the rows have, since that is noted as theirs."""
    from swapgate_core.redaction import Redactor, pseudonym_key
    from swapgate_core.store.reader import open_snapshot
    from swapgate_core.store.rewrite import rewrite_store
    from swapgate_core.store.schema import read_state

    with open_snapshot(config) as database:
        rules = config.redaction.at_least(read_state(database).get("profile"))
    redactor = Redactor(rules, pseudonym_key(config))
    changed = rewrite_store(config, redactor.table, key_id=redactor.key_id, profile=rules.profile)
    say(f"Records changed by the profile {rules.profile}: {changed}.")
    if changed:
        say("Suites, receipts and checkpoints keep their old text. Draft and run those again.")
