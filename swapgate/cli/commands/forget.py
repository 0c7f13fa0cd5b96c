from __future__ import annotations

import contextlib
import sys

import click

from swapgate.cli.common import json_option, scheduler_option, settings
from swapgate.cli.output import say, say_json
from swapgate_core.errors import UsageError


@click.command()
@click.argument("value")
@click.option("--yes", is_flag=True, help="Erase without asking.")
@click.option("--text", is_flag=True, help="Also erase records that hold VALUE unredacted.")
@click.option("--kind", metavar="KIND", help="Match VALUE only as this kind, such as USER.")
@scheduler_option
@json_option
def command(value: str, yes: bool, text: bool, kind: str | None, as_json: bool) -> None:
    """Erase one person's events for good.

    VALUE is their e-mail address, phone number, user id or the like, in any spelling, or its
    pseudonym. With - it is read from standard input, and stays out of the shell's history.
    """
    from swapgate_daemon import forget

    config = settings()
    value = sys.stdin.readline() if value == "-" else value
    found = forget.find(config, value, text=text, kind=kind and kind.upper())
    say(f"Found {found.events} events and {found.rejects} rejected records.", err=as_json)
    for meaning, records in found.matched.items():
        say(f"  {records} as {meaning}", err=as_json)
    if found.unredacted:
        say(f"{found.unredacted} more hold it unredacted. Add --text to erase those.", err=as_json)
    if (found.events or found.rejects) and not (yes or _confirmed()):
        raise UsageError("Nothing was erased", "Confirm, or add --yes.")
    if found.events or found.rejects or yes:  # some may not have reached the view yet
        forget.erase_everywhere(config, found.terms)
    else:
        say("Records that are still on their way are not counted. --yes erases those.", err=True)
    documents = forget.documents_holding(config, found.terms)
    if as_json:
        counts = {"events": found.events, "rejects": found.rejects, "matched": found.matched}
        say_json({**counts, "still_in": documents})
        return
    if found.events or found.rejects:
        say("Erased.")
    if documents:
        say("These files still hold it. Draft the suites again, and delete what you need not keep:")
        for path in documents:
            say(f"  {path}")


def _confirmed() -> bool:
    with contextlib.suppress(click.Abort):
        return click.confirm("Erase them for good?", err=True)
    return False
