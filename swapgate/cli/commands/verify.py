from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import EXISTING_FILE, json_option, settings
from swapgate.cli.output import say, say_json


@click.command()
@click.argument("receipt", type=EXISTING_FILE)
@click.option("--key", type=EXISTING_FILE, help="The HMAC key.  [default: the data folder's]")
@json_option
def command(receipt: Path, key: Path | None, as_json: bool) -> None:
    """Check a receipt's hash and signature."""
    from swapgate_evaluator.receipt.verify import verify_file

    verified = verify_file(settings(), receipt, key)
    if as_json:
        say_json(verified.model_dump(exclude={"cases"}))
    else:
        say(f"Valid: {verified.verdict.upper()} for {verified.candidate.model}.")
