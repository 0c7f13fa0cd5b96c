"""What the commands that call models share: their options, and a Ctrl-C that loses nothing."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from swapgate.cli.common import FILE, settings
from swapgate.cli.output import say

if TYPE_CHECKING:
    from swapgate_core.config import Config
    from swapgate_evaluator.replay import RunOptions

Command = TypeVar("Command", bound=Callable[..., Any])
Outcome = TypeVar("Outcome")

_OPTIONS = (
    click.option("--judge", metavar="NAME", help="Who scores the answers."),
    click.option("--judge-model", metavar="M", help="The model that an LLM judge calls."),
    click.option("--fail-under", metavar="RATE", help="Lowest pass rate.  [default: 0.5]"),
    click.option("--max-regression", metavar="RATE", help="Largest drop.  [default: 0.05]"),
    click.option("--budget", metavar="USD|none", help="Hard cap on spend.  [default: 5.00]"),
    click.option("--concurrency", metavar="N", help="Calls in flight in all.  [default: 16]"),
    click.option("--resume", is_flag=True, help="Keep the last run's answers, and finish it."),
    click.option("--out", type=FILE, help="Also write the receipt here."),
)


def run_options(command: Command) -> Command:
    """Add `resume`, `out`, and the flags that `run_settings` reads."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run_settings(flags: dict[str, Any], **more: Any) -> Config:
    budget = flags["budget"]
    return settings(
        budget_usd=budget and budget.lower().removeprefix("$"),
        replay={"concurrency": flags["concurrency"]},
        judge={"name": flags["judge"], "model": flags["judge_model"]},
        gate={name: flags.get(name) for name in ("fail_under", "max_regression", "confidence")},
        **more,
    )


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
