"""Laying the shingles that a group has in common over one of its texts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from os.path import commonprefix

import numpy as np

from swapgate_core.escape import one_line
from swapgate_evaluator.cluster.tokens import EDGE, SHINGLE, Array, look_up, tokenize

SLOT = "{…}"
_NAME_WIDTH = 60
_WORD = 12
_SLOTS = re.compile(rf"{re.escape(SLOT)}(?:\W{{0,3}}{re.escape(SLOT)})+")
_PSEUDONYM = re.compile(rf"<[A-Z_]+_[0-9a-f]{{12,}}>|<{re.escape(SLOT)}>?")


class Reading:
    """One text, token by token."""

    def __init__(self, text: str) -> None:
        tokens = tokenize([text])
        self.text, self.words, self.shingles = text, tokens.words, tokens.shingles()
        self.hashes = tokens.hashes
        self.starts, self.ends = (
            np.minimum(np.maximum(at - EDGE, 0), len(text)) for at in (tokens.starts, tokens.ends)
        )

    def covered(self, shingles: Array) -> Array:
        """Whether each token lies in one of these sorted shingles."""
        return self.spread(look_up(shingles, self.shingles)[1])

    def spread(self, chosen: Array) -> Array:
        """Whether each token lies in one of the chosen shingles of this text."""
        opening, tokens = chosen[: 1 - SHINGLE], np.zeros(len(chosen), bool)
        for step in range(SHINGLE):
            tokens[step : step + len(opening)] |= opening
        return tokens

    def stretches(self, tokens: Array) -> list[list[int]]:
        """Where each run of these tokens starts, and the token after it."""
        padded = np.concatenate(([False], tokens, [False]))
        spans: list[list[int]] = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()
        return spans

    def between(self, first: int, second: int) -> str:
        """The text after one token and before a later one."""
        end = self.starts[second] if second < len(self.starts) else len(self.text)
        return self.text[self.ends[first] : end]

    def count(self, tokens: Array) -> float:
        """How many words these tokens make."""
        return float(self.words[tokens].sum())

    def excerpt(self, tokens: Array) -> str:
        """The text of these tokens, with a line for each stretch."""
        spans = self.stretches(tokens)
        return "\n".join(self.text[self.starts[a] : self.ends[b - 1]] for a, b in spans)

    def skeleton(self, constant: Array, others: Sequence[str]) -> str:
        """The text with a slot for each stretch, or single value, that the others do not share."""
        covered = self.covered(constant)[EDGE:-EDGE]
        spans = zip(self.starts[EDGE:-EDGE].tolist(), self.ends[EDGE:-EDGE].tolist(), strict=True)
        pieces, done, was_kept = [], 0, True
        for (start, end), shared, word in zip(spans, covered, self.words[EDGE:-EDGE], strict=True):
            token = self.text[start:end]
            is_value = not word and token[0].isalnum()
            in_place = self.text[max(start - 2, 0) : end + 1]
            kept = shared and (not is_value or all(in_place in other for other in others))
            if kept or was_kept:
                pieces += [self.text[done:start], token if kept else SLOT]
            done, was_kept = end, kept
        return merge_slots("".join(pieces))


def merge_slots(text: str) -> str:
    """Make pseudonyms slots too, and one slot of any that follow each other."""
    return _SLOTS.sub(SLOT, _PSEUDONYM.sub(SLOT, text)).strip()


def short_names(skeletons: Iterable[str]) -> dict[str, str]:
    """The start of each skeleton, and where it parts from any that start alike."""
    lines = sorted({(" ".join(skeleton.split()), skeleton) for skeleton in skeletons})
    alike = [0, *(len(commonprefix([a, b])) for (a, _), (b, _) in pairwise(lines)), 0]  # noqa: RUF071
    names = {}
    for (line, skeleton), shared in zip(lines, map(max, pairwise(alike)), strict=False):
        if _NAME_WIDTH - _WORD < shared < len(line):
            parting = max(line.rfind(" ", 0, shared + 1) + 1, shared - _WORD)
            line = f"{one_line(line, _NAME_WIDTH // 3)} {line[parting:]}"
        names[skeleton] = one_line(line, _NAME_WIDTH)
    return names
