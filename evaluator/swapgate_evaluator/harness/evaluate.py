"""`swapgate eval`: run a suite on one model, set it beside its baseline, and issue the receipt."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.harness import baseline
from swapgate_evaluator.harness.burn import burn as burn_the_rest
from swapgate_evaluator.judge import Judge, load_judge, score
from swapgate_evaluator.outputs import require_writable
from swapgate_evaluator.receipt.issue import recording
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Repeat, Result
from swapgate_evaluator.replay import (
    RunOptions,
    Session,
    case_result,
    finished_run,
    open_session,
    resolve_model,
)
from swapgate_evaluator.tasks import is_swarm, open_runnable, perform


@dataclass(frozen=True)
class Evaluation:
    receipt: Receipt
    path: Path
    saved: Path | None  # the baseline that this run became


async def evaluate(
    config: Config,
    suite_path: Path,
    model_spec: str,
    *,
    compare: bool = False,
    save_baseline: bool = False,
    burn: bool = False,
    progress: Progress = silent,
    options: RunOptions | None = None,
) -> Evaluation:
    """A run that regressed or is incomplete is never saved as the baseline."""
    options = options or RunOptions()
    suite = open_runnable(suite_path)
    model = resolve_model(model_spec, config)
    judge = load_judge(config, suite)
    pairing = _pair(config, suite, judge, save_baseline, options.notify) if compare else None
    if save_baseline:
        require_writable(baseline.baseline_path(config, suite.name))
    results: dict[str, Result] = {}
    repeats: dict[str, list[Repeat]] = {}

    async def run(case: Case) -> None:
        reply = await perform(config, session, f"candidate/{case.id}", model, case)
        results[case.id] = await score(judge, case, reply, session)
        progress("Running tasks", len(results), len(suite.cases))

    # Swarm tasks go last, since one that does not fit the budget stops the run.
    order = sorted(random.sample(suite.cases, len(suite.cases)), key=is_swarm)
    opened = open_session(config, suite, [model], judge.model, options, identity="eval")
    async with opened as session:
        with recording(config, suite, model.label, "eval") as issue:
            await session.each(run, order)
            stopped = session.stopped  # running out of money is how repeats are meant to end
            if burn and not stopped:
                repeats = await burn_the_rest(config, session, model, judge, progress)
                if session.stopped:
                    options.notify(f"The repeats have ended. {session.stopped}")
            cases = [
                _entry(session, case, pairing, results[case.id], repeats.get(case.id, []))
                for case in suite.cases
            ]
            before = pairing.model if pairing else None
            found = finished_run(
                session, before, session.info(model), judge.name, judge.model, cases
            )
            changes = pairing.changes if pairing else None
            issued = issue(replace(found, kind="eval", stopped=stopped, changes=changes))
    keep = save_baseline and issued.receipt.verdict == "pass"
    saved = baseline.save_baseline(config, issued) if keep else None
    return Evaluation(issued.receipt, issued.path, saved)


def _pair(
    config: Config, suite: Suite, judge: Judge, saving: bool, notify: Callable[[str], None]
) -> baseline.Pairing | None:
    """A comparison with nothing would pass whatever happened, so it is refused before any spend."""
    path = baseline.baseline_path(config, suite.name)
    if not path.exists():
        if not saving:
            raise UsageError(f"There is no baseline at {path}", "Make one with --save-baseline.")
        notify(f"There is no baseline at {path} yet, so nothing is compared.")
        return None
    pairing = baseline.Pairing.of(suite.cases, baseline.read_baseline(path))
    if not (pairing.results or saving):
        raise UsageError(
            f"Every task has been added or changed since {path} was saved",
            "Make a new baseline with --save-baseline.",
        )
    saved = pairing.saved.judge
    then = _judge_text(saved.name, saved.model.model if saved.model else None)
    if then != (now := _judge_text(judge.name, judge.model.label if judge.model else None)):
        notify(f"The baseline was scored by {then} and this run is by {now}: scores may differ.")
    return pairing


def _judge_text(name: str, model: str | None) -> str:
    return f"the {name} judge" + (f" with {model}" if model else "")


def _entry(
    session: Session,
    case: Case,
    pairing: baseline.Pairing | None,
    result: Result,
    repeats: list[Repeat],
) -> CaseResult:
    entry = case_result(session, case, pairing.results.get(case.id) if pairing else None, result)
    entry.mode = "swarm" if is_swarm(case) else "single"
    entry.digest = baseline.case_digest(case)
    # A baseline goes into git, so a repeat keeps its answer only if that changed the verdict.
    for repeat in repeats:
        if repeat.verdict == result.verdict:
            repeat.output, repeat.tool_calls = None, []
    entry.repeats = list(map(session.privacy.redact, repeats))
    return entry
