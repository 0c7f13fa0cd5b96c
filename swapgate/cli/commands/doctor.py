from __future__ import annotations

import dataclasses

import click

from swapgate.cli.common import json_option, settings
from swapgate.cli.output import say, say_json, say_table
from swapgate_core.errors import Exit

_WORDS = {True: "yes", False: "NO", None: "-"}


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@json_option
def command(models: tuple[str, ...], as_json: bool) -> Exit:
    """Make a few tiny calls, and say what works on each model.

    It tries the key, the price, the output cap, tools and schemas, and exits 1 if any does not
    work.
    """
    from swapgate_evaluator.replay.doctor import diagnose

    diagnoses = diagnose(models, settings())
    if as_json:
        say_json([dataclasses.asdict(diagnosis) for diagnosis in diagnoses])
    for diagnosis in () if as_json else diagnoses:
        say(diagnosis.model, bold=True)
        rows = ((f.about, _WORDS[f.works], f.detail) for f in diagnosis.findings)
        say_table(["", "works", ""], rows)
        for adaptation in diagnosis.adaptations:
            say(f"Adapted: {adaptation}")
        say(f"These calls cost ${diagnosis.spend_usd:.4f}.\n" if diagnosis.spend_usd else "")
    return Exit.PASS if all(diagnosis.healthy for diagnosis in diagnoses) else Exit.ERROR
