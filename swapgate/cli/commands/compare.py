from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from swapgate.cli.common import EXISTING_FILE, FILE, json_option, settings
from swapgate.cli.output import progress_bar, say, say_json


@click.command()
@click.option("--suite", required=True, type=EXISTING_FILE, help="An approved suite.")
@click.option("--baseline", required=True, metavar="M", help="The model in production.")
@click.option("--candidate", required=True, metavar="M", help="The model to move to.")
@click.option("--judge", metavar="NAME", help="Who scores the answers.")
@click.option("--judge-model", metavar="M", help="The model that an LLM judge calls.")
@click.option("--fail-under", metavar="RATE", help="Lowest pass rate.  [default: 0.5]")
@click.option("--max-regression", metavar="RATE", help="Largest drop.  [default: 0.05]")
@click.option("--budget", metavar="USD|none", help="Hard cap on spend.  [default: 5.00]")
@click.option("--concurrency", metavar="N", help="Calls in flight over both models.")
@click.option("--out", type=FILE, help="Also write the receipt here.")
@json_option
def command(
    suite: Path, baseline: str, candidate: str, out: Path | None, as_json: bool, **flags: Any
) -> int:
    """Replay a suite on two models, gate, and sign a receipt."""
    import asyncio

    from swapgate.cli.summary import say_summary
    from swapgate_core.files import write_atomic
    from swapgate_evaluator.compare import compare
    from swapgate_evaluator.receipt.model import EXIT_CODES

    config = settings(
        budget_usd=flags["budget"],
        replay={"concurrency": flags["concurrency"]},
        judge={"name": flags["judge"], "model": flags["judge_model"]},
        gate={"fail_under": flags["fail_under"], "max_regression": flags["max_regression"]},
    )
    with progress_bar() as progress:
        receipt, path = asyncio.run(compare(config, suite, baseline, candidate, progress=progress))
    if out:
        write_atomic(out, path.read_bytes())
    if as_json:
        say_json(receipt.model_dump(exclude={"cases"}) | {"receipt": out or path})
    else:
        say_summary(receipt)
        say(f"Receipt: {out or path}")
    return EXIT_CODES[receipt.verdict]
