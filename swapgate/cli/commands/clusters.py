from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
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

Pairs = Sequence[tuple[str, str]]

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
@click.option(
    "--prompts",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each template here as prompt files with {slots}, for compare --prompt.",
)
@click.option("--name", nargs=2, multiple=True, metavar="ID NAME", help="Name a template.")
@click.option(
    "--merge", nargs=2, multiple=True, metavar="ID INTO", help="Count one template as another."
)
@click.option(
    "--split",
    nargs=2,
    multiple=True,
    metavar="ID TEXT",
    help="Make a template of the calls whose prompt holds TEXT.",
)
@click.option("--reset", multiple=True, metavar="ID", help="Undo a name, merge or split.")
@since_option
@where_option
@scheduler_option
@json_option
def command(
    topics: int | None,
    assignments: Path | None,
    prompts: Path | None,
    name: Pairs,
    merge: Pairs,
    split: Pairs,
    reset: Sequence[str],
    since: str | None,
    where: str | None,
    as_json: bool,
) -> None:
    """Show traffic by prompt, with shares of calls and spend.

    Names, merges and splits are kept in the data folder, and hold for every command.
    """
    import msgspec

    from swapgate_core.times import parse_duration
    from swapgate_evaluator.cluster import edits
    from swapgate_evaluator.cluster.usage import traffic_overview

    config, age = settings(), parse_duration(since) if since else None
    for template in reset:
        edits.reset(config, template)
    for pairs, edit in ((merge, edits.merge), (split, edits.split), (name, edits.rename)):
        for template, value in pairs:
            edit(config, template, value)
    with progress_bar() as progress:
        overview = traffic_overview(
            config,
            since=age,
            where=where,
            topics=topics,
            assignments=assignments,
            prompts=prompts,
            progress=progress,
        )
    if as_json:
        say_json(msgspec.to_builtins(overview))
    elif overview.calls:
        _show(overview)
        if prompts:
            say(f"The prompt files are in {prompts}, named by template id.")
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
            earlier = f" (edited from {template.edited_from})" if template.edited_from else ""
            say(f"\n{template.id}{earlier}", bold=True)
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
