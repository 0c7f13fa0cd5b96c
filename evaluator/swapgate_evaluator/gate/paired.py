"""An exact paired test of how far a pass rate dropped, and the interval that inverts it.

Suppose that the true drop is d. Then a share d of the cases breaks because of it, K ~ Bin(n, d),
and any other change is a fair coin between broken and fixed. Given the f fixed cases, the number
broken by chance is the number of heads before the f-th tail, or at most before the next one: a
negative binomial. The test sets the broken cases against K plus that number. At d = 0 it is
McNemar's exact test, and with no changed case it gives the Clopper-Pearson bound.

Everything is in integers, so that the TypeScript verifier reaches the very same decisions.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_PEAK = 2**64  # the weight of a distribution's likeliest value; tails end where they round to 0
_STEPS = 10_000  # bounds are rounded outwards to 1/_STEPS
MOST_CASES = 100_000


class Pairs(NamedTuple):
    cases: int
    broke: int
    fixed: int

    @property
    def drop(self) -> Fraction:
        return Fraction(self.broke - self.fixed, self.cases)


@lru_cache(maxsize=4096)
def dropped_more(pairs: Pairs, margin: Fraction, risk: Fraction) -> bool:
    """Whether the drop is shown to be above `margin`, with at most `risk` of being wrong."""
    below, total = _at_most(pairs.broke - 1, pairs.cases, margin, pairs.fixed + 1)
    return (total - below) * risk.denominator <= total * risk.numerator


def dropped_less(pairs: Pairs, margin: Fraction, risk: Fraction) -> bool:
    """Whether the drop is shown not to be above `margin`."""
    below, total = _at_most(pairs.broke, pairs.cases, margin, pairs.fixed)
    return margin == 1 or below * risk.denominator <= total * risk.numerator


@lru_cache(maxsize=4096)
def largest_drop(pairs: Pairs, risk: Fraction) -> float:
    """The upper confidence bound on the drop."""
    gains = Pairs(pairs.cases, pairs.fixed, pairs.broke)

    def ruled_out(step: int) -> bool:
        margin = Fraction(abs(step), _STEPS)
        return dropped_less(pairs, margin, risk) if step >= 0 else dropped_more(gains, margin, risk)

    steps = range(-_STEPS, _STEPS + 1)
    return steps[bisect_left(steps, True, key=ruled_out)] / _STEPS


def largest_gain(pairs: Pairs, risk: Fraction) -> float:
    return largest_drop(Pairs(pairs.cases, pairs.fixed, pairs.broke), risk)


def cases_to_settle(pairs: Pairs, margin: Fraction, risk: Fraction) -> int | None:
    """About how many cases, changing at these rates, put the interval on one side of `margin`."""

    def settled(cases: int) -> bool:
        broke, fixed = (count * cases // pairs.cases for count in (pairs.broke, pairs.fixed))
        grown = Pairs(cases, broke, fixed)
        return dropped_less(grown, margin, risk) or dropped_more(grown, margin, risk)

    if settled(pairs.cases):
        return pairs.cases
    if pairs.drop == margin:
        return None
    too_few = pairs.cases
    while too_few < MOST_CASES:
        sizes = range(too_few, 2 * too_few + 1, too_few // 100 + 1)
        if settled(sizes[-1]):
            return sizes[bisect_left(sizes, True, key=settled)]
        too_few = sizes[-1]
    return None


def _at_most(count: int, cases: int, share: Fraction, tails: int) -> tuple[int, int]:
    """The chance that Bin(cases, share) + NegBin(tails, 1/2) <= count, as a ratio."""
    part, rest = share.numerator, share.denominator - share.numerator
    mode = min((cases + 1) * part // share.denominator, cases)
    first, weights = _weights(mode, lambda k: ((cases - k) * part, (k + 1) * rest), cases)
    fewest, running = _heads(tails)
    last = len(running) - 1
    room = range(count - first - fewest, -1, -1)
    below = sum(w * running[min(left, last)] for w, left in zip(weights, room, strict=False))
    return below, sum(weights) * running[last]


@lru_cache(maxsize=64)
def _heads(tails: int) -> tuple[int, list[int]]:
    first, weights = _weights(max(tails - 1, 0), lambda k: (k + tails, 2 * k + 2), None)
    return first, list(accumulate(weights))


def _weights(
    mode: int, ratio: Callable[[int], tuple[int, int]], most: int | None
) -> tuple[int, list[int]]:
    """The first value with any weight, and the weights from there. `ratio(k)` is P(k+1)/P(k)."""
    weights, first = [_PEAK], mode
    while first > 0 and weights[-1]:
        first -= 1
        up, down = ratio(first)
        weights.append(weights[-1] * down // up)
    weights.reverse()
    value = mode
    while value != most and weights[-1]:
        up, down = ratio(value)
        weights.append(weights[-1] * up // down)
        value += 1
    return first, weights
