"""The changes that a person can make to one cluster. Each returns a new cluster."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from swapgate_core.errors import InputError, NotFoundError
from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import CHECKS, Check
from swapgate_evaluator.draft import measure
from swapgate_evaluator.suite.model import ClusterEntry, SuiteFile

Item = TypeVar("Item")

_OTHER_ANSWERS = 20
SOUND = 0.5  # a check that fewer recorded answers pass fails good and bad models alike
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
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field = (
            str(fault["loc"][0]).replace("_", " ").capitalize() if fault["loc"] else "This check"
        )
        problem = "is needed" if fault["type"] == "missing" else fault["msg"]
        problem = problem.removeprefix("Value error, ").replace("Input should", "must")
        raise InputError(f"{field}: {problem.rstrip('.')}.") from error


def with_checks(suite: SuiteFile, cluster: ClusterEntry, checks: list[Check]) -> ClusterEntry:
    """It stays weak unless the checks that production's answers pass catch more than before."""
    edited = _measured(suite, cluster.model_copy(update={"checks": checks}))
    sound = [c for c in edited.checks if not c.measured or c.measured.recorded_pass >= SOUND]
    fair = edited
    if len(sound) < len(checks):
        fair = _measured(suite, cluster.model_copy(update={"checks": sound}))
    before, now = cluster.self_test, fair.self_test
    assert now
    no_better = before and before.weak and now.faults_caught <= before.faults_caught
    was_unfair = before and before.recorded_pass < SOUND
    return _weak(edited) if now.weak or (no_better and not was_unfair) else edited


def without_case(suite: SuiteFile, cluster: ClusterEntry, index: int) -> ClusterEntry:
    smaller = cluster.model_copy(update={"cases": spliced(cluster.cases, index)})
    if not 0 < len(smaller.cases) <= _LARGE:
        return smaller
    # The checks are the same, so fewer cases can only hide their weakness.
    was_weak = cluster.self_test and cluster.self_test.weak
    return _weak(_measured(suite, smaller)) if was_weak else _measured(suite, smaller)


def all_must_pass(cluster: ClusterEntry) -> bool:
    return cluster.must_pass or (bool(cluster.cases) and all(c.must_pass for c in cluster.cases))


def with_cluster_toggled(cluster: ClusterEntry) -> ClusterEntry:
    if not all_must_pass(cluster):
        return cluster.model_copy(update={"must_pass": True})
    cases = [case.model_copy(update={"must_pass": False}) for case in cluster.cases]
    return cluster.model_copy(update={"cases": cases, "must_pass": False})


def with_case_toggled(cluster: ClusterEntry, index: int) -> ClusterEntry:
    """A cluster's own mark covers every case, so sparing one hands the mark to the others."""
    cases = cluster.cases
    if cluster.must_pass:
        cases = [case.model_copy(update={"must_pass": True}) for case in cases]
    case = item_at(cases, index)
    cases = spliced(cases, index, case.model_copy(update={"must_pass": not case.must_pass}))
    return cluster.model_copy(update={"cases": cases, "must_pass": False})


def _weak(cluster: ClusterEntry) -> ClusterEntry:
    test = cluster.self_test and cluster.self_test.model_copy(update={"weak": True})
    return cluster.model_copy(update={"self_test": test})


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
