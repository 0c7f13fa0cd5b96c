"""Learning whether text answers give a decision: a label, a choice, a score or a value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.choice import Choice, recorded_choice
from swapgate_evaluator.checks.label import Label, Place, label_in, labels_in
from swapgate_evaluator.checks.reading.values import is_wording, mentions, number_in, plain
from swapgate_evaluator.checks.reading.words import figures, request_text, word_count, words
from swapgate_evaluator.checks.result import Result, points, result_of
from swapgate_evaluator.draft.learn.json_answers import MOSTLY, NEARLY_ALL, is_fixed_set
from swapgate_evaluator.draft.learn.scales import scale_of

_MOST_LABELS = 200
_LONGEST = 200  # characters
_MOST_NAMES = 8
_FEWEST_VERDICTS = 5
_ANNOUNCED = re.compile(r"(?:\w\W{0,2}:|answer is|####|boxed)\W{0,4}[\d.,/]+(?: out of \d+)?\W*$")
_VERDICT_PLACES: tuple[Place, ...] = ("last_line", "first_line", "opening")


def learn_label(cases: Sequence[Case]) -> Label | None:
    texts = [recorded_text(case) for case in cases]
    if label := _score(cases) or _several(cases) or _label(cases, "whole"):
        return label
    if fmean(map(_is_value, texts)) >= MOSTLY:
        return Label(in_sentence=fmean(map(is_wording, texts)) > 1 - NEARLY_ALL)
    if len(cases) < _FEWEST_VERDICTS:
        return None
    placed = (_label(cases, place) for place in _VERDICT_PLACES)
    return next(filter(None, placed), None)


def _is_value(text: str) -> bool:
    """A name, a figure or a code. Markup also has few words between spaces, but many names."""
    short = len(text) <= _LONGEST and word_count(text) <= 3
    return short and sum(map(str.isalpha, words(text))) <= _MOST_NAMES


def learn_choice(cases: Sequence[Case]) -> Choice | None:
    """Bare letters are labels instead, as the application may take nothing else."""
    bare = fmean(len(plain(recorded_text(case))) == 1 for case in cases)
    picked = fmean(recorded_choice(case) is not None for case in cases)
    return Choice() if bare < NEARLY_ALL and picked >= MOSTLY else None


def learn_result(cases: Sequence[Case]) -> Result | None:
    """Working that ends on a computed figure, not a constant or one copied from the request."""
    endings = [(case, recorded_text(case).strip().rpartition("\n")[2]) for case in cases]
    results = [(case, result) for case, line in endings if (result := result_of(line, case))]
    distinct = len({result for _, result in results})
    if len(results) < max(NEARLY_ALL * len(cases), _FEWEST_VERDICTS) or distinct == 1:
        return None
    if fmean(bool(_ANNOUNCED.search(line[-40:])) for _, line in endings) >= MOSTLY:
        numbers = [n for _, result in results if (n := number_in(points(result))) is not None]
        scale = scale_of(numbers, cases) if numbers else None
        return Result(within=scale.within if scale else None)
    # Prose may close with a figure too, such as a delivery time, but shows no working for it.
    worked_out = (
        result not in figures(request_text(case.request)) and "=" in recorded_text(case)
        for case, result in results
    )
    return Result() if fmean(worked_out) > 1 / 2 else None


def _score(cases: Sequence[Case]) -> Label | None:
    numbers = [n for case in cases if (n := number_in(recorded_text(case)[:_LONGEST])) is not None]
    scale = scale_of(numbers, cases) if len(numbers) >= NEARLY_ALL * len(cases) else None
    return Label(within=scale.within) if scale else None


def _several(cases: Sequence[Case]) -> Label | None:
    """Lists of one length may be a ranking or a record, where order matters."""
    lists = [labels_in(recorded_text(case)[:_LONGEST]) for case in cases]
    if len(set(map(len, lists)) - {0}) < 2 or fmean(len(found) > 1 for found in lists) < 0.1:
        return None
    given = [label for found in lists for label in found]
    if not all(map(word_count, given)) or not (labels := _known(given)):
        return None
    offered = (
        all(plain(label) in asked for label in found)
        for case, found in zip(cases, lists, strict=True)
        for asked in [plain(request_text(case.request))]
    )
    return Label(labels=_listed(labels), several=True) if fmean(offered) >= MOSTLY else None


def _label(cases: Sequence[Case], place: Place) -> Label | None:
    given = [label_in(recorded_text(case), place) for case in cases]
    labels = _known(given)
    if not labels or (place != "whole" and not _is_verdict(cases, given, len(labels))):
        return None
    return Label(labels=_listed(labels), place=place)


def _known(given: list[str]) -> list[str]:
    """The commonest spelling of each label, if these are labels from a fixed set."""
    short = [text for text in given if len(text) <= _LONGEST and not is_wording(text)]
    if len(short) < NEARLY_ALL * len(given) or not is_fixed_set(short):
        return []
    spellings = {plain(text): text for text, _ in reversed(Counter(short).most_common())}
    return sorted(filter(None, spellings.values()))


def _listed(labels: list[str]) -> list[str]:
    return labels if len(labels) <= _MOST_LABELS else []


def _is_verdict(cases: Sequence[Case], lines: list[str], distinct: int) -> bool:
    """Greetings and sign-offs repeat too, but a verdict varies, among choices that were given."""
    offered = (
        mentions(request_text(case.request), line.rpartition(":")[2].strip(" *。") or line)
        for case, line in zip(cases, lines, strict=True)
    )
    return distinct > 1 and fmean(offered) >= MOSTLY
