"""Choosing whole conversations, stratified by cluster."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from swapgate_evaluator.draft.conversations import LONGEST_SESSION, TrafficCounts, Turn

_DEFAULT_CASES = 300

CASES_TO_FAIL = 10
"""Cases that let the gate show, among ten templates or so, that one of them broke."""

_CASES_TO_PASS = 100
"""Conversations that let the gate show that one template did not get worse."""

_WORTH_DECIDING = 0.01  # a template's share of calls


def choose(
    counts: TrafficCounts, template_of: Mapping[str, str], size: int | Literal["auto", "all"]
) -> list[Sequence[Turn]]:
    """The conversations of a suite. Each turn is a case, and `size` counts those.

    Half are drawn in proportion to traffic. Then each template and each cluster that has none
    gets one, so that rare prompts are covered, and each template ten, so that it can fail
    the gate by itself. Next the busy templates get enough to pass by themselves, which `auto`
    adds on top. The rest are drawn in proportion to traffic again.
    """
    if size == "all":
        return list(counts.conversations)
    cases = _DEFAULT_CASES if size == "auto" else size
    sample = _Sample(counts, template_of)
    busiest = sorted(counts.calls, key=lambda cluster: (-counts.calls[cluster], cluster))
    members: dict[str, list[str]] = defaultdict(list)
    for cluster in busiest:
        members[template_of[cluster]].append(cluster)
    calls = {key: sum(counts.calls[cluster] for cluster in own) for key, own in members.items()}
    busy = sorted(calls, key=lambda template: -calls[template])
    busy = [key for key in busy if calls[key] >= _WORTH_DECIDING * counts.calls.total()]

    sample.follow_traffic(busiest, cases // 2, cases)
    for cluster in sorted(busiest, key=lambda c: members[template_of[c]][0] != c):
        if not sample.in_cluster[cluster]:
            sample.take(cluster, cases)
    for template, clusters in members.items():
        if CASES_TO_FAIL - sample.in_template[template] <= cases - sample.cases:
            sample.follow_traffic(clusters, cases, cases, enough=CASES_TO_FAIL)
    if size == "auto":
        sample.follow_traffic(busiest, cases, cases + LONGEST_SESSION)
        cases = _CASES_TO_PASS * LONGEST_SESSION * len(members) + sample.cases
    for template in busy:
        if _CASES_TO_PASS - sample.in_template[template] <= cases - sample.cases:
            sample.follow_traffic(members[template], cases, cases, enough=_CASES_TO_PASS)
    if size != "auto":
        sample.follow_traffic(busiest, cases, cases)
    return [turns for _, turns in sorted(sample.taken.items())]


class _Sample:
    def __init__(self, counts: TrafficCounts, template_of: Mapping[str, str]) -> None:
        self._counts, self._template_of = counts, template_of
        self._waiting: dict[str, deque[int]] = defaultdict(deque)
        for rank, turns in enumerate(counts.conversations):
            for cluster in {turn.cluster for turn in turns}:
                self._waiting[cluster].append(rank)
        self.taken: dict[int, Sequence[Turn]] = {}
        self.cases = 0
        self.in_cluster, self.in_template = Counter[str](), Counter[str]()  # conversations

    def take(self, cluster: str, limit: int) -> bool:
        """Add the cluster's next conversation, cut short where the sample has `limit` cases."""
        waiting = self._waiting[cluster]
        while waiting and waiting[0] in self.taken:
            waiting.popleft()
        if not waiting or self.cases >= limit:
            return False
        turns = self._counts.conversations[waiting[0]][: min(limit - self.cases, LONGEST_SESSION)]
        self.taken[waiting[0]] = turns
        self.cases += len(turns)
        self.in_cluster.update({turn.cluster for turn in turns})
        self.in_template.update({self._template_of[turn.cluster] for turn in turns})
        return True

    def follow_traffic(
        self, clusters: Collection[str], cases: int, limit: int, enough: int | None = None
    ) -> None:
        """Take from the clusters in proportion to their calls, by Sainte-Laguë's method.

        It stops once the sample has so many `cases`, or their template `enough` conversations.
        """

        def claim(cluster: str) -> tuple[float, str]:
            return -self._counts.calls[cluster] / (2 * self.in_cluster[cluster] + 1), cluster

        claims = sorted(map(claim, clusters))
        while claims and self.cases < cases:
            strength, cluster = heapq.heappop(claims)
            if enough and self.in_template[self._template_of[cluster]] >= enough:
                return
            # A claim is out of date if another cluster's conversation had a turn in this one.
            if (strength, cluster) != claim(cluster) or self.take(cluster, limit):
                heapq.heappush(claims, claim(cluster))
