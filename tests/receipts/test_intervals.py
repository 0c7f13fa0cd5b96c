"""The paired test and its interval keep their promises. `pytest -s` prints the coverage."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from swapgate_evaluator.gate.paired import (
    Pairs,
    cases_to_settle,
    dropped_less,
    dropped_more,
    largest_drop,
    largest_gain,
)

RISK, MARGIN = Fraction(1, 40), Fraction(1, 20)
TRIALS = 2000


@pytest.mark.parametrize("cases", [20, 100, 1000])
@pytest.mark.parametrize(
    ("broke", "fixed"), [(0.01, 0.01), (0.05, 0), (0.08, 0.03), (0.02, 0.1), (0.3, 0.2)]
)
def test_the_interval_covers_in_simulation(cases, broke, fixed):
    draws = np.random.default_rng(cases).multinomial(cases, [broke, fixed, 0], TRIALS)
    covered = 0
    for count in np.unique(draws[:, 1]).tolist():
        # Both bounds rise with the broken cases, so only the outermost draws can miss.
        brokes = sorted(draws[draws[:, 1] == count, 0].tolist())
        while brokes and largest_drop(Pairs(cases, brokes[0], count), RISK) < broke - fixed:
            brokes.pop(0)
        while brokes and -largest_gain(Pairs(cases, brokes[-1], count), RISK) > broke - fixed:
            brokes.pop()
        covered += len(brokes)
    print(f"\n{cases} cases, {broke:.0%} break, {fixed:.0%} fixed: {covered / TRIALS:.1%} covered")
    assert stats.binomtest(covered, TRIALS, 0.95, alternative="less").pvalue > 0.01
    assert cases < 1000 or covered / TRIALS < 0.99, "the interval is wider than it need be"


@pytest.mark.parametrize("cases", [5, 20, 40])
@pytest.mark.parametrize("margin", ["0", "0.05", "0.3"])
@pytest.mark.parametrize("claims", [dropped_more, dropped_less])
def test_a_false_claim_is_never_likelier_than_its_risk(cases, margin, claims):
    """Summed over every possible outcome, with the true drop exactly at the margin."""
    made = [
        (broke, fixed, cases - broke - fixed)
        for broke in range(cases + 1)
        for fixed in range(cases + 1 - broke)
        if claims(Pairs(cases, broke, fixed), Fraction(margin), RISK)
    ]
    drop = float(margin)
    for noise in np.linspace(0, (0.999 - drop) / 2, 12) if made else []:
        chances = [drop + noise, noise, 1 - drop - 2 * noise]
        assert stats.multinomial.pmf(made, cases, chances).sum() <= RISK


@given(st.integers(1, 300), st.integers(0, 300))
def test_with_no_margin_it_is_mcnemars_exact_test(broke, fixed):
    chance = stats.binomtest(broke, broke + fixed, alternative="greater").pvalue
    assert dropped_more(Pairs(600, broke, fixed), Fraction(0), RISK) == (chance <= RISK)


@pytest.mark.parametrize("cases", [1, 20, 10_000])
def test_with_no_change_it_is_the_clopper_pearson_bound(cases):
    assert 0 <= largest_drop(Pairs(cases, 0, 0), RISK) - (1 - 0.025 ** (1 / cases)) < 1e-4


@given(st.integers(0, 60), st.integers(0, 60), st.integers(1, 200))
def test_the_interval_holds_the_estimate_and_agrees_with_the_gate(broke, fixed, same):
    pairs = Pairs(broke + fixed + same, broke, fixed)
    assert -1 <= -largest_gain(pairs, RISK) <= pairs.drop <= largest_drop(pairs, RISK) <= 1
    assert (largest_drop(pairs, RISK) <= 0.05) == dropped_less(pairs, MARGIN, RISK)
    assert largest_drop(Pairs(pairs.cases, broke + 1, fixed), RISK) >= largest_drop(pairs, RISK)


@pytest.mark.parametrize(
    ("pairs", "needed"),
    [
        (Pairs(20, 0, 0), 72),
        (Pairs(100, 0, 0), 100),
        (Pairs(20, 15, 0), 20),
        (Pairs(20, 1, 0), None),
    ],
)
def test_how_many_cases_would_settle_it(pairs, needed):
    assert cases_to_settle(pairs, MARGIN, RISK) == needed


def test_the_cases_needed_match_the_normal_approximation():
    needed = 1.96**2 * (0.08 - 0.02**2) / 0.03**2
    assert cases_to_settle(Pairs(100, 5, 3), MARGIN, RISK) == pytest.approx(needed, rel=0.3)
