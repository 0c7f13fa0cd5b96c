"""Rare decisions, such as the few comments that a moderator flags.

A model that never makes them loses too few points to fail on the average, so a few of them become
a template of their own, which the gate tests by itself. Only a few, because production is often
wrong on rare answers: a small template fails only if most of its cases regress.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping, Sequence

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.cluster import Cluster
from swapgate_evaluator.draft.learn.json_answers import MIN_ANSWERS
from swapgate_evaluator.draft.sample import CASES_TO_FAIL
from swapgate_evaluator.draft.template import draft_template
from swapgate_evaluator.suite.model import ClusterEntry

_RARE = 0.1


def rare_cases(cases: Sequence[Case], drafted: Sequence[ClusterEntry]) -> list[Case] | None:
    """The cases of a template that were decided otherwise, if nearly all were decided alike."""
    if sum(len(cluster.cases) for cluster in drafted) < MIN_ANSWERS:
        return None
    largest = max(drafted, key=lambda cluster: len(cluster.cases))
    for usual in cases[:3]:
        if checks := [c for c in largest.checks if c.applies(usual) and c.decides(usual)]:
            if sum(_differs(case, usual, checks) for case in cases[:MIN_ANSWERS]) > MIN_ANSWERS / 3:
                continue
            found = [case for case in cases if _differs(case, usual, checks)]
            if len(found) <= _RARE * len(cases):
                return found
    return None


def _differs(case: Case, usual: Case, checks: Sequence[Check]) -> bool:
    return any(case.recorded and check.fault(case.recorded, usual) for check in checks)


def with_rare_decisions(
    cases: Sequence[Case], drafted: list[ClusterEntry], clusters: Mapping[str, Cluster]
) -> list[ClusterEntry]:
    """The template drafted again, with as many cases and the same share of calls."""
    found = rare_cases(cases, drafted) or []
    if len(found) <= CASES_TO_FAIL / 2:
        return drafted
    parent = clusters[found[0].cluster]
    key, name = f"{parent.template}.rare", f"Rare decisions of {parent.template_name}"
    rare = {case.id for case in found[:CASES_TO_FAIL]}
    moved = [dataclasses.replace(c, cluster=key) if c.id in rare else c for c in cases]
    before = [case.id for cluster in drafted for case in cluster.cases]
    staying = set(before) - rare
    others = [case for case in cases if case.id in staying][: len(before) - len(rare)]
    shares = _shares(drafted, {case.cluster for case in others}, key, len(found) / len(cases))
    known = {**clusters, key: Cluster(key, name, key, name, parent.skeleton)}
    return list(draft_template(moved, rare | {case.id for case in others}, known, shares))


def _shares(
    drafted: Sequence[ClusterEntry], kept: Collection[str], rare: str, rate: float
) -> dict[str, float]:
    total = sum(cluster.share for cluster in drafted)
    shares = {cluster.id: cluster.share for cluster in drafted if cluster.id in kept}
    scale = (1 - rate) * total / sum(shares.values())
    return {key: share * scale for key, share in shares.items()} | {rare: rate * total}
