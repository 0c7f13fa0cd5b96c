from __future__ import annotations

import click

from swapgate.cli.common import json_option, settings
from swapgate.cli.output import say, say_json


@click.command()
@click.option("--new", is_flag=True, help="Make new signing keys in place of lost ones.")
@json_option
def command(new: bool, as_json: bool) -> None:
    """Print the key with which anyone can verify receipts.

    The signing keys are made now if there are none yet.
    """
    from swapgate_evaluator.receipt.keys import Signer

    key = Signer(settings().data, replace_lost=new).public
    if as_json:
        say_json({"scheme": key.scheme, "key_id": key.id, "pem": key.pem})
    else:
        say(key.pem.rstrip())
