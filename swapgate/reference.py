"""The command reference, generated from the command line: `python -m swapgate.reference FILE`."""

from __future__ import annotations

import re
import sys
from collections import Counter
from pathlib import Path

import click

from swapgate.cli import swapgate

_INTRODUCTION = """\
# Commands

`make schemas` generates this page. Exit codes: 0 pass, 1 error, 2 the gate failed or a receipt is
invalid, 3 inconclusive. Every command takes `--config FILE`, `--verbose` and `--help`. An `AGE`
is a number and `s`, `m`, `h`, `d` or `w`. A model `M` is a name from the config, `PROVIDER:MODEL`
or `MODEL@URL`.
"""


def generate() -> str:
    context = click.Context(swapgate)
    commands = [swapgate.get_command(context, name) for name in swapgate.list_commands(context)]
    options = {command: _options(command) for command in filter(None, commands)}
    uses = Counter(option for listed in options.values() for option in listed)
    sections = [_INTRODUCTION]
    for command, listed in options.items():
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        lines = [f"## {' '.join([str(command.name), *arguments])}", ""]
        lines += [command.get_short_help_str(limit=200), ""]
        lines += [f"- `{flag}` {text}" for flag, text in listed if uses[flag, text] == 1]
        if shared := [f"`{flag.split()[0]}`" for flag, text in listed if uses[flag, text] > 1]:
            lines.append(f"- {', '.join(shared)}")
        sections.append("\n".join(lines).rstrip() + "\n")
    common = sorted(f"- `{flag}` {text}" for (flag, text), count in uses.items() if count > 1)
    return "\n".join([*sections, "## Options that several commands share\n", *common]) + "\n"


def _options(command: click.Command) -> list[tuple[str, str]]:
    context = click.Context(command)
    options = (p for p in command.params if isinstance(p, click.Option))
    own = (option for option in options if option.name not in ("config", "verbose"))
    records = filter(None, (parameter.get_help_record(context) for parameter in own))
    return [(flag, re.sub(r"\s+", " ", text)) for flag, text in records]


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(generate(), encoding="utf-8")
