# noqa: N999 (a command is named after its module)
from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import EXISTING_FILE, FILE, json_option
from swapgate.cli.output import say, say_json
from swapgate_core.errors import UsageError

if TYPE_CHECKING:
    from swapgate_evaluator.importers.output import Imported
    from swapgate_evaluator.importers.sheet import Match

_PLACES_SHOWN = 3


@click.command()
@click.argument("kind", type=click.Choice(["promptfoo", "csv"], case_sensitive=False))
@click.argument("file", type=EXISTING_FILE)
@click.option("--out", required=True, type=FILE, help="The catalog to write.")
@click.option(
    "--prompt",
    type=EXISTING_FILE,
    help="For csv: a prompt with a {{ column }} for each column that goes into it.",
)
@click.option(
    "--match",
    type=click.Choice(["auto", "equals", "contains", "judge"]),
    help="For csv: how an answer is held to the expected one.  "
    "[default: equals up to four words, else judge]",
)
@json_option
def command(
    kind: str, file: Path, out: Path, prompt: Path | None, match: Match | None, as_json: bool
) -> None:
    """Turn promptfoo's tests or a spreadsheet into a catalog."""
    from swapgate_core.files import read_text
    from swapgate_evaluator.importers.output import write_catalog
    from swapgate_evaluator.importers.promptfoo import import_promptfoo
    from swapgate_evaluator.importers.sheet import import_sheet

    if kind == "csv":
        imported = import_sheet(
            file, read_text(prompt).strip() if prompt else None, match or "auto"
        )
    elif prompt or match:
        raise UsageError("--prompt and --match are for csv", "promptfoo's file says both.")
    else:
        imported = import_promptfoo(file)
    write_catalog(imported, file, out)
    if as_json:
        say_json({"path": out, "tasks": len(imported.tasks), "left_out": imported.left_out})
    else:
        _as_text(imported, out)


def _as_text(imported: Imported, out: Path) -> None:
    from swapgate_evaluator.gate.words import counted

    say(f"Wrote {counted(len(imported.tasks), 'task')} to {out}.")
    if imported.left_out:
        say("Not carried over:", fg="yellow")
    for what, places in imported.left_out.items():
        more = f" and {len(places) - _PLACES_SHOWN} more" if places[_PLACES_SHOWN:] else ""
        say(f"  {what} ({', '.join(places[:_PLACES_SHOWN])}{more})")
    tested = [task.keys() & {"checks", "keywords", "rubric"} for task in imported.tasks]
    if untested := tested.count(set()):
        say(f"Nothing tests the answer to {counted(untested, 'task')}: add checks or a rubric.")
    judge = " --judge-model MODEL" if any("rubric" in keys for keys in tested) else ""
    say(f"Next: swapgate eval --suite {out} --model MODEL{judge}")
