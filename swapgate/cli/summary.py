"""A receipt in the terminal."""

from __future__ import annotations

from swapgate.cli.output import say
from swapgate_core.escape import one_line
from swapgate_evaluator.receipt.model import Receipt

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_EXAMPLES = 5


def say_summary(receipt: Receipt) -> None:
    say(receipt.verdict.upper(), fg=_COLOURS[receipt.verdict], bold=True)
    for reason in filter(None, [*receipt.reasons, receipt.stopped]):
        say(f"  {reason}")
    for side in filter(None, (receipt.baseline, receipt.candidate)):
        say(f"  {side.pass_rate:6.1%}  {side.model}")
    broke = [
        case
        for case in receipt.cases
        if case.baseline and (case.baseline.verdict, case.candidate.verdict) == ("pass", "fail")
    ]
    if broke:
        say(f"{len(broke)} of {len(receipt.cases)} cases broke:")
    for case in broke[:_EXAMPLES]:
        say(f"  {one_line(case.prompt)}\n    {'; '.join(case.candidate.reasons)}")
