"""What the commands that call models share: their options, and a Ctrl-C that loses nothing."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from swapgate.cli.common import FILE, json_option, report_option, settings
from swapgate.cli.output import say, say_json
from swapgate_core.errors import UsageError

if TYPE_CHECKING:
    from swapgate_core.config import Config
    from swapgate_evaluator.compare import Scope
    from swapgate_evaluator.receipt.issue import Issued
    from swapgate_evaluator.receipt.model import Receipt
    from swapgate_evaluator.replay import RunOptions

Command = TypeVar("Command", bound=Callable[..., Any])
Outcome = TypeVar("Outcome")

_OPTIONS = (
    click.option("--judge", metavar="NAME", help="auto, deterministic, typed, llm or combined."),
    click.option(
        "--judge-model", metavar="M|none", help="The judge's model.  [default: the baseline]"
    ),
    click.option("--budget", metavar="USD|none", help="Hard cap on spend.  [default: 5.00]"),
    click.option("--concurrency", metavar="N", help="Calls in flight in all.  [default: 16]"),
    click.option("--resume", is_flag=True, help="Keep the last run's answers, and finish it."),
    click.option("--out", type=FILE, help="Also write the receipt here."),
    report_option,
)


def swap_options(command: Command) -> Command:
    """What `compare` and `plan` share. `scope` and `dry_run` read these flags."""
    options = (
        click.option("--suite", required=True, type=FILE, help="An approved suite or a catalog."),
        click.option(
            "--baseline", required=True, metavar="M", multiple=True, help="The model in production."
        ),
        click.option(
            "--prompt",
            metavar="OLD=NEW",
            multiple=True,
            help="Send the candidate the prompt in the file NEW in place of that in OLD.",
        ),
        click.option("--template", metavar="T", multiple=True, help="Only this template."),
        run_options,
        threshold_options,
        click.option("--rejudge", is_flag=True, help="Judge the last run's answers again."),
        click.option("--dry-run", is_flag=True, help="Show the cost and what would be sent."),
        click.option("--requests", type=FILE, help="With --dry-run, write each request here."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def scope(flags: dict[str, Any]) -> Scope:
    from swapgate_evaluator.compare import Scope

    if flags["requests"] and not flags["dry_run"]:
        raise UsageError("--requests is for a dry run", "Add --dry-run.")
    return Scope(flags["template"], list(map(_prompt_files, flags["prompt"])), flags["rejudge"])


def _prompt_files(given: str) -> tuple[Path, Path]:
    """A file's own name may hold an equals sign."""
    splits = [(given[:at], given[at + 1 :]) for at, sign in enumerate(given) if sign == "="]
    if not (splits := [(old, new) for old, new in splits if old and new]):
        raise UsageError(f"--prompt cannot be {given!r}", "Name two files, as old.txt=new.txt.")
    paths = [(Path(old), Path(new)) for old, new in splits]
    return next((pair for pair in paths if all(path.exists() for path in pair)), paths[0])


def threshold_options(command: Command) -> Command:
    options = (
        click.option("--confidence", metavar="LEVEL", help="Pass only if this sure, such as 0.95."),
        click.option("--max-regression", metavar="RATE", help="Largest drop.  [default: 0.05]"),
        click.option("--fail-under", metavar="RATE", help="Lowest pass rate.  [default: 0.5]"),
    )
    for option in options:
        command = option(command)
    return command


def run_options(command: Command) -> Command:
    """Add `resume` and the flags that `run_settings` and `deliver` read."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def prepare_outputs(
    flags: dict[str, Any], *reads: Path | None, also: Sequence[Path | None] = ()
) -> None:
    """Do this first, so that no error leaves an older run's `--out` or `--report` behind."""
    from swapgate_evaluator.outputs import clear_outputs
    from swapgate_evaluator.report import check_report_paths

    check_report_paths(flags["report"])
    clear_outputs([flags["out"], *flags["report"], *also], reads)


def run_settings(flags: dict[str, Any], **more: Any) -> Config:
    uncapped = (flags["budget"] or "").lower() == "none"
    return settings(
        budget_usd="none" if uncapped else _number(flags, "budget", "dollars, or none"),
        replay={"concurrency": _number(flags, "concurrency", "a count such as 16")},
        judge={"name": flags["judge"], "model": flags["judge_model"]},
        gate=thresholds(flags),
        **more,
    )


def thresholds(flags: dict[str, Any]) -> dict[str, float | None]:
    return {
        name: _number(flags, name, "a share from 0 to 1, such as 0.05 for 5%", most=1)
        for name in ("fail_under", "max_regression", "confidence")
    }


def single(flags: dict[str, Any], name: str, remedy: str = "Give it once.") -> str | None:
    """The value of an option that is declared `multiple`, so that click drops none of them."""
    if len(given := list(dict.fromkeys(flags[name]))) > 1:
        raise UsageError(f"--{name} is given {len(given)} times", remedy)
    return next(iter(given), None)


def _number(flags: dict[str, Any], name: str, wanted: str, most: float = math.inf) -> float | None:
    """Not left to click, whose refusal would come before `prepare_outputs`."""
    if (given := flags.get(name)) is None:
        return None
    with contextlib.suppress(ValueError):
        if 0 <= (number := float(given.removeprefix("$"))) <= most:
            return number
    raise UsageError(f"--{name.replace('_', '-')} cannot be {given!r}", f"Give {wanted}.")


def deliver(
    config: Config,
    issued: Issued,
    flags: dict[str, Any],
    summarise: Callable[[Receipt], None],
    **more: object,
) -> int:
    """Write the files that were asked for, show the outcome, and return its exit code."""
    from swapgate_core.files import write_atomic
    from swapgate_evaluator.copy_list import remember
    from swapgate_evaluator.receipt.evidence import next_step
    from swapgate_evaluator.receipt.model import EXIT_CODES
    from swapgate_evaluator.report import write_reports

    receipt, path = issued
    if flags["out"]:
        write_atomic(flags["out"], path.read_bytes())
        remember(config, path := flags["out"])
    write_reports(config, receipt, flags["report"])
    if flags["as_json"]:
        say_json(receipt.model_dump(exclude={"cases"}) | {"receipt": path, **more})
    else:
        summarise(receipt)
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        say(f"Receipt: {path}")
        for report in flags["report"]:
            say(f"Report: {report}")
        say(f"Next: {next_step(receipt, str(path))}")
    return EXIT_CODES[receipt.verdict]


def run_job(job: Callable[[RunOptions], Awaitable[Outcome]], *, resume: bool) -> Outcome:
    """Run `job`. The first Ctrl-C or SIGTERM stops it in good order, and a second at once."""
    import asyncio
    import gc
    import signal

    from swapgate_evaluator.replay import RunOptions

    async def main() -> Outcome:
        loop, interrupt = asyncio.get_running_loop(), asyncio.Event()
        signals = (signal.SIGINT, signal.SIGTERM)

        def stop() -> None:
            interrupt.set()
            for number in signals:
                loop.remove_signal_handler(number)

        for number in signals:
            loop.add_signal_handler(number, stop)
        options = RunOptions(
            resume=resume, interrupt=interrupt, notify=lambda text: say(text, err=True)
        )
        return await job(options)

    # A run keeps nearly all that it allocates, so searching it for cycles is mostly wasted.
    gc.set_threshold(50_000)
    try:
        return asyncio.run(main())
    finally:
        gc.freeze()
