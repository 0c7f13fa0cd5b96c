"""Finding a text's place in a tree whose branches are recognised by a few shingles each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swapgate_evaluator.cluster.tokens import (
    Array,
    distinct,
    look_up,
    owners,
    ranges,
    run_starts,
    tokenize,
)

_ANCHORS = 16
_ENOUGH = 0.75
_FILTER = (1 << 20) - 1

Routes = dict[tuple[int, str], int]
"""The node that a text reaches from a starting node."""


class Branch(NamedTuple):
    parent: int
    node: int
    shingles: Array


@dataclass(frozen=True)
class Tree:
    """A text takes the lowest-numbered branch whose anchors it mostly has, again and again."""

    keys: Array  # sorted; a parent node in the high half, and an anchor in the low
    nodes: Array  # the branch that each key leads to
    needed: Array  # by node, how many of its anchors a text must have
    parents: frozenset[int]

    @classmethod
    def of(cls, branches: Sequence[Branch]) -> Tree:
        anchors = sorted(
            (branch.parent << 32 | shingle, branch.node)
            for branch in branches
            for shingle in branch.shingles[:_ANCHORS].tolist()
        )
        keys, nodes = np.array(anchors, np.int64).reshape(-1, 2).T.copy()
        needed = np.ceil(np.bincount(nodes) * _ENOUGH)
        return cls(keys, nodes, needed, frozenset(branch.parent for branch in branches))

    def descend(self, nodes: Sequence[int], texts: Sequence[str], known: Routes) -> list[int]:
        """The node where each text ends up, from the node where it starts. It adds to `known`."""
        if not self.parents:
            return list(nodes)
        pairs = list(zip(nodes, texts, strict=True))
        if moving := [p for p in dict.fromkeys(pairs) if p[0] in self.parents and p not in known]:
            known.update(zip(moving, self._ends(moving), strict=True))
        return [known.get(pair, pair[0]) for pair in pairs]

    def _ends(self, moving: list[tuple[int, str]]) -> list[int]:
        reached = np.array([node for node, _ in moving])
        rows, shingles = self._anchors_in([text for _, text in moving])
        while len(rows):
            moved, children = self._step(rows, reached[rows] << 32 | shingles)
            reached[moved] = children
            still = look_up(moved, rows)[1]
            rows, shingles = rows[still], shingles[still]
        ends: list[int] = reached.tolist()
        return ends

    def _anchors_in(self, texts: list[str]) -> tuple[Array, Array]:
        """Each text's shingles, once each, less most of those that are no anchor."""
        tokens = tokenize(texts)
        shingles = tokens.shingles()
        possible = np.zeros(_FILTER + 1, bool)
        possible[self.keys & _FILTER] = True
        hits = np.flatnonzero(possible[shingles & _FILTER])
        pairs = distinct(owners(tokens.bounds)[hits].astype(np.int64) << 32 | shingles[hits])
        return pairs >> 32, pairs & 0xFFFFFFFF

    def _step(self, rows: Array, keys: Array) -> tuple[Array, Array]:
        """The rows that can take a branch, and the nodes that those lead to."""
        starts = np.searchsorted(self.keys, keys)
        counts = np.searchsorted(self.keys, keys, "right") - starts
        votes = np.repeat(rows, counts) << 32 | self.nodes[ranges(starts, counts)]
        pairs, held = np.unique(votes, return_counts=True)
        pairs = pairs[held >= self.needed[pairs & 0xFFFFFFFF]]
        pairs = pairs[run_starts(pairs >> 32)]
        return pairs >> 32, pairs & 0xFFFFFFFF
