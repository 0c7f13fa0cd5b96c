"""Naming groups of texts by the words that set each apart."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from swapgate_core.redaction.names import likely_names

_WORDS = 3
_LEAST_TEXTS = 3
"""A word of fewer texts than this may be particular to one person."""

# Letters, and the vowel signs of South and South-East Asian scripts, which `\w` leaves out.
_RUN = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0970-\u109f\u1780-\u17d3-]+")
INSIDE_SENTENCE = re.compile(r"""(?:(?<=[\w,:;}] )|(?<=[("“'’-]))[^\W\d_a-z]\w+""")
_VALUE = re.compile(r"[\d_]")
_HAN_PAIR_OR_KATAKANA = re.compile(r"(?=([\u3400-\u9fff]{2}))|([\u30a1-\u30fc]{3,})")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3]")
_PIECE = 6


def keywords(groups: Sequence[Sequence[str]]) -> list[str]:
    """The words that are most over-represented in each group, leaving out any that may be a name.

    A name is taken to be a word that is capitalised, or that any text capitalises in mid-sentence.
    """
    everything = "\n".join(chain(*groups))
    proper = {word.lower() for word in INSIDE_SENTENCE.findall(everything) if word.istitle()}
    proper.update(" ".join(likely_names(everything)).lower().split())
    counts = [Counter(word for text in texts for word in _words(text) - proper) for texts in groups]
    everywhere = sum(counts, Counter[str]())
    total = sum(map(len, groups))
    names = []
    for number, (texts, count) in enumerate(zip(groups, counts, strict=True), 1):
        scores = (
            (-times * math.log(times * total / (len(texts) * everywhere[word])) ** 2, word)
            for word, times in count.items()
            if times >= _LEAST_TEXTS and times * total > len(texts) * everywhere[word]
        )
        best = [word for _, word in heapq.nsmallest(_WORDS, scores)]
        names.append(", ".join(best) or f"topic {number}")
    return names


def _words(text: str) -> set[str]:
    found: set[str] = set()
    for run in _RUN.findall(text):
        if not run.isascii() and (pairs := _HAN_PAIR_OR_KATAKANA.findall(run)):
            found.update(map("".join, pairs))
        elif _UNSPACED.match(run):
            found.update(run[n : n + _PIECE] for n in range(len(run) - _PIECE + 1))
        elif 3 <= len(run) <= 20 and run == run.lower() and not _VALUE.search(run):
            found.add(run)
    return found
