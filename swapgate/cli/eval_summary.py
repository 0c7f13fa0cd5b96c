"""An `eval` in the terminal: how each layer did, what regressed, and what is flaky."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from swapgate.cli.output import say, say_table
from swapgate.cli.summary import say_evidence, say_verdict
from swapgate_core.escape import one_line
from swapgate_evaluator.gate import regressed_tasks
from swapgate_evaluator.gate.tasks import is_flaky
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Result
from swapgate_evaluator.report.layers import Score, layers

_LISTED = 25
_WIDTH = 240


def say_evaluation(receipt: Receipt) -> None:
    say_verdict(receipt)
    say()
    _say_layers(receipt)

    regressed = regressed_tasks(receipt.cases)
    named = {case.id for case in regressed}
    others = [c for c in receipt.cases if c.candidate.verdict != "pass" and c.id not in named]
    _say_tasks("Regressed", regressed, _regression)
    _say_tasks("Did not pass", others, lambda case: _outcome(case.candidate))
    for change, ids in receipt.changes or ():
        if ids:
            say(f"\n{change.title()} since the baseline", bold=True)
            say(f"  {', '.join(one_line(task_id) for task_id in ids)}")
    if repeats := sum(len(case.repeats) for case in receipt.cases):
        flaky = [case for case in receipt.cases if is_flaky(case)]
        _say_tasks("Flaky", flaky, _flakiness)
        say(f"\n{counted(repeats, 'repeat')} found {counted(len(flaky), 'flaky task')}.")
    say_evidence(receipt)
    say(f"\n{wording.spend(receipt) or 'The spend is unknown: a model has no price.'}")


def _say_layers(receipt: Receipt) -> None:
    scores = [*layers(receipt), Score.of("all", receipt.cases)]
    rows = [(one_line(score.name, 60), score.passes, score.average) for score in scores]
    say_table(["layer" if receipt.suite.origin == "catalog" else "prompt", "passed", "score"], rows)


def _say_tasks(title: str, cases: Sequence[CaseResult], why: Callable[[CaseResult], str]) -> None:
    if cases:
        say(f"\n{title}", bold=True)
    for case in cases[:_LISTED]:
        say(f"  {one_line(case.id)}: {one_line(why(case), _WIDTH)}")
    if len(cases) > _LISTED:
        say(f"  and {len(cases) - _LISTED:,} more, in the receipt")


def _regression(case: CaseResult) -> str:
    assert case.baseline
    return f"{_mark(case.baseline)} to {_outcome(case.candidate)}"


def _outcome(result: Result) -> str:
    return _mark(result) + (f", {'; '.join(result.reasons)}" if result.reasons else "")


def _mark(result: Result) -> str:
    if result.status not in (None, "success"):
        return result.status
    return result.verdict + ("" if result.score is None else f" at {result.score:.2f}")


def _flakiness(case: CaseResult) -> str:
    passed = sum(repeat.verdict == "pass" for repeat in case.repeats)
    odd = next(
        repeat.id
        for repeat in case.repeats
        if repeat.decided and repeat.verdict != case.candidate.verdict
    )
    return (
        f"{case.candidate.verdict} at first, then passed {passed} of "
        f"{counted(len(case.repeats), 'repeat')}; see {odd}"
    )
