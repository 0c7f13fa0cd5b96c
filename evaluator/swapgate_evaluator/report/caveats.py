"""What a reader should know before trusting the figures. Each line is drawn from the receipt."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from swapgate_evaluator.gate.words import counted, listed
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.evidence import evidence, needs
from swapgate_evaluator.receipt.model import Receipt


def notes(receipt: Receipt) -> dict[str, list[str]]:
    """The lists of sentences that every report has, by their headings."""
    sections = {
        "What it rests on": evidence(receipt),
        "The application will need": needs(receipt),
        "Caveats": _caveats(receipt),
    }
    return {title: lines for title, lines in sections.items() if lines}


def _caveats(receipt: Receipt) -> list[str]:
    lines = [
        *_endings(receipt),
        wording.undecided(receipt, "baseline"),
        wording.undecided(receipt, "candidate"),
        *_tasks(receipt),
        *_setup(receipt),
    ]
    return [f"{line.rstrip('.')}." for line in lines if line]


def _endings(receipt: Receipt) -> Iterator[str]:
    ended = defaultdict(list)
    for case in receipt.cases:
        if case.candidate.status not in (None, "success", "not-made"):  # `undecided` counts those
            ended[case.candidate.status].append(case.id)
    noun = "task" if receipt.kind == "eval" else "case"
    for status, ids in ended.items():
        which = f": {listed(ids)}" if receipt.suite.origin == "catalog" else ""  # others are hashes
        yield f'{counted(len(ids), noun)} ended with the status "{status}"{which}'


def _tasks(receipt: Receipt) -> Iterator[str]:
    for change, ids in receipt.changes or ():
        if ids:
            tasks = counted(len(ids), "task")
            yield f"{tasks} {change} since the saved baseline, so not compared: {listed(ids)}"
    if repeats := sum(len(case.repeats) for case in receipt.cases):
        from swapgate_evaluator.gate.tasks import is_flaky

        yield f"The pass rates and scores leave out {counted(repeats, 'repeat')}"
        if flaky := [case.id for case in receipt.cases if is_flaky(case)]:
            tasks = counted(len(flaky), "flaky task")
            yield f"{tasks} both passed and failed in this run: {listed(flaky)}"


def _setup(receipt: Receipt) -> Iterator[str]:
    judge = receipt.judge
    if judge.name == "combined" and judge.model is None:
        yield "No judge model was set, so the scores rest on keywords alone"
    for role, side in (("baseline", receipt.baseline), ("candidate", receipt.candidate)):
        if side and len(side.served) > 1 and receipt.kind in ("compare", "eval"):
            yield f"The {role} answered under several names: {listed(side.served)}"
    if receipt.spend_usd is None:
        yield "The spend is unknown, because a model has no price"
