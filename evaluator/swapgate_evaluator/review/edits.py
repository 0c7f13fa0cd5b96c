"""The changes that a person can make to one cluster. Each returns a new cluster."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, TypeVar

from swapgate_core.errors import InputError, NotFoundError
from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import CHECKS, Check
from swapgate_evaluator.draft import measure
from swapgate_evaluator.suite.model import ClusterEntry, SuiteFile

Item = TypeVar("Item")

_OTHER_ANSWERS = 20
_LARGE = 300  # cases; one fewer among more barely moves a rate


def item_at(items: Sequence[Item], index: int) -> Item:
    if index not in range(len(items)):
        raise NotFoundError("That is no longer in the suite.")
    return items[index]


def spliced(items: Sequence[Item], index: int, *replacement: Item) -> list[Item]:
    item_at(items, index)
    return [*items[:index], *replacement, *items[index + 1 :]]


def read_check(fields: dict[str, Any]) -> Check:
    if not (kind := CHECKS.get(str(fields.get("check")))):
        raise InputError(f"A check is one of {', '.join(CHECKS)}.")
    return kind.model_validate(fields)


def with_checks(suite: SuiteFile, cluster: ClusterEntry, checks: list[Check]) -> ClusterEntry:
    return _measured(suite, cluster.model_copy(update={"checks": checks}))


def without_case(suite: SuiteFile, cluster: ClusterEntry, index: int) -> ClusterEntry:
    smaller = cluster.model_copy(update={"cases": spliced(cluster.cases, index)})
    return _measured(suite, smaller) if 0 < len(smaller.cases) <= _LARGE else smaller


def with_case_toggled(cluster: ClusterEntry, index: int) -> ClusterEntry:
    """A cluster's own mark covers every case, so sparing one hands the mark to the others."""
    cases = cluster.cases
    if cluster.must_pass:
        cases = [case.model_copy(update={"must_pass": True}) for case in cases]
    case = item_at(cases, index)
    cases = spliced(cases, index, case.model_copy(update={"must_pass": not case.must_pass}))
    return cluster.model_copy(update={"cases": cases, "must_pass": False})


def _measured(suite: SuiteFile, cluster: ClusterEntry) -> ClusterEntry:
    others = [other for other in suite.clusters if other.id != cluster.id]
    answers = _answers([other for other in others if other.template == cluster.template])
    # With no second answer, the hardest fault would go untried and a weak rubric look strong.
    if not answers and len(cluster.cases) == 1:
        answers = _answers(others)
    return measure(cluster, answers)


def _answers(clusters: list[ClusterEntry]) -> list[Answer]:
    recorded = (case.recorded for cluster in clusters for case in cluster.cases)
    return list(itertools.islice(filter(None, recorded), _OTHER_ANSWERS))
