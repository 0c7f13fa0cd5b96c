from __future__ import annotations

import functools
import json
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import json_option, settings
from swapgate.cli.output import progress_bar, say
from swapgate.cli.run_options import run_job
from swapgate_core.errors import Exit

if TYPE_CHECKING:
    from swapgate_evaluator.replay import RunOptions
    from swapgate_evaluator.schedule import Report


@click.command()
@click.option("--once", is_flag=True, help="Run what is due, and exit with the worst outcome.")
@click.option("--job", "names", metavar="NAME", multiple=True, help="Only this job.")
@click.option("--force", is_flag=True, help="With --once, also run jobs that are not due.")
@json_option
def command(once: bool, names: tuple[str, ...], force: bool, as_json: bool) -> int:
    """Run the [[jobs]] in the config, as a service or once.

    A job gates on the last approved suite and signs the receipt. When traffic has moved on, it
    drafts a new suite for a person to approve.
    """
    from swapgate_evaluator.schedule import run_once, select_jobs, serve, worst_exit

    if force and not once:
        raise click.UsageError("--force needs --once.")
    config = settings()
    jobs, tell = select_jobs(config, names), functools.partial(_say_report, as_json=as_json)

    async def work(options: RunOptions) -> Exit:
        assert options.interrupt is not None
        if not once:
            await serve(config, jobs, options.interrupt, tell)
            return Exit.PASS
        with progress_bar() as progress:
            reports = await run_once(
                config, jobs, options.interrupt, force=force, progress=progress
            )
        for report in reports:
            tell(report)
        return worst_exit(report.exit_code for report in reports)

    return run_job(work, resume=False)


def _say_report(report: Report, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report.fields()))
        return
    say(report.text.replace("\n", "\n  "))
    say(f"  Next run: {report.next_run:%Y-%m-%d %H:%M:%S} UTC.")
