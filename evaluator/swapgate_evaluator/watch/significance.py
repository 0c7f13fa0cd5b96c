"""Telling a change from chance, over all the comparisons of one watch at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats

from swapgate_evaluator.gate.model import Signal

_FALSE_ALARM = 0.002
_FALSE_DOUBT = 0.01
"""The most that unchanged traffic risks in one watch of failing, and of being inconclusive."""

_FEWEST_CALLS = 10
_FEWEST_EXPECTED = 5
"""Values that are expected less often than this are pooled, as the chi-squared test needs."""


class Count(NamedTuple):
    bad: int
    total: int

    @property
    def share(self) -> float:
        return self.bad / self.total


@dataclass(frozen=True)
class Change:
    """One comparison. It fails if it is both too large and too unlikely to be chance."""

    signal: Signal  # with a `p_value`, and as yet no verdict
    too_large: bool
    p_if_exact: float = 1  # the p-value if the earlier figure had no sampling error


def with_verdicts(changes: Sequence[Change]) -> list[Signal]:
    """Bonferroni's correction shares the risk of a false alarm among all the changes."""
    return [_decided(change, len(changes)) for change in changes]


def _decided(change: Change, tests: int) -> Signal:
    signal, chance = change.signal, (change.signal.p_value or 0) * tests
    verdict: Literal["pass", "fail", "inconclusive", "info"] = "pass"
    note = ""
    if change.too_large and chance <= _FALSE_ALARM:
        verdict = "fail"
    elif change.too_large and chance <= _FALSE_DOUBT:
        remedy = "raise [watch] graded" if signal.name == "judge" else "watch a longer period"
        verdict, note = "inconclusive", f" It may be chance, so {remedy}."
    elif change.too_large and change.p_if_exact * tests <= _FALSE_ALARM:
        verdict, note = "inconclusive", " There are too few recorded calls to be sure."
    elif min(signal.now_count or 0, signal.then_count or 0) < _FEWEST_CALLS:
        verdict, note = "info", " These are too few calls to tell."
    elif change.too_large:
        note = " Chance can explain that."
    return signal.model_copy(update={"verdict": verdict, "text": signal.text + note})


def share_rose(then: Count, now: Count) -> float:
    """The p-value of Fisher's exact test, one-sided."""
    everything, bad = then.total + now.total, then.bad + now.bad
    return float(stats.hypergeom.sf(now.bad - 1, everything, bad, now.total))


def share_exceeds(share: float, now: Count) -> float:
    return float(stats.binom.sf(now.bad - 1, now.total, min(share, 1)))


def values_rose(then: Sequence[float], now: Sequence[float]) -> float:
    """The p-value of the Mann-Whitney test, one-sided."""
    test = stats.mannwhitneyu(now, then, alternative="greater", method="asymptotic")
    return float(np.nan_to_num(test.pvalue, nan=1))


def mix_moved(then: Counter[str], now: Counter[str]) -> tuple[float, float]:
    """The share of calls that would have to change their value to match, and its p-value."""
    both = then + now
    smaller = min(then.total(), now.total()) / both.total()
    common = [value for value, count in both.items() if count * smaller >= _FEWEST_EXPECTED]
    table = np.array([[side[value] for value in common] + [0] for side in (then, now)])
    table[:, -1] = np.array([then.total(), now.total()]) - table.sum(axis=1)
    if (table := table[:, table.any(axis=0)]).shape[1] < 2:
        return 0, 1
    before, after = table / table.sum(axis=1, keepdims=True)
    return float(abs(after - before).sum() / 2), float(stats.chi2_contingency(table).pvalue)
