"""A random sample speaks for its queue, and a person's sample corrects a judge."""

import random

import pytest

from swapgate_evaluator.gate import decide
from swapgate_evaluator.gate.reviews import agreement, more_reviews, review_order, with_rulings
from swapgate_evaluator.receipt.model import Thresholds
from tests.support.receipts import cases, queued

LIMITS = Thresholds(fail_under=0.5, max_regression=0.05)


def verdict(results):
    return decide(results, LIMITS).verdict


def ruled(results, pairs):
    words = {"p": "pass", "f": "fail"}
    rulings = {
        (case.id, side): words[letter]
        for case, pair in zip(review_order(results), pairs, strict=False)
        for side, letter in zip(("baseline", "candidate"), pair, strict=True)
    }
    return with_rulings(results, rulings)


@pytest.mark.parametrize(("broke", "fixed"), [(15, 0), (16, 0), (35, 20), (36, 20)])
def test_looking_again_and_again_seldom_differs_from_deciding_every_case(broke, fixed):
    """The drop is on the margin or one case past it, where a sample is likeliest to err."""
    whole, rng = cases(pf=broke, fp=fixed, pp=300 - broke - fixed), random.Random(broke)
    truth, waiting, wrong = verdict(whole), queued("judge", cases(uu=300)), 0
    for _ in range(40):
        drawn = queued("judge", rng.sample(whole, len(whole)))
        looks = (verdict(drawn[:seen] + waiting[seen:]) for seen in range(30, 301, 30))
        wrong += next(look for look in looks if look != "inconclusive") != truth
    assert wrong <= 2


def test_a_clear_sample_settles_it_early():
    assert verdict(queued("judge", cases(pp=30, uu=970))) == "inconclusive"
    assert verdict(queued("judge", cases(pp=100, uu=900))) == "pass"
    assert verdict(queued("judge", cases(pf=12, uu=988))) == "fail"


def test_rulings_on_chosen_cases_are_no_sample():
    assert verdict(queued("person", cases(rr=900, pp=100))) == "inconclusive"


def test_the_number_of_reviews_that_is_asked_for_is_enough():
    results = queued("person", cases(rr=500))
    needed = more_reviews(results, LIMITS, {})
    assert needed < 100
    assert verdict(ruled(results, ["pp"] * needed)) == "pass"
    assert more_reviews(ruled(results, ["pp"] * (needed - 1)), LIMITS, {}) == 1


def test_a_person_corrects_a_judge_that_is_too_kind():
    results = queued("judge", cases(pp=400))
    assert verdict(ruled(results, ["pp"] * 10)) == "pass"
    assert verdict(ruled(results, ["pp", "pf"] * 2)) == "inconclusive"
    audited = ruled(results, ["pp", "pf"] * 18)
    assert (verdict(audited), agreement(audited)) == ("fail", (54, 72))
