from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.common import EXISTING_FILE, FILE, settings
from swapgate.cli.output import say
from swapgate_core.errors import Exit, UsageError


@click.command()
@click.argument("source", metavar="RECEIPT", type=EXISTING_FILE)
@click.option("--out", type=FILE, multiple=True, help="A .html, .md or .xml file. Repeatable.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "markdown", "junit"], case_sensitive=False),
    help="[default: by the suffix of --out, else markdown]",
)
@click.option("--update", type=EXISTING_FILE, help="Refresh the marked block of this document.")
@click.option("--check", is_flag=True, help="With --update: change nothing, and exit 2 if stale.")
def command(
    source: Path, out: tuple[Path, ...], form: str | None, update: Path | None, check: bool
) -> int:
    """Render a receipt or saved baseline as HTML, Markdown or JUnit XML.

    Exits 0 whatever the verdict, and 2 for a receipt that has been changed. It needs no key.
    """
    from swapgate_evaluator.receipt.verify import read_intact
    from swapgate_evaluator.report import check_report_paths, render, write_reports

    if check and (out or not update):
        raise UsageError("--check goes with --update, and without --out")
    if update and form and not out and form != "markdown":
        raise UsageError("--update writes Markdown", f"Add --out FILE for a report in {form}.")
    if {path.resolve() for path in out} & {path.resolve() for path in (source, update) if path}:
        raise UsageError("--out names a file that this command reads", "Choose another name.")
    check_report_paths(out, form)
    config, receipt = settings(), read_intact(source)
    write_reports(config, receipt, out, form)
    for path in out:
        say(f"Report: {path}", err=True)
    if update:
        from swapgate_evaluator.copy_list import remember
        from swapgate_evaluator.report.block import update_block

        stale = update_block(update, receipt, write=not check)
        if stale and check:
            say(f"{update} is out of date. Run this again without --check.", err=True)
            return Exit.FAIL
        remember(config, update)
        say(f"Updated {update}." if stale else f"{update} is up to date.", err=True)
    elif not out:
        click.echo(render(config, receipt, form or "markdown").encode(), nl=False)
    return Exit.PASS
