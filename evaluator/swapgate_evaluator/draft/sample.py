"""A seeded random sample of distinct requests, stratified by cluster.

A request's rank is a hash of the seed and the request. Exact repeats therefore share a rank, and
the lowest ranks of a cluster are the same however its events fall into parts.
"""

from __future__ import annotations

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, TOOLS_LOST
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster import COLUMNS, Clusterer
from swapgate_evaluator.draft.policy import SOURCE

_READ = ("id", "source", "status", "incomplete", "messages", "tools", "params", "output")
_REQUEST = ("messages", "tools", "params")

HANDFUL = 10
"""Cases that let the gate show, among ten templates or so, that one of them broke."""

Pick = tuple[bool, str]
"""Whether the call was let through, and its event id. The least stands for all its repeats, so
a call that policy denied even once counts as denied."""


@dataclass
class Tally:
    """What a pass over some events found. Its size is bounded by `keep` for each cluster."""

    keep: int | None
    calls: Counter[str] = field(default_factory=Counter)  # replayable ones, by cluster
    left_out: Counter[str] = field(default_factory=Counter)  # the others, by reason
    picks: dict[str, dict[bytes, Pick]] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return self.calls.total() + self.left_out.total()

    def add(self, other: Tally) -> None:
        self.calls += other.calls
        self.left_out += other.left_out
        for cluster, picks in other.picks.items():
            ours = self.picks.setdefault(cluster, {})
            for rank, pick in picks.items():
                ours[rank] = min(pick, ours.get(rank, pick))
        self.trim()

    def trim(self) -> None:
        for cluster, picks in self.picks.items():
            if self.keep is not None and len(picks) > self.keep:
                self.picks[cluster] = {rank: picks[rank] for rank in sorted(picks)[: self.keep]}

    def ranked(self, cluster: str) -> list[tuple[bytes, str]]:
        """The rank and event id of the cluster's distinct requests, lowest first."""
        return sorted((rank, pick[1]) for rank, pick in self.picks[cluster].items())


def tally_part(clusterer: Clusterer, seed: int, keep: int | None, part: Part) -> Tally:
    table = part.read(list(dict.fromkeys([*_READ, "tool_calls", "policy_action", *COLUMNS])))
    reasons = _reasons_to_leave_out(table)
    tally = Tally(keep, left_out=Counter(reasons.drop_null().to_pylist()))
    table = table.drop_columns([] if "output" in COLUMNS else ["output"])
    table = table.filter(reasons.is_null()) if tally.left_out else table
    clusters = clusterer.assign(table) if table.num_rows else []
    tally.calls.update(clusters)
    if keep != 0:
        picks: dict[str, dict[bytes, Pick]] = defaultdict(dict)
        for cluster, (rank, pick) in zip(clusters, _ranks(table, seed), strict=True):
            if picks[cluster].setdefault(rank, pick) > pick:
                picks[cluster][rank] = pick
        tally.picks = dict(picks)
        tally.trim()
    return tally


def _reasons_to_leave_out(table: pa.Table) -> pa.ChunkedArray:
    """Why each event cannot be a case, or null if it can."""
    no_request, gap = table["messages"].is_null(), table["incomplete"]
    has_output = pc.match_substring_regex(table["output"], r"\S").fill_null(False)
    no_answer = pc.and_not(table["tool_calls"].is_null(), has_output)
    # A policy record's call says enough to declare its tool, and even to ask for it.
    mendable = pc.or_(no_request, pc.equal(gap, TOOLS_LOST).fill_null(False))
    rules = [
        (pc.equal(table["status"], "error"), "the call failed"),
        (pc.and_(pc.equal(table["source"], SOURCE), mendable), pa.scalar(None, pa.string())),
        (gap.is_valid(), gap),
        (no_request, NO_CONTENT),
        (no_answer, "no answer was recorded"),
    ]
    conditions, reasons = zip(*rules, strict=True)
    return pc.case_when(pc.make_struct(*conditions), *reasons)


def _ranks(table: pa.Table, seed: int) -> Iterator[tuple[bytes, Pick]]:
    seeded = hashlib.sha256(f"{seed}\0".encode())
    for batch in table.to_batches(1024):
        texts = (batch[name].cast(pa.binary()) for name in _REQUEST)
        is_policy = pc.equal(batch["source"], SOURCE)
        calls = pc.if_else(is_policy, batch["tool_calls"], None)
        columns = (batch["id"], batch["policy_action"], calls, *texts)
        rows: Any = zip(*(column.to_pylist() for column in columns), strict=True)
        for event_id, action, policed, messages, tools, params in rows:
            if policed:  # the call is what tells such records apart, without its id or result
                params = msgspec.json.encode([c["function"] for c in msgspec.json.decode(policed)])
            rank = seeded.copy()
            rank.update(b"\0".join((messages or b"", tools or b"", params or b"")))
            yield rank.digest()[:12], (action != "deny", event_id)


def allocate(tally: Tally, template_of: Mapping[str, str], cases: int | None) -> Counter[str]:
    """How many cases each cluster gets, as far as it has distinct requests.

    Half follow traffic, so that a long tail cannot crowd out the head. Then each template and
    each cluster that has none gets one, so that the tail is heard, and each template a handful,
    so that it can fail the gate by itself. The rest follow traffic again.
    """
    available = {cluster: len(picks) for cluster, picks in tally.picks.items()}
    if cases is None:
        return Counter(available)
    quotas = Counter[str]()
    _follow_traffic(quotas, tally.calls, available, cases // 2)
    busiest = sorted(available, key=lambda cluster: (-tally.calls[cluster], cluster))
    leaders = {template_of[cluster]: cluster for cluster in reversed(busiest)}
    busiest.sort(key=lambda cluster: leaders[template_of[cluster]] != cluster)
    unheard = [cluster for cluster in busiest if cluster not in quotas]
    quotas.update(unheard[: cases - quotas.total()])
    spare = cases - quotas.total()
    members: dict[str, dict[str, int]] = defaultdict(dict)
    for cluster in busiest:
        members[template_of[cluster]][cluster] = available[cluster]
    for topics in members.values():
        short = HANDFUL - sum(quotas[cluster] for cluster in topics)
        if 0 < short <= spare:
            spare -= _follow_traffic(quotas, tally.calls, topics, short)
    _follow_traffic(quotas, tally.calls, available, spare)
    return quotas


def _follow_traffic(
    quotas: Counter[str], calls: Counter[str], available: Mapping[str, int], most: int
) -> int:
    """Hand out more cases in proportion to calls, by Sainte-Laguë's method. Returns how many."""

    def claim(cluster: str) -> tuple[float, str]:
        return -calls[cluster] / (2 * quotas[cluster] + 1), cluster

    claims, given = sorted(map(claim, available)), 0
    while given < most and claims:
        _, cluster = heapq.heappop(claims)
        if quotas[cluster] < available[cluster]:
            quotas[cluster] += 1
            given += 1
            heapq.heappush(claims, claim(cluster))
    return given
