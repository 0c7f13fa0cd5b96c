"""The key terms of a recorded answer: words that it leans on and that other answers do not use."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.reading.words import request_text, stem, words

MOST_TERMS = 20
_WORDS_PER_TERM = 3
"""Most of a short answer is phrasing, so only this fraction of its distinct words is key."""


def key_terms(cases: Sequence[Case]) -> dict[str, list[str]]:
    """The terms of each case by TF-IDF among these cases, so no language needs a stop list."""
    spoken = {case.id: words(recorded_text(case)) for case in cases}
    counts = {key: Counter(map(stem, said)) for key, said in spoken.items()}
    spread = Counter(term for count in counts.values() for term in count)
    rarity = {term: math.log((len(cases) + 1) / seen) for term, seen in spread.items()}
    chosen = {}
    for case in cases:
        said, count = spoken[case.id], counts[case.id]
        spelling = {stem(word): word for word in reversed(said)}
        echoed = _echoed(case)
        terms = [term for term in count if term not in echoed and _is_telling(term)]
        terms.sort(key=lambda term: (-count[term] * rarity[term], -len(term)))
        wanted = min(MOST_TERMS, len(terms) // _WORDS_PER_TERM)
        chosen[case.id] = [spelling[term] for term in terms[:wanted]]
    return chosen


def _echoed(case: Case) -> set[str]:
    """Any answer repeats the words of a question. Choosing from a longer source is the work."""
    asked = request_text(case.request)
    return set(map(stem, words(asked))) if len(asked) < len(recorded_text(case)) else set()


def _is_telling(term: str) -> bool:
    return len(term) > 2 or not term.isascii()
