from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import (
    EXISTING_FILE,
    FILE,
    json_option,
    scheduler_option,
    settings,
    since_option,
    where_option,
)
from swapgate.cli.output import progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from swapgate_core.config import Config
    from swapgate_evaluator.suite import SuiteFile

_SHOWN = 15


@click.command()
@click.option("--out", required=True, type=FILE, help="The suite to write; it takes this name.")
@click.option(
    "--cases",
    metavar="N|all",
    help="How many cases to sample.  [default: 300, and enough for each busy template]",
)
@click.option("--seed", type=int, help="Draw another sample.  [default: 0]")
@click.option(
    "--model",
    "models",
    metavar="NAME|all",
    multiple=True,
    help="Whose answers are references.  [default: each template's usual model]",
)
@click.option(
    "--tools",
    type=EXISTING_FILE,
    multiple=True,
    help="Tool definitions, for calls that were recorded without theirs.",
)
@click.option(
    "--media/--no-media",
    default=None,
    help="Also draft calls with images, audio or PDFs, which are not redacted.",
)
@click.option(
    "--ner/--no-ner",
    default=None,
    help="Find people and places with a model.  [default: under dpdp-strict]",
)
@since_option
@where_option
@scheduler_option
@json_option
def command(
    out: Path,
    cases: str | None,
    seed: int | None,
    models: tuple[str, ...],
    tools: tuple[Path, ...],
    media: bool | None,
    ner: bool | None,
    since: str | None,
    where: str | None,
    as_json: bool,
) -> None:
    """Draft a suite from traffic, for a person to approve."""
    from swapgate_core.times import parse_duration
    from swapgate_evaluator.draft import build_suite

    draft = {"cases": cases, "seed": seed, "media": media, "ner": ner}
    files = [path.resolve() for path in tools]
    config = settings(draft=draft | {"models": models or None, "tools": files or None})
    age = parse_duration(since) if since else None
    with progress_bar() as progress:
        suite = build_suite(config, out, since=age, where=where, progress=progress)
    if as_json:
        _as_json(out, suite)
    else:
        _as_text(config, out, suite)


def _as_json(out: Path, suite: SuiteFile) -> None:
    clusters = [
        cluster.model_dump(include={"id", "name", "template", "share", "recorded_by", "self_test"})
        | {"cases": len(cluster.cases), "checks": [check.check for check in cluster.checks]}
        for cluster in suite.clusters
    ]
    head = suite.model_dump(include={"name", "traffic"})
    say_json(head | {"path": out, "coverage": suite.coverage, "clusters": clusters})


def _as_text(config: Config, out: Path, suite: SuiteFile) -> None:
    from swapgate_core.escape import one_line
    from swapgate_evaluator.gate.words import counted
    from swapgate_evaluator.suite import coverage_statement

    rows, weak = [], 0
    for cluster in suite.clusters:
        if test := cluster.self_test:
            weak += test.weak
            caught = f"{test.faults_caught:.0%}{' weak' if test.weak else ''}"
            size = f"{cluster.share:.1%}", len(cluster.cases)
            rows.append((one_line(cluster.name, 50), *size, f"{test.recorded_pass:.0%}", caught))
    say_table(("Cluster", "Traffic", "Cases", "Recorded pass", "Faults caught"), rows[:_SHOWN])
    if rows[_SHOWN:]:
        say(f"and {len(rows) - _SHOWN} more")
    cases = counted(sum(len(cluster.cases) for cluster in suite.clusters), "case")
    say(f"\nDrafted {cases} in {counted(len(rows), 'cluster')}. {coverage_statement(suite)}")
    if weak:
        say(f"The checks of {weak} of them are weak: add some, or use an LLM judge.", fg="yellow")
    if unsure := sum(bool(c.self_test and c.self_test.needs_judge) for c in suite.clusters):
        clusters = counted(unsure, "cluster")
        say(f"In {clusters} many answers can be right, so a judge or an oracle will decide.")
    _warn_of_small_templates(config, suite)
    say(f"{out} is pending approval. Next: swapgate review {out}")


def _warn_of_small_templates(config: Config, suite: SuiteFile) -> None:
    """Now is the time to say so: the remedy is a new draft, which needs a new review."""
    from swapgate_evaluator.gate.routes import least_cases
    from swapgate_evaluator.gate.words import counted
    from swapgate_evaluator.receipt.issue import thresholds_of
    from swapgate_evaluator.receipt.plan_wording import MORE_CASES

    sizes, least = Counter[str](), least_cases(thresholds_of(config))
    for cluster in suite.clusters:
        sizes[cluster.template or cluster.id] += len(cluster.cases)
    if small := sum(size < least for size in sizes.values()):
        text = f"`plan` cannot move {counted(small, 'template')} with fewer than {least} cases."
        say(f"{text} {MORE_CASES}", fg="yellow")
