"""Amended prompts for a cheaper candidate that failed a template.

They are made from and chosen on the first of the template's cases, and gated on the rest, which
they never saw.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from swapgate_core.chat import text_of
from swapgate_core.errors import UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.case import Case
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.plan.amendments import Amendment, amendments
from swapgate_evaluator.plan.search import Search, relative_cost
from swapgate_evaluator.plan.trial import Tried
from swapgate_evaluator.prompts import Rewrite
from swapgate_evaluator.run import Pair, Variant
from swapgate_evaluator.run.variant import describe_change

_MOST_TUNING, _LEAST_TUNING = 32, 8  # independent cases
_NOT_SHOWN = "It is made from recorded cases, so only the file has its text."


async def repair(search: Search) -> None:
    failed = [tried for tried in search.tried if tried.trial.verdict == "fail"]
    tuning = min(search.spare_draws, _MOST_TUNING)
    for tried in failed:
        if relative_cost(tried) >= min(search.best_cost, 1) or search.runner.session.stopped:
            continue
        if tuning < _LEAST_TUNING:
            more = _LEAST_TUNING - tuning
            tried.trial.reason += f" A repair needs {more} more cases to choose its prompt on."
        elif problem := await _repair(search, tried, search.draws[tuning]):
            tried.trial.reason += f" {problem}"


async def _repair(search: Search, failed: Tried, first_draw: int) -> str | None:
    """Why no amended prompt went to the gate, if none did."""
    from swapgate_evaluator.cluster.prompt_files import common_prompt  # which loads numpy

    runner, variant = search.runner, failed.variant
    firsts = [text_of(variant.request(case.request).messages[0]) for case in search.cases]
    if (prompt := common_prompt(firsts)) is None:
        return "Its requests share no prompt to repair."
    cases = [c for c in search.cases if runner.draws[c.id] < first_draw and not c.must_pass]
    before = await _replay(search, cases, variant)
    made = await amendments(runner, prompt, [pair for pair in before if _net(pair) < 0])
    # A case that a prompt quotes would flatter it.
    quoted = {case.id for amendment in made for case in amendment.quoted}
    cases = [case for case in cases if case.id not in quoted]
    best, best_score = None, sum(_net(pair) for pair in before if pair.case.id not in quoted)
    for amendment in sorted(made, key=lambda amendment: len(amendment.prompt)):
        try:
            edit = Rewrite(prompt, amendment.prompt).request
        except UsageError:  # a rewrite made up a slot
            continue
        amended = replace(variant, edits=[*variant.edits, edit])
        if (score := sum(map(_net, await _replay(search, cases, amended)))) > best_score:
            best, best_score = (amendment, amended), score
    if best is None:
        return "No amended prompt did better."
    amendment, amended = best
    tried = await search.try_candidate(amended, first_draw)
    search.tried.append(tried)
    if tried.trial.verdict == "pass":
        tried.variant = _written(search, amended, prompt, amendment)
    return None


async def _replay(search: Search, cases: Sequence[Case], variant: Variant) -> list[Pair]:
    runner = search.runner
    pairs = await runner.replay(
        cases, {"baseline": search.baseline, "candidate": variant}, silent=True
    )
    await runner.grade(pairs, silent=True)
    return pairs


def _net(pair: Pair) -> int:
    """1 if only the candidate passes, and -1 if only the baseline does."""
    passed = {role: result.verdict == "pass" for role, result in pair.results.items()}
    return passed["candidate"] - passed["baseline"]


def _written(search: Search, variant: Variant, prompt: str, amendment: Amendment) -> Variant:
    """Leave the prompt in files that `--prompt OLD=NEW` takes, for a person to adopt."""
    config, model = search.runner.config, re.sub(r"[^\w.-]+", "-", variant.label.split("@http")[0])
    name = re.sub(r"[^\w-]+", "-", search.template)
    old, new = config.plan.repairs / f"{name}.old.txt", config.plan.repairs / f"{name}.{model}.txt"
    for path, text, cases in ((old, prompt, ()), (new, amendment.prompt, amendment.quoted)):
        write_atomic(path, text + "\n")
        remember(config, path, [event for case in cases for event in case.events])
    old_file, new_file = (f"{path.parent.name}/{path.name}" for path in (old, new))
    templates = [search.template] * len(search.cases)
    change = describe_change(prompt, amendment.prompt, old_file, new_file, templates)
    if amendment.kind != "instruction":
        change.diff = _NOT_SHOWN
    return replace(variant, prompts=[*variant.prompts, change])
