from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import (
    FILE,
    json_option,
    scheduler_option,
    settings,
    since_option,
    where_option,
)
from swapgate.cli.output import progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from swapgate_evaluator.cluster.usage import ClusterUsage, Overview

_LISTED = 40
_SKELETONS = 10


@click.command()
@click.option(
    "--topics",
    metavar="N",
    type=click.IntRange(1, 500),
    help="The most clusters in one template.  [default: up to 8, by its traffic]",
)
@click.option("--assignments", type=FILE, help="Write each call's id,template,cluster as CSV.")
@since_option
@where_option
@scheduler_option
@json_option
def command(
    topics: int | None,
    assignments: Path | None,
    since: str | None,
    where: str | None,
    as_json: bool,
) -> None:
    """Show traffic by prompt, with shares of calls and spend."""
    import msgspec

    from swapgate_core.times import parse_duration
    from swapgate_evaluator.cluster.usage import traffic_overview

    config, age = settings(), parse_duration(since) if since else None
    with progress_bar() as progress:
        overview = traffic_overview(
            config,
            since=age,
            where=where,
            topics=topics,
            assignments=assignments,
            progress=progress,
        )
    if as_json:
        say_json(msgspec.to_builtins(overview))
    elif overview.calls:
        _show(overview)
    else:
        say("No stored call is selected. `swapgate status` says what came in.")


def _show(overview: Overview) -> None:
    from swapgate_core.escape import one_line

    templates = overview.templates
    say_table(("Id", "Calls", "Share", "Spend", "Share", "Prompt"), _rows(overview))
    if rest := templates[_LISTED:]:
        calls = sum(template.calls for template in rest)
        say(f"… and {len(rest):,} more with {calls / overview.calls:.1%} of calls; see --json.")
    for template in templates[:_SKELETONS]:
        if template.skeleton != "{…}":
            say(f"\n{template.id}", bold=True)
            for message in re.split(r"\n(?=user: )", template.skeleton, maxsplit=1):
                say(f"  {one_line(message, 300)}")
    clusters = sum(len(template.clusters) for template in templates)
    say(f"\nCalls: {overview.calls:,}. Templates: {len(templates):,}. Clusters: {clusters:,}.")
    if overview.unpriced_calls:
        say(f"Spend leaves out calls of unknown cost: {overview.unpriced_calls:,}.")


def _rows(overview: Overview) -> Iterator[tuple[str, ...]]:
    for template in overview.templates[:_LISTED]:
        yield template.id, *_figures(template), template.name
        for cluster in template.clusters:
            if cluster.id != template.id:
                number = cluster.id.removeprefix(template.id)
                yield f"  {number}", *_figures(cluster), cluster.name.removeprefix(template.name)


def _figures(usage: ClusterUsage) -> tuple[str, ...]:
    spend = "unknown"
    if usage.spend_usd is not None:
        digits = 2 if usage.spend_usd >= 1 else 4
        spend = f"${usage.spend_usd:,.{digits}f}" + "+" * bool(usage.unpriced_calls)
    share = "" if usage.spend_share is None else f"{usage.spend_share:.1%}"
    return f"{usage.calls:,}", f"{usage.call_share:.1%}", spend, share
