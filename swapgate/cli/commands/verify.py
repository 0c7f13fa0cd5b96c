from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import EXISTING_FILE, json_option, settings
from swapgate.cli.output import say, say_json


@click.command()
@click.argument("receipt", type=EXISTING_FILE)
@click.option("--public-key", type=EXISTING_FILE, help="Trust this Ed25519 key, and no local one.")
@click.option("--key", type=EXISTING_FILE, help="Trust this HMAC key, and no local one.")
@click.option("--suite", type=EXISTING_FILE, help="Also check that it is of this suite file.")
@click.option("--chain", is_flag=True, help="Also check every earlier receipt in the data folder.")
@json_option
def command(
    receipt: Path,
    public_key: Path | None,
    key: Path | None,
    suite: Path | None,
    chain: bool,
    as_json: bool,
) -> None:
    """Check a receipt's hash, signatures and verdict.

    Exits 0 for a valid receipt, whatever its verdict, and 2 for an invalid one.
    """
    from swapgate_evaluator.receipt.keys import trusted_keys
    from swapgate_evaluator.receipt.verify import check_chain, check_suite, verify

    config = settings()
    data = config.data
    keys = trusted_keys(data, key, public_key)
    verified = verify(receipt.read_bytes(), keys)
    if suite:
        from swapgate_evaluator.load import load_suite

        check_suite(verified, load_suite(config, suite))
    if chain:
        check_chain(verified, data, keys)
    if as_json:
        say_json(verified.model_dump(exclude={"cases"}))
        return
    say(
        f"Valid: {verified.verdict.upper()} for {verified.candidate.model} "
        f"on {verified.suite.name}, run at {verified.finished_at}."
    )
    say(f"Signed with {' and '.join(f'the {key.scheme} key {key.id}' for key in keys)}.")
