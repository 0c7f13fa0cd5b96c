"""The main job: replay a suite on two models, judge both, and issue the receipt."""

from __future__ import annotations

import random
from dataclasses import replace
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Case
from swapgate_evaluator.judge import load_judge, score
from swapgate_evaluator.receipt.issue import Issued, recording
from swapgate_evaluator.receipt.model import CaseResult, Result
from swapgate_evaluator.replay import (
    RunOptions,
    case_result,
    finished_run,
    open_session,
    resolve_model,
)
from swapgate_evaluator.replay.estimate import Estimate, estimate
from swapgate_evaluator.tasks import open_runnable, perform


async def compare(
    config: Config,
    suite_path: Path,
    baseline: str,
    candidate: str,
    *,
    progress: Progress = silent,
    options: RunOptions | None = None,
    rejudge: bool = False,
) -> Issued:
    """With `rejudge`, the last run's stored answers are judged and neither model is called."""
    suite = open_runnable(suite_path)
    old, new = (
        replace(resolve_model(spec, config), stored_only=rejudge) for spec in (baseline, candidate)
    )
    models = {"baseline": old, "candidate": new}
    judge = load_judge(config, suite)
    if rejudge:
        options = replace(options or RunOptions(), resume=True)
    # Pairs stay together in a random order, so a run that stops early is still a fair sample.
    shuffled = random.sample(suite.cases, len(suite.cases))
    calls = [(case, side) for case in shuffled for side in models]
    results: dict[str, dict[str, Result]] = {case.id: {} for case in suite.cases}
    finished: dict[str, CaseResult] = {}

    async def run(call: tuple[Case, str]) -> None:
        case, side = call
        reply = await perform(config, session, f"{side}/{case.id}", models[side], case)
        pair = results[case.id]
        pair[side] = await score(judge, case, reply, session)
        if len(pair) == len(models):
            finished[case.id] = case_result(session, case, pair["baseline"], pair["candidate"])
            progress("Replaying", len(finished), len(suite.cases))

    async with open_session(config, suite, [old, new], judge.model, options) as session:
        with recording(config, suite, new.label) as issue:
            await session.each(run, calls)
            cases = [finished[case.id] for case in suite.cases]
            sides = session.info(old), session.info(new)
            return issue(finished_run(session, *sides, judge.name, judge.model, cases))


def dry_run(config: Config, suite_path: Path, baseline: str, candidate: str) -> Estimate:
    """What `compare` would cost. Needs no key, calls nothing and writes nothing."""
    suite = open_runnable(suite_path)
    specs = {"baseline": baseline, "candidate": candidate}
    models = {side: resolve_model(spec, config) for side, spec in specs.items()}
    return estimate(config, suite.cases, models, load_judge(config, suite).model)
