"""The main job: replay a suite on two variants, judge both, and issue the receipt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate import Gate
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.receipt.issue import Issued, thresholds_of
from swapgate_evaluator.replay import RunOptions
from swapgate_evaluator.run import PromptPaths, Variant, open_runner, resolve_variant, select
from swapgate_evaluator.run.selection import restrict


@dataclass(frozen=True)
class Scope:
    """What a run is narrowed to, and what its candidates are sent differently."""

    templates: Sequence[str] = ()
    prompts: Sequence[PromptPaths] = ()
    rejudge: bool = False  # take the last run's answers, and replay nothing


async def compare(
    config: Config,
    suite_path: Path,
    baseline: str,
    candidate: str | None,
    scope: Scope | None = None,
    *,
    progress: Progress = silent,
    options: RunOptions | None = None,
) -> Issued:
    """With no candidate, the baseline is compared with itself under the changed prompts."""
    scope = scope or Scope()
    suite, (old, new) = prepare(
        config, suite_path, baseline, list(filter(None, [candidate])), scope
    )
    if scope.rejudge:
        options = replace(options or RunOptions(), resume=True)

    def settled() -> bool:
        gate = Gate(runner.entries(pairs), thresholds_of(config), suite.templates)
        return gate.decide().verdict != "inconclusive"

    async with open_runner(config, "compare", suite, [old, new], options, progress) as runner:
        cases = runner.in_order(suite.cases)
        pairs = await runner.replay(cases, {"baseline": old, "candidate": new})
        await runner.grade(pairs, settled)
        sides = {"baseline": runner.info(old), "candidate": runner.info(new)}
        return runner.issue("compare", runner.entries(pairs), **sides)


def prepare(
    config: Config, suite_path: Path, baseline: str, candidates: Sequence[str], scope: Scope
) -> tuple[Suite, list[Variant]]:
    """The cases that will run, and the variants, of which the baseline is the first."""
    if not (candidates or scope.prompts):
        raise UsageError("There is nothing to compare with", "Give --candidate or --prompt.")
    suite = select(load_suite(config, suite_path), scope.templates)
    old = resolve_variant(baseline, config, suite, baseline=True, stored_only=scope.rejudge)
    variants = [
        resolve_variant(
            spec, config, suite, scope.prompts, baseline=spec == baseline, stored_only=scope.rejudge
        )
        for spec in candidates or [baseline]
    ]
    if scope.prompts and [variant.label for variant in variants] == [old.label]:
        # Cases that neither side changes would only water down a drop in the others.
        suite = restrict(suite, lambda c: variants[0].request(c.request) != old.request(c.request))
        if not suite.cases:
            raise UsageError("The new prompt is the same as the old one", "Edit it first.")
    return suite, [old, *variants]
