from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli import run_options as shared
from swapgate.cli.common import FILE
from swapgate.cli.output import progress_bar, say


@click.command()
@click.option(
    "--candidate", required=True, metavar="M", multiple=True, help="A model to try. Repeat it."
)
@click.option("--routes", type=FILE, help="Write the routes as a LiteLLM .yaml, or as .json.")
@click.option("--max-latency", metavar="MS", help="Move to no model whose p95 is slower.")
@click.option("--repair", is_flag=True, help="Try amended prompts on candidates that fail.")
@shared.swap_options
def command(suite: Path, routes: Path | None, **flags: Any) -> int:
    """Find the cheapest model that passes, for each template.

    Exits 0 once every template is decided, even if some stay on the baseline, and 3 if not.
    """
    from swapgate.cli.summary import say_summary
    from swapgate_evaluator.plan import plan
    from swapgate_evaluator.plan.routes_file import check_routes_path, write_routes

    if routes:
        check_routes_path(routes)
    if not flags["dry_run"]:
        shared.prepare_outputs(flags, suite, also=[routes])
    config = shared.run_settings(flags, plan={"max_latency_ms": flags["max_latency"]})
    scope, baseline = shared.scope(flags), shared.single(flags, "baseline") or ""
    if flags["dry_run"]:
        from swapgate.cli.dry_run import dry_run

        return dry_run(config, suite, baseline, flags["candidate"], scope, flags)
    models = baseline, flags["candidate"]
    with progress_bar() as progress:
        issued = shared.run_job(
            lambda options: plan(
                config,
                suite,
                *models,
                scope,
                repair=flags["repair"],
                progress=progress,
                options=options,
            ),
            resume=flags["resume"],
        )
    if routes:
        write_routes(config, issued.receipt, routes)
    code = shared.deliver(config, issued, flags, say_summary)
    if routes:
        say(f"Routes: {routes}", err=flags["as_json"])
    return code
