"""`--dry-run`: what a run would cost, and what would leave for which host."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, astuple
from itertools import chain
from pathlib import Path
from typing import Any

from swapgate.cli.output import say, say_json, say_table
from swapgate_core.config import Config
from swapgate_core.errors import Exit
from swapgate_core.redaction.kinds import Kind
from swapgate_evaluator.compare import Scope, prepare
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.replay.outbound import HostSummary, summarize, write_requests
from swapgate_evaluator.run.estimate import DryRun, Estimate


def dry_run(
    config: Config,
    suite: Path,
    baseline: str,
    candidates: Sequence[str],
    scope: Scope,
    flags: dict[str, Any],
) -> int:
    """Needs no key and calls nothing."""
    planned = DryRun(config, *prepare(config, suite, baseline, candidates, scope))
    estimate = planned.estimate()
    hosts = summarize(config, chain(planned.replays(), planned.gradings))
    if path := flags["requests"]:
        written = write_requests(config, planned.replays(), path)
        remember(config, path)
        say(f"Wrote {counted(written, 'request')} to {path}.", err=True)
    if flags["as_json"]:
        say_json(asdict(estimate) | {"hosts": list(map(asdict, hosts))})
        return Exit.PASS
    _say_estimate(estimate)
    for host in hosts:
        _say_host(host)
    if any(Kind.NAME in host.remaining for host in hosts):
        say("\nNames may also be of public figures or things. `build-evals --ner` hides more.")
    return Exit.PASS


def _say_host(host: HostSummary) -> None:
    cases, requests = counted(host.cases, "case"), counted(host.requests, "request")
    say(f"\n{host.host} would get {cases} in {requests}, {host.bytes:,} bytes")
    say(f"  Models: {', '.join(host.models)}")
    say(f"  Pseudonyms, sent as stand-ins: {_counts(host.pseudonyms)}")
    say(f"  Media, sent unread: {_counts(host.media)}")
    say(f"  Likely personal data that remains:{'' if host.remaining else ' none found'}")
    for kind, left in host.remaining.items():
        such_as = ", ".join(left.examples)
        say(f"    {left.values} {kind} in {counted(left.cases, 'case')}, such as {such_as}")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "none"


def _say_estimate(estimate: Estimate) -> None:
    rows = (
        (*astuple(line)[:-1], "unknown" if line.cost_usd is None else f"${line.cost_usd:.4f}")
        for line in estimate.lines
    )
    say_table(("Role", "Model", "Calls", "Input tokens", "Output tokens", "Cost"), rows)
    cost, budget = estimate.cost_usd, estimate.budget_usd
    if cost is None:
        say("A price is unknown. Set input_price and output_price under [models] in the config.")
    elif budget is None:
        say(f"Estimated cost: ${cost:.4f}, with no budget.")
    else:
        fit = "within" if cost <= budget else "which could stop early at"
        say(f"Estimated cost: ${cost:.4f}, {fit} the budget of ${budget:g}.")
    if len(estimate.lines) > 2:
        say("That supposes every call is needed. Grading and plans stop once the outcome is clear.")
