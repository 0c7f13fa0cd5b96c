from __future__ import annotations

from typing import Any

import click

from swapgate.cli.common import EXISTING_FILE, FILE, json_option, report_option, settings
from swapgate.cli.output import say, say_json
from swapgate.cli.run_options import prepare_outputs, single, threshold_options, thresholds


@click.command()
@click.option("--suite", required=True, metavar="NAME", help="The suite's name.")
@click.option("--url", metavar="URL", help="A collector to ask.  [default: the data folder]")
@click.option("--candidate", metavar="M", multiple=True, help="Only runs for this model.")
@click.option("--baseline", metavar="M", multiple=True, help="Only runs against this model.")
@click.option("--suite-file", type=FILE, help="Only runs of this suite as it stands.")
@click.option("--prompt", type=FILE, multiple=True, help="Only runs that tested this new prompt.")
@click.option(
    "--kind",
    type=click.Choice(["compare", "eval", "plan", "watch"]),
    help="The command whose runs count.  [default: compare, or plan if there are only plans]",
)
@threshold_options
@click.option(
    "--max-age", metavar="AGE", default="36h", show_default=True, help="Refuse an older run."
)
@click.option("--public-key", type=EXISTING_FILE, help="Verify with this Ed25519 key alone.")
@click.option("--key", type=EXISTING_FILE, help="Verify with this HMAC key alone.")
@click.option("--out", type=FILE, help="Write the verified receipt here.")
@report_option
@json_option
def command(url: str | None, max_age: str, as_json: bool, **flags: Any) -> int:
    """Verify a suite's newest receipt, and exit with its verdict.

    A collector is sent the token in SWAPGATE_COLLECTOR_READ_TOKEN.
    """
    from swapgate.cli.summary import say_summary
    from swapgate_core.files import write_atomic
    from swapgate_core.times import parse_duration
    from swapgate_evaluator.copy_list import remember
    from swapgate_evaluator.gate.words import counted
    from swapgate_evaluator.latest import Wanted, find_latest
    from swapgate_evaluator.receipt.keys import trusted_keys
    from swapgate_evaluator.receipt.model import EXIT_CODES
    from swapgate_evaluator.report import write_reports

    prepare_outputs(flags, flags["key"], flags["public_key"], flags["suite_file"], *flags["prompt"])
    config = settings()
    wanted = Wanted(
        suite=flags["suite"],
        max_age=parse_duration(max_age),
        candidate=single(flags, "candidate", "Ask about one model at a time."),
        kind=flags["kind"],
        baseline=single(flags, "baseline"),
        suite_file=flags["suite_file"],
        prompts=flags["prompt"],
        gate=thresholds(flags),
    )
    keys = trusted_keys(config.data, flags["key"], flags["public_key"])
    receipt, content, live_runs = find_latest(config, wanted, keys, url)
    if flags["out"]:
        write_atomic(flags["out"], content)
        remember(config, flags["out"])
    write_reports(config, receipt, flags["report"])
    if as_json:
        say_json(receipt.model_dump(exclude={"cases"}) | {"live_runs": live_runs})
    else:
        say_summary(receipt)
        say(f"Verified receipt {receipt.id}, of a run that ended at {receipt.finished_at}.")
        if live_runs:
            say(f"Not counted: {counted(live_runs, 'run')} still going.")
    return EXIT_CODES[receipt.verdict]
