"""The key terms of a recorded answer: words that it leans on and that other answers do not use."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.json_values import leaves
from swapgate_evaluator.checks.reading.json_text import find_json
from swapgate_evaluator.checks.reading.words import request_text, stem, words

_MOST_TERMS, _FEWEST_TERMS = 20, 3
_WORDS_PER_TERM = 3
_STOCK = 0.9  # a word in this share of the answers is no accident of phrasing
_HIRAGANA = re.compile("[\u3041-\u3096]")
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-ZÀ-ÞА-Я]\w+|\d+")


def key_terms(cases: Sequence[Case]) -> dict[str, list[str]]:
    """The terms of each case by TF-IDF among these cases, so no language needs a stop list."""
    spoken = [words(_content(case)) for case in cases]
    counts = [Counter(map(stem, said)) for said in spoken]
    spread = Counter(term for count in counts for term in count)
    rarity = {term: math.log((len(cases) + 1) / seen) for term, seen in spread.items()}
    stock = {term for term, seen in spread.items() if seen >= _STOCK * len(cases)}
    chosen = {}
    for case, said, count in zip(cases, spoken, counts, strict=True):
        terms, wanted = _candidates(case, count, stock)
        terms.sort(key=lambda term: (-count[term] * rarity[term], -len(term)))
        spelling = {stem(word): word for word in reversed(said)}
        chosen[case.id] = [spelling[term] for term in terms[:wanted]]
    return chosen


def _content(case: Case) -> str:
    """The recorded answer without its JSON keys, which even a useless answer has."""
    found = find_json(recorded_text(case))
    if not (found and found.is_the_answer):
        return recorded_text(case)
    return "\n".join(str(value) for _, value in leaves("", found.value))


def _candidates(case: Case, count: Counter[str], stock: set[str]) -> tuple[list[str], int]:
    """The stems that could be key terms, and how many of them to take."""
    if count.total() <= _FEWEST_TERMS:
        return list(count), _FEWEST_TERMS
    asked, answered = request_text(case.request), _content(case)
    given = set(map(stem, words(asked)))
    terms = [term for term in count if len(term) > 2 or not term.isascii()]
    # Any long answer repeats the words of its question. Choosing from a longer source is the work.
    if (
        len(asked) < len(answered)
        and len(own := [t for t in terms if t not in given]) > _MOST_TERMS
    ):
        terms = own
    if len(terms) >= _MOST_TERMS * _WORDS_PER_TERM:
        return terms, _MOST_TERMS
    # In a short answer the rarest words are mostly its phrasing, so a term needs more to show.
    named = set(map(stem, words(" ".join(_NAME_OR_NUMBER.findall(answered)))))
    meant = [
        term
        for term in count
        if term in named or (_is_long(term) and (count[term] > 1 or term in given))
    ]
    if len(meant) < _FEWEST_TERMS and named.isdisjoint(meant):
        return [], 0  # small talk: a word or two in common with the question is chance
    # Stock words may be a mere greeting, so they must not outnumber the others.
    habits = [term for term in count if term in stock and term not in meant and _is_long(term)]
    return meant + habits[: len(meant)], max(len(terms) // _WORDS_PER_TERM, _FEWEST_TERMS)


def _is_long(term: str) -> bool:
    """In most languages the shortest words are grammar, and so is hiragana in Japanese."""
    return len(term) > 3 if term.isascii() else not _HIRAGANA.search(term)
