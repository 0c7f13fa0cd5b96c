"""Naming groups of texts by the words that set each apart."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence

_WORDS = 3
_READ = 150
# Letters, and the vowel signs of South and South-East Asian scripts, which `\w` leaves out.
_RUN = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0970-\u109f\u1780-\u17d3-]+")
_VALUE = re.compile(r"[\d_]")
_HAN_PAIR_OR_KATAKANA = re.compile(r"(?=([\u3400-\u9fff]{2}))|([\u30a1-\u30fc]{3,})")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3]")
_PIECE = 6
_FILLER = frozenset(
    """about and any are been but can could did does for from get has have how its just know like
    need not please should tell that the there this want was what when where which who why will
    with would you your""".split()  # noqa: SIM905
)


def keywords(groups: Sequence[Sequence[str]]) -> list[str]:
    groups = [texts[:_READ] for texts in groups]
    counts = [Counter(word for text in texts for word in _words(text)) for texts in groups]
    everywhere = Counter[str]()
    for count in counts:
        everywhere.update(count)
    total = sum(map(len, groups))
    names = []
    for texts, count in zip(groups, counts, strict=True):
        scores = (
            (-times * math.log(times * total / (len(texts) * everywhere[word])), word)
            for word, times in count.items()
        )
        best = [word for score, word in heapq.nsmallest(_WORDS, scores) if score < 0]
        names.append(", ".join(best) or "other")
    return names


def _words(text: str) -> set[str]:
    found: set[str] = set()
    for run in _RUN.findall(text.lower()):
        if not run.isascii() and (pairs := _HAN_PAIR_OR_KATAKANA.findall(run)):
            found.update(map("".join, pairs))
        elif _UNSPACED.match(run):
            found.update(run[n : n + _PIECE] for n in range(len(run) - _PIECE + 1))
        elif 3 <= len(run) <= 20 and not _VALUE.search(run):
            found.add(run)
    return found - _FILLER
