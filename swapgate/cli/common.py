"""Options and settings that commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from swapgate_core.config import Config

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_given: dict[str | None, Any] = {}


def _remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        _given[option.name] = value


COMMON_OPTIONS: list[click.Parameter] = [
    click.Option(
        ["--config"],
        type=EXISTING_FILE,
        callback=_remember,
        expose_value=False,
        help="Settings file.  [default: swapgate.toml]",
    ),
    click.Option(
        ["--verbose"], is_flag=True, callback=_remember, expose_value=False, help="Show tracebacks."
    ),
]
"""Accepted before or after the command's name."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
redact_option = click.option(
    "--redact", metavar="PROFILE", help="What to hide.  [default: default]"
)
report_option = click.option(
    "--report", type=FILE, multiple=True, help="Also write a .html, .md or .xml report."
)
since_option = click.option("--since", metavar="AGE", help="Only recent traffic, such as 7d.")
where_option = click.option("--where", metavar="SQL", help="Only traffic that meets a condition.")
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_remember,
    expose_value=False,
    help="Work on this Dask cluster, not on local processes.",
)


def verbose() -> bool:
    return "verbose" in _given


def config_options() -> list[str]:
    """For a child command, so that it reads the same settings."""
    return [f"--config={_given['config']}"] if "config" in _given else []


def settings(**flags: Any) -> Config:
    """The configuration, with a command's flags on top."""
    from swapgate_core.config import load_config

    return load_config(_given.get("config"), scheduler=_given.get("scheduler"), **flags)


def confirmed(question: str) -> bool:
    """With nobody there to answer, the answer is no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        return False
