from __future__ import annotations

import click

from swapgate.cli.common import json_option, settings
from swapgate.cli.output import say, say_json, say_table

_TITLES = {
    "sources": "Arrived (times are UTC)",
    "services": "Stored",
    "skipped": "Skipped on purpose",
    "rejected": "Rejected",
    "expired": "Erased by retention",
    "incomplete": "Stored, but not replayable",
}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what has arrived, and what was skipped and why."""
    from swapgate_daemon.status import read_status

    status = read_status(settings())
    if as_json:
        fields = status._asdict()
        tables = fields.pop("tables")
        say_json(fields | tables)
        return
    say(f"{status.events} events in {status.place}")
    if collector := status.collector:
        trouble = "" if collector["ready"] else " It cannot write to the store."
        running = "A collector is running on grpc={grpc} http={http}, with the profile {profile}."
        say(running.format(**collector) + trouble)
    else:
        say("No collector is running.")
    for name, rows in status.tables.items():
        if rows:
            say(f"\n{_TITLES[name]}", bold=True)
            cells = (["" if cell is None else cell for cell in row.values()] for row in rows)
            say_table([column.replace("_", " ") for column in rows[0]], cells)
    for text in status.advice:
        say(f"\n{text}", fg="yellow")
