from __future__ import annotations

import click

from swapgate.cli.common import json_option, settings
from swapgate.cli.output import say, say_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Print the key with which anyone can verify receipts.

    The signing keys are made now if there are none yet.
    """
    from swapgate_evaluator.receipt.keys import Signer

    key = Signer(settings().data).public
    if as_json:
        say_json({"scheme": key.scheme, "key_id": key.id, "pem": key.pem})
    else:
        say(key.pem.rstrip())
