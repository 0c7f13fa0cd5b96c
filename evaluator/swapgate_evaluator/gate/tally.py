"""Counting outcomes, with the undecided calls taken both ways."""

from __future__ import annotations

import copy
import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from swapgate_evaluator.gate.paired import Pairs
from swapgate_evaluator.results import CaseResult, Queue, Result, Role


class Span(NamedTuple):
    """The least and the most that a count can be. They are equal once it is known."""

    least: int
    most: int


class Passes(NamedTuple):
    """How many of a unit's cases each model passes."""

    baseline: Span
    candidate: Span


class Unit(NamedTuple):
    """What is drawn and gated as one: a conversation, or a case that stands alone."""

    template: str
    size: int
    queue: Queue | None
    draw: int
    passes: Passes
    judged: Passes  # before any person ruled
    reviewed: bool  # a person has ruled on every answer that was graded


def units_of(cases: Sequence[CaseResult]) -> list[Unit]:
    """In the order of their draws."""
    return [_unit([cases[place] for place in group]) for group in _places_by_unit(cases)]


def _places_by_unit(cases: Sequence[CaseResult]) -> list[list[int]]:
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for place, case in enumerate(cases):
        groups[(case.template, case.conversation) if case.conversation else place].append(place)
    return sorted(groups.values(), key=lambda group: cases[group[0]].draw)


class Tally:
    """Cases and their units, kept in step as results come in."""

    def __init__(self, cases: Sequence[CaseResult]) -> None:
        self.cases, self.units = list(cases), units_of(cases)
        self._groups = _places_by_unit(cases)
        self._places = {
            cases[place].id: (place, unit)
            for unit, group in enumerate(self._groups)
            for place in group
        }

    def __getitem__(self, case_id: str) -> CaseResult:
        return self.cases[self._places[case_id][0]]

    def copy(self) -> Tally:
        other = copy.copy(self)
        other.cases, other.units = [*self.cases], [*self.units]
        return other

    def record(self, case_id: str, baseline: Result, candidate: Result) -> bool:
        """Whether that changed the case. The earlier entry is left as it was, for any copy."""
        place, unit = self._places[case_id]
        if (case := self.cases[place]).baseline is baseline and case.candidate is candidate:
            return False
        self.cases[place] = case.model_copy(update={"baseline": baseline, "candidate": candidate})
        self.units[unit] = _unit([self.cases[other] for other in self._groups[unit]])
        return True


def _unit(cases: list[CaseResult]) -> Unit:
    first, before, after = cases[0], cases[0].baseline, cases[0].candidate
    if len(cases) == 1 and before and not (before.overruled or after.overruled):  # nearly all
        passes = _passes_of_one(before.verdict, after.verdict)
        return Unit(first.template, 1, first.queue, first.draw, passes, passes, False)
    queues = {case.queue for case in cases}
    queue = next((name for name in _QUEUES if name in queues), None)
    sides = [case.baseline for case in cases], [case.candidate for case in cases]
    passes = judged = Passes(*(_count(r and r.verdict for r in side) for side in sides))
    reviewed = False
    if any(r and r.overruled for side in sides for r in side):
        judged = Passes(*(_count(r and (r.overruled or r.verdict) for r in s) for s in sides))
        graded = (r for case in cases if case.queue for r in (case.baseline, case.candidate))
        reviewed = all(r and (r.overruled or r.broken) for r in graded)
    return Unit(first.template, len(cases), queue, first.draw, passes, judged, reviewed)


_QUEUES: tuple[Queue, ...] = ("person", "judge", "replay")


@functools.cache
def _passes_of_one(baseline: str, candidate: str) -> Passes:
    return Passes(_count([baseline]), _count([candidate]))


def _count(verdicts: Iterable[object]) -> Span:
    least = most = 0
    for verdict in verdicts:
        least += verdict == "pass"
        most += verdict != "fail"
    return Span(least, most)


def case_drop(unit: Unit, passes: Passes) -> Span:
    """The cases that broke, less those that were fixed."""
    before, after = passes
    return Span(before.least - after.most, before.most - after.least)


def unit_drop(unit: Unit, passes: Passes) -> Span:
    """1 if only the baseline passes the whole unit, and -1 if only the candidate does."""
    before, after = passes
    return Span(
        (before.least == unit.size) - (after.most == unit.size),
        (before.most == unit.size) - (after.least == unit.size),
    )


def misses(unit: Unit, passes: Passes) -> Span:
    return Span(unit.size - passes.candidate.most, unit.size - passes.candidate.least)


def read(units: Sequence[Unit], *, favour: Role) -> Pairs:
    """Count as if the undecided calls of the favoured model passed, and the other's failed."""
    drops = [unit_drop(unit, unit.passes)[favour == "baseline"] for unit in units]
    return Pairs(len(units), drops.count(1), drops.count(-1))


def read_decided(units: Sequence[Unit]) -> Pairs:
    drops = [least for least, most in (unit_drop(u, u.passes) for u in units) if least == most]
    return Pairs(len(drops), drops.count(1), drops.count(-1))


def is_decided(case: CaseResult) -> bool:
    return case.candidate.decided and (case.baseline is None or case.baseline.decided)


def has_broken(case: CaseResult) -> bool:
    before = case.baseline
    return before is not None and (before.verdict, case.candidate.verdict) == ("pass", "fail")


def results_of(cases: Sequence[CaseResult], side: Role) -> list[Result]:
    results = (case.baseline if side == "baseline" else case.candidate for case in cases)
    return [result for result in results if result]


def pass_rate(results: Sequence[Result]) -> Fraction:
    return Fraction(sum(result.verdict == "pass" for result in results), len(results) or 1)


def by_template(cases: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.template].append(case)
    return dict(groups)


def units_by_template(units: Sequence[Unit]) -> dict[str, list[Unit]]:
    groups = defaultdict(list)
    for unit in units:
        groups[unit.template].append(unit)
    return dict(groups)


def exact(number: float) -> Fraction:
    """The decimal that was written, not the double nearest to it."""
    return Fraction(str(number))
