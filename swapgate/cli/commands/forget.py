from __future__ import annotations

import sys
from pathlib import Path

import click

from swapgate.cli.common import confirmed, json_option, scheduler_option, settings
from swapgate.cli.output import say, say_json
from swapgate_core.errors import UsageError


@click.command()
@click.argument("value")
@click.option("--yes", is_flag=True, help="Erase without asking.")
@click.option("--text", is_flag=True, help="Also erase records that hold VALUE unredacted.")
@click.option("--kind", metavar="KIND", help="Match VALUE only as this kind, such as USER.")
@click.option(
    "--delete-files",
    is_flag=True,
    help="Delete the files that swapgate made and cannot erase VALUE from.",
)
@scheduler_option
@json_option
def command(
    value: str, yes: bool, text: bool, kind: str | None, delete_files: bool, as_json: bool
) -> None:
    """Erase one person's events for good, and the test cases made from them.

    VALUE is their e-mail address, phone number, user id or the like, in any spelling, or its
    pseudonym. With - it is read from standard input, and stays out of the shell's history.
    Exit code 0 means that it is gone from the data folder, the archive and swapgate's other files.
    """
    from swapgate_daemon import forget
    from swapgate_evaluator.erasure import copies
    from swapgate_evaluator.gate.words import listed

    config = settings()
    value = sys.stdin.readline() if value == "-" else value
    found = forget.find(config, value, text=text, kind=kind and kind.upper())
    ratings = f", with {found.feedback} ratings" if found.feedback else ""
    say(f"Found {found.events} events and {found.rejects} rejected records{ratings}.", err=as_json)
    for meaning, records in found.matched.items():
        say(f"  {records} as {meaning}", err=as_json)
    if not (yes or confirmed("Erase them for good, with any that are on their way?")):
        raise UsageError("Nothing was erased", "Confirm, or add --yes.")
    left = forget.erase_everywhere(config, found)
    erased = copies.erase_copies(config, found.tombstones.ids, found.terms)
    for path, cases in erased.rewritten.items():
        say(f"Cases or answers erased from {path}: {cases}", err=as_json)
    damaged = sorted(config.data.damaged.glob("*"))
    remaining = erased.remaining | dict.fromkeys(damaged, "damaged, so it cannot be searched")
    _name(remaining, erased.not_ours, as_json)
    deletable = [*erased.deletable, *damaged]
    question = f"Delete the {len(deletable)} of them that cannot be edited?"
    if deletable and (delete_files or (not yes and confirmed(question))):
        copies.delete(config, erased.deletable)
        for path in damaged:
            path.unlink()
        say(f"Deleted {len(deletable)} of them.", err=as_json)
        remaining = {path: why for path, why in remaining.items() if path not in deletable}
    if as_json:
        counts = {"events": found.events, "rejects": found.rejects, "feedback": found.feedback}
        files = {"erased_from": list(erased.rewritten), "still_in": [*remaining, *erased.not_ours]}
        say_json({**counts, "matched": found.matched, "unredacted": left.unredacted, **files})
    if config.archive.url:
        say("Other collectors erase their own copies when they next ship.", err=as_json)
    steps = left.steps()
    if remaining.keys() & deletable:
        steps.append("Add --delete-files to delete the files that cannot be edited.")
    if remaining.keys() - deletable:
        others = listed([path.name for path in remaining if path not in deletable])
        steps.append(f"Edit or delete {others}, and run forget again.")
    if steps:
        raise UsageError("It is not gone yet", " ".join(steps))
    if found.events or found.rejects or found.feedback or erased.rewritten:
        say("Erased.", err=as_json)


def _name(remaining: dict[Path, str], not_ours: list[Path], as_json: bool) -> None:
    for path in not_ours:
        say(f"Your own file {path} may hold it, and was left alone.", err=as_json)
    if remaining:
        say("These files still hold it:", err=as_json)
    for path, why in remaining.items():
        say(f"  {path}: {why}", err=as_json)
