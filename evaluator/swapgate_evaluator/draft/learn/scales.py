"""Telling scores, which two good models give nearly alike, from numbers that must be exact."""

from __future__ import annotations

import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.reading.words import figures, request_text

_CLOSE = 0.2  # of the scale
_COARSE = 5  # on a scale with this few steps, a score must match exactly
_REQUESTS = 20  # read for the scale's statement
_RANGE = re.compile(r"(?<![\d.])[01](?:\.0)?[^\d\n]{1,30}(\d{1,3})\b|(?:out of |/)(10|100)\b")


class Scale(NamedTuple):
    within: float
    used_in_full: bool
    """False if scores keep to the upper half, as a model's confidence in itself does."""


def scale_of(numbers: Sequence[float], cases: Sequence[Case]) -> Scale | None:
    """The scale of fractions between 0 and 1, or one that every request spells out."""
    fractions = any(number % 1 for number in numbers)
    if fractions and all(abs(number) <= 1 for number in numbers):
        return _scale(numbers, 1)
    asked = [request_text(case.request) for case in cases[:_REQUESTS]]
    stated = [{int(a or b) for a, b in _RANGE.findall(text)} for text in asked]
    tops = [top for top in set.intersection(*stated) if top / 2 <= max(numbers) <= top]
    if not tops or min(numbers) < 0 or (max(tops) <= _COARSE and not fractions):
        return None
    # Where the request lists every number, they are numbered choices and not a scale.
    listed = set.intersection(*(set(figures(text)) for text in asked))
    return None if {f"{n:g}" for n in numbers} <= listed else _scale(numbers, max(tops))


def _scale(numbers: Sequence[float], top: int) -> Scale:
    # On a scale of ten, a tolerance of two would pass half of all random scores.
    within = 1 if _COARSE < top <= 10 else round(_CLOSE * top, 2)
    return Scale(within, fmean(number < top / 2 for number in numbers) >= 0.1)
