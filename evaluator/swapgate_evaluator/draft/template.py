"""Drafting the clusters of one template, from their own answers or from the template's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import is_kind
from swapgate_evaluator.checks.fields import Fields
from swapgate_evaluator.checks.json_values import JsonValues
from swapgate_evaluator.checks.label import Label
from swapgate_evaluator.cluster import Cluster
from swapgate_evaluator.draft.learn import (
    TemplateTraits,
    draft_checks,
    passes_recorded,
    rubric_in_words,
)
from swapgate_evaluator.draft.learn.json_answers import MIN_ANSWERS
from swapgate_evaluator.draft.self_test import measure
from swapgate_evaluator.draft.sharing import split_shared
from swapgate_evaluator.suite.model import ClusterEntry

_FITS = 0.9
_MAX_ANSWERS = 300  # answers; more would not change the draft


def draft_template(
    cases: Sequence[Case],
    in_suite: Collection[str],
    clusters: Mapping[str, Cluster],
    shares: Mapping[str, float],
) -> Iterator[ClusterEntry]:
    """`cases` are in random order. All are learned from, and those `in_suite` are written."""
    template = _Template(cases)
    topics = defaultdict(list)
    for case in cases:
        topics[case.cluster].append(case)
    others = [case.recorded for case in cases[:MIN_ANSWERS] if case.recorded]
    for key, members in topics.items():
        if not (kept := [case for case in members if case.id in in_suite]):
            continue
        checks = template.checks_for(members)
        kept = sorted(kept, key=lambda case: case.id)
        checks = [check for check in checks if any(map(check.applies, kept))]
        cluster, (shared, entries) = clusters[key], split_shared(kept)
        entry = ClusterEntry(
            id=key,
            name=cluster.name or key,
            template=cluster.template,
            template_name=None if cluster.template_name == cluster.name else cluster.template_name,
            share=float(f"{shares[key]:.6g}"),
            rubric=rubric_in_words(checks),
            checks=checks,
            shared=shared,
            cases=entries,
        )
        yield measure(entry, others)


class _Template:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._traits = TemplateTraits.of(cases)
        self._checks = draft_checks(_answers_to_learn_from(cases), self._traits)

    def checks_for(self, members: Sequence[Case]) -> list[Check]:
        """A cluster's own checks if it has enough answers or differs from the rest."""
        if len(members) == len(self._cases) <= _MAX_ANSWERS:
            return self._checks
        # A topic may get one label only, but the template's other labels are still well formed.
        labelled = any(isinstance(check, Label | Fields | JsonValues) for check in self._checks)
        if (labelled or len(members) < MIN_ANSWERS) and self._fits(members):
            return self._checks
        return draft_checks(_answers_to_learn_from(members), self._traits)

    def _fits(self, members: Sequence[Case]) -> bool:
        return all(passes_recorded(check, members) >= _FITS for check in self._checks)


def _answers_to_learn_from(cases: Sequence[Case]) -> list[Case]:
    """Some of each kind, so that a rare kind, such as a denied call, still gets its checks."""
    sorts = defaultdict(list)
    for case in cases:
        sort = bool(case.denied), bool(case.request.tools), is_kind(case.recorded, "text")
        sorts[sort].append(case)
    return [case for alike in sorts.values() for case in alike[:_MAX_ANSWERS]]
