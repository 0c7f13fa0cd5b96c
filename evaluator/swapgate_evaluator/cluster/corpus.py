"""Distinct texts as sets of shingles, and the shingles that always occur together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from swapgate_evaluator.cluster.prompts import BATCH
from swapgate_evaluator.cluster.tokens import (
    SHINGLE,
    Array,
    distinct,
    mix,
    run_lengths,
    run_starts,
    tokenize,
)

_NEARLY_ALL = 0.9
_SMALLEST_BLOCK = SHINGLE - 1
"""Shingles. A text's signature alone is this many."""


@dataclass(frozen=True)
class Block:
    """Shingles that occur in exactly the same texts.

    An author's words are all there or all missing, so they make a large block. A common phrase
    thins out word by word, and makes none.
    """

    shingles: Array
    members: Array  # positions in the group


class Corpus:
    """Texts, numbered so that those which differ only in their values share a number."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts: list[str] = []
        self.shingles: list[Array] = []
        self.number: dict[str, int] = {}
        by_signature: dict[tuple[int, int], int] = {}
        unseen = list(dict.fromkeys(texts))
        for start in range(0, len(unseen), BATCH):
            batch = unseen[start : start + BATCH]
            tokens = tokenize(batch)
            shingles, bounds = tokens.shingles(), pairwise(tokens.bounds.tolist())
            for text, (first, end) in zip(batch, bounds, strict=True):
                run = shingles[first:end]
                number = by_signature.setdefault((int(run[-1]), len(run)), len(self.texts))
                self.number[text] = number
                if number == len(self.texts):
                    self.texts.append(text)
                    self.shingles.append(distinct(run))

    def constant(self, numbers: Sequence[int] | Array, share: float = _NEARLY_ALL) -> Array:
        """The shingles that at least this share of these texts have, sorted."""
        if len(set(numbers)) == 1:
            return self.shingles[numbers[0]]
        found = np.sort(np.concatenate([self.shingles[number] for number in numbers]))
        starts = run_starts(found)
        return found[starts[run_lengths(starts, len(found)) >= share * len(numbers)]]

    def support(self, numbers: Array, weights: Array) -> tuple[Array, Array]:
        """The shingles of a group of texts, sorted, and the weight of the texts that have each."""
        shingles, members, starts = self._postings(numbers)
        return shingles[starts], np.add.reduceat(weights[members], starts)

    def _postings(self, numbers: Array) -> tuple[Array, Array, Array]:
        """Each shingle beside each position that has it, sorted, and where each shingle starts."""
        sets = [self.shingles[number] for number in numbers]
        pairs = np.empty(sum(map(len, sets)), "<u8")
        members, shingles = pairs.view("<u4").reshape(-1, 2).T
        np.concatenate(sets, out=shingles)
        members[:] = np.arange(len(sets), dtype=np.uint32).repeat([*map(len, sets)])
        pairs.sort()
        return shingles, members, run_starts(shingles).astype(np.int32)

    def blocks(self, numbers: Array, weights: Array, least: int) -> Iterator[Block]:
        """The blocks of a group of texts that weigh at least `least`, heaviest first."""
        shingles, members, starts = self._postings(numbers)
        support = np.add.reduceat(weights.astype(np.int32)[members], starts, dtype=np.int32)
        frequent = np.flatnonzero(support >= least)
        tags = mix(np.arange(1, len(numbers) + 1, dtype=np.uint32))
        member_hashes = np.add.reduceat(tags[members], starts, dtype=np.uint32)[frequent]
        keys = member_hashes - (support[frequent].astype(np.int64) << 32)
        order = np.argsort(keys, kind="stable")
        frequent, firsts = frequent[order], run_starts(keys[order])
        sizes = run_lengths(firsts, len(order))
        large = np.flatnonzero(sizes >= _SMALLEST_BLOCK)
        ends = np.concatenate((starts[1:], [len(members)]))
        for block in large[np.lexsort((-sizes[large], -support[frequent[firsts[large]]]))]:
            runs = frequent[firsts[block] : firsts[block] + sizes[block]]
            yield Block(shingles[starts[runs]], members[starts[runs[0]] : ends[runs[0]]].copy())
