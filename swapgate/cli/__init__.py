"""The command line. Each module in `commands` is the command of that name."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
from typing import NoReturn

import click

from swapgate.cli import commands
from swapgate.cli.common import COMMON_OPTIONS, verbose
from swapgate_core.allocator import avoid_huge_pages
from swapgate_core.errors import Exit, SwapgateError
from swapgate_core.escape import printable


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [m.name.replace("_", "-") for m in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        command.name = cmd_name
        command.params += [option for option in COMMON_OPTIONS if option not in command.params]
        return command


@click.group(
    cls=_Commands,
    params=[*COMMON_OPTIONS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 pass, 1 error, 2 the gate failed or a receipt is invalid, "
    "3 inconclusive.",
)
@click.version_option(package_name="swapgate")
def swapgate() -> None:
    """Prove from real traffic that a model swap makes nothing worse."""


def main() -> NoReturn:
    """The only place where errors become exit codes. A command returns its code, or None."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin as numpy loads
    avoid_huge_pages()
    try:
        sys.exit(swapgate.main(prog_name="swapgate", standalone_mode=False) or Exit.PASS)
    except click.ClickException as error:
        error.show()
        sys.exit(Exit.ERROR)  # click's own 2 would read as a failed gate
    except click.Abort:
        _fail("Interrupted.", Exit.ERROR)
    except SwapgateError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), Exit.ERROR)
    except Exception as error:
        _fail(f"Unexpected {type(error).__name__}: {error}. --verbose shows where.", Exit.ERROR)


def _fail(message: str, code: Exit) -> NoReturn:
    if verbose():
        import traceback

        traceback.print_exc()
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(code)
