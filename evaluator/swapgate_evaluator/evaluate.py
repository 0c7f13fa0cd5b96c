"""`swapgate eval`: run a suite on one model, set it beside its baseline, and issue the receipt."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate import regressed_tasks
from swapgate_evaluator.harness.perform import is_swarm
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.outputs import require_writable
from swapgate_evaluator.receipt.model import JudgeInfo, Receipt
from swapgate_evaluator.replay import RunOptions
from swapgate_evaluator.run import open_runner, resolve_variant, saved
from swapgate_evaluator.run.burn import burn as burn_the_rest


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
    suite = load_suite(config, suite_path)
    variant = resolve_variant(model_spec, config, suite)
    before = _saved_baseline(config, suite, save_baseline, options.notify) if compare else None
    if save_baseline:
        require_writable(saved.baseline_path(config, suite.name))

    async with open_runner(config, "eval", suite, [variant], options, progress) as runner:
        then, now = before and before.receipt.judge, runner.scorer.info(runner.session)
        if then and _judge_text(then) != _judge_text(now):
            options.notify(
                f"The baseline was scored by {_judge_text(then)} and this run is by "
                f"{_judge_text(now)}: scores may differ."
            )
        cases = runner.in_order(suite.cases)
        pairs = await runner.replay(cases, {"candidate": variant})
        if before:
            before.decide_repeated(pairs)
        await runner.grade(pairs)
        stopped = runner.session.stopped  # running out of money is how repeats are meant to end
        repeats = await burn_the_rest(runner, variant, pairs, progress) if burn else {}
        if runner.session.stopped and not stopped:
            options.notify(f"The repeats have ended. {runner.session.stopped}")
        entries = runner.entries(pairs)
        for case, entry in zip(cases, entries, strict=True):
            entry.baseline = before.results.get(case.id) if before else None
            entry.mode, entry.queue = "swarm" if is_swarm(case) else "single", None
            entry.digest, entry.repeats = saved.case_digest(case), repeats.get(case.id, [])
        issued = runner.issue(
            "eval",
            entries,
            baseline=before and before.model,
            candidate=runner.info(variant),
            stopped=stopped,
            changes=before and before.changes,
        )
    complete = all(entry.candidate.decided for entry in entries)
    keep = save_baseline and complete and not regressed_tasks(entries)
    return Evaluation(*issued, saved.save_baseline(config, issued) if keep else None)


def _saved_baseline(
    config: Config, suite: Suite, saving: bool, notify: Callable[[str], None]
) -> saved.SavedBaseline | None:
    """A comparison with nothing would pass whatever happened, so it is refused before any spend."""
    path = saved.baseline_path(config, suite.name)
    if not path.exists():
        if not saving:
            raise UsageError(f"There is no baseline at {path}", "Make one with --save-baseline.")
        notify(f"There is no baseline at {path} yet, so nothing is compared.")
        return None
    before = saved.SavedBaseline.of(suite.cases, saved.read_baseline(path))
    if len(before.changes.added + before.changes.changed) == len(suite.cases) and not saving:
        raise UsageError(
            f"Every task has been added or changed since {path} was saved",
            "Make a new baseline with --save-baseline.",
        )
    return before


def _judge_text(judge: JudgeInfo) -> str:
    return f"the {judge.name} judge" + (f" with {judge.model.model}" if judge.model else "")
