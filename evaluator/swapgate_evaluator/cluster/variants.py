"""Topics for a system prompt that comes in a few wordings, such as one for each language."""

from __future__ import annotations

import functools
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# The capitalised words that lead up to a number are part of it, as in "Monday, May 4".
_DATE = re.compile(r"(?:\b[A-ZÀ-Þ]\w*[ ,.]+){0,2}\S*\d\S*(?:[ ,]+[A-ZÀ-Þ]\w*)?")
_WORD = re.compile(r"[^\W\d_]+")
_DIFFERING = 2
"""Words in which a wording may differ from the others."""

_READ = 200
_CALLS = 4
"""The fewest sampled calls for each wording, on average."""

_DOMINANT = 0.9
"""Beside a wording with this share the others are outliers, and the messages say more."""


@dataclass(frozen=True)
class Variants:
    wordings: list[frozenset[int]]  # commonest first, by the hashed words that not all have
    count: int  # topics, of which the last takes the wordings that the sample missed

    def assign(self, systems: Sequence[str]) -> list[int]:
        numbers = {wording: number for number, wording in enumerate(self.wordings)}
        telling = frozenset[int]().union(*self.wordings)
        found = {t: numbers.get(_wording(t) & telling, self.count - 1) for t in set(systems)}
        return [found[text] for text in systems]


def find_variants(systems: Sequence[str], most: int) -> Variants | None:
    """A topic for each wording, if there are at most `most` and a word or two sets each apart."""
    calls = Counter[frozenset[int]]()
    for text, count in Counter(systems[:_READ]).items():
        calls[_wording(text)] += count
        if len(calls) > most:
            return None
    total = calls.total()
    if total < _CALLS * len(calls) or max(calls.values(), default=0) >= _DOMINANT * total:
        return None
    common = frozenset.intersection(*calls)
    wordings = [wording - common for wording, _ in calls.most_common()]
    if max(map(len, wordings)) > _DIFFERING:
        return None
    return Variants(wordings, min(len(wordings) + 1, most))


def _wording(text: str) -> frozenset[int]:
    return frozenset[int]().union(*map(_sentence_words, text.split(". ")))


@functools.lru_cache(4096)
def _sentence_words(sentence: str) -> frozenset[int]:
    words = _WORD.findall(_DATE.sub(" ", sentence).lower())
    return frozenset(zlib.crc32(word.encode()) for word in words)
