"""Which pairs a person should rule on next, and how many more a verdict needs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.model import Thresholds
from swapgate_evaluator.gate.rule import Gate
from swapgate_evaluator.gate.tally import is_decided
from swapgate_evaluator.results import CaseResult, Result, Role

Ruling = Literal["pass", "fail"]
Rulings = Mapping[tuple[str, Role], Ruling]
"""A verdict for each answer that was ruled on, by case id and side."""

_ROLES: tuple[Role, ...] = ("baseline", "candidate")


class Agreement(NamedTuple):
    """Of the answers that both a judge and a person ruled on."""

    agreed: int
    answers: int


def review_order(cases: Sequence[CaseResult]) -> list[CaseResult]:
    """Those that nobody has decided, then the judge's. Each lot is in its random order."""
    lots = [
        (0 if case.queue != "judge" and _awaits_person(case) else 1, case.draw, place)
        for place, case in enumerate(cases)
        if not case.erased and (case.queue in ("person", "judge") or _awaits_person(case))
    ]
    return [cases[place] for *_, place in sorted(lots)]


def _awaits_person(case: CaseResult) -> bool:
    sides = (case.baseline, case.candidate)
    waits = any(r and "needs-review" in (r.verdict, r.overruled) for r in sides)
    return waits or case.queue == "person"


def with_rulings(
    cases: Sequence[CaseResult], rulings: Rulings, by: str = "a person"
) -> list[CaseResult]:
    """The cases with a person's verdicts in place of the earlier ones."""
    ruled = []
    for case in cases:
        sides: dict[str, object] = {
            side: _overruled(getattr(case, side), rulings[case.id, side], by)
            for side in _ROLES
            if (case.id, side) in rulings
        }
        ruled.append(case.model_copy(update=sides | {"decided_by": "person"}) if sides else case)
    return ruled


def _overruled(result: Result, verdict: Ruling, by: str) -> Result:
    changes = {
        "verdict": verdict,
        "overruled": result.overruled or result.verdict,
        "broken": result.broken and verdict == "fail",
        # The judge's score goes with the judge's verdict, or it could still fail an `eval`.
        "score": result.score if verdict == result.verdict else None,
        "probability": None,
        "reasons": [f"ruled {verdict} by {by}", *result.reasons],
    }
    return result.model_copy(update=changes)


def agreement(cases: Sequence[CaseResult]) -> Agreement:
    both = [
        result.verdict == result.overruled
        for case in cases
        if case.queue == "judge"
        for result in (case.baseline, case.candidate)
        if result and result.overruled in ("pass", "fail")
    ]
    return Agreement(sum(both), len(both))


def more_reviews(
    cases: Sequence[CaseResult], thresholds: Thresholds, templates: Mapping[str, Template]
) -> int | None:
    """About how many more pairs give a verdict, if they go as the reviewed ones did.

    With none reviewed it supposes that both answers are good. None if no number would do.
    """
    queue = review_order(cases)
    done = [case for case in queue if case.decided_by == "person" and is_decided(case)]
    ids = {case.id for case in done}
    waiting = [case for case in queue if case.id not in ids]
    pattern: list[tuple[Ruling, ...]] = [
        tuple("pass" if r and r.verdict == "pass" else "fail" for r in (c.baseline, c.candidate))
        for c in done
    ] or [("pass", "pass")]

    def settles(count: int) -> bool:
        rulings: Rulings = {
            (case.id, side): verdict
            for case, verdicts in zip(waiting[:count], cycle(pattern))
            for side, verdict in zip(_ROLES, verdicts, strict=True)
            if (result := getattr(case, side)) and result.answered and not result.broken
        }
        gate = Gate(with_rulings(cases, rulings), thresholds, templates)
        return gate.decide().verdict != "inconclusive"

    enough = 1  # the answer is usually small, and each try costs more the larger it is
    while not settles(enough):
        if enough >= len(waiting):
            return None
        enough *= 4
    return bisect_left(range(enough), True, lo=enough // 4, key=settles)
