"""Printing. Text from traffic and models passes through here, and stays text."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from swapgate_core.escape import printable
from swapgate_core.progress import LINE_START, LINES_VARIABLE, Progress, silent
from swapgate_core.times import Every


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(printable(text), err=err, **style)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield _progress_lines() if LINES_VARIABLE in os.environ else silent
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def update(step: str, done: int, total: int | None) -> None:
            bar.update(task, description=step, completed=done, total=total)

        yield update


def _progress_lines() -> Progress:
    often, steps = Every(0.1), set[str]()

    def update(step: str, done: int, total: int | None) -> None:
        if step not in steps or often.due() or done == total:
            steps.add(step)
            click.echo(LINE_START + json.dumps([step, done, total]), err=True)

    return update
