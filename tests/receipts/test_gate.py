"""The rule."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_evaluator.case import Template
from swapgate_evaluator.gate import decide, regressed_tasks
from swapgate_evaluator.receipt.model import Thresholds
from tests.support.receipts import cases

DEFAULT = Thresholds(fail_under=0.5, max_regression=0.05)
ANYTHING = {"fail_under": 0, "max_regression": 1}


def verdict(results, kind="compare", **limits):
    thresholds = Thresholds(**{"fail_under": 0.5, "max_regression": 0.05, **limits})
    return decide(results, thresholds, kind).verdict


@pytest.mark.parametrize(
    ("counts", "limits", "expected"),
    [
        ({"pp": 19, "pf": 1}, {}, "pass"),
        ({"pp": 18, "pf": 1}, {}, "fail"),
        ({"pp": 7, "ff": 93}, {"fail_under": 0.07}, "pass"),  # 0.07 * 100 is above 7 in floats
        ({"pp": 6, "ff": 94}, {"fail_under": 0.07}, "fail"),
        ({"pp": 10, "pf": 5, "fp": 4}, {"max_regression": 0.06}, "pass"),
        ({"pp": 95, "pe": 2, "pu": 2, "pr": 1}, {}, "pass"),
        ({"pp": 94, "pe": 2, "pu": 2, "pr": 2}, {}, "inconclusive"),
        ({"pp": 50, "pf": 6, "uu": 1, "ff": 43}, {}, "inconclusive"),
        ({"pp": 50, "pf": 7, "uu": 1, "ff": 42}, {}, "fail"),
        ({"pp": 10, "ep": 90}, {}, "pass"),
        ({"ef": 10}, {}, "fail"),
        ({}, ANYTHING, "inconclusive"),
        ({"pe": 10}, ANYTHING, "inconclusive"),
        ({"ep": 10}, ANYTHING, "inconclusive"),
        ({"uu": 10}, ANYTHING, "inconclusive"),
        ({"rr": 10}, ANYTHING, "inconclusive"),
        ({"-p": 10}, ANYTHING, "inconclusive"),
        ({"pp": 71}, {"confidence": 0.95}, "inconclusive"),  # 0.95 ** 71 is above 0.025
        ({"pp": 72}, {"confidence": 0.95}, "pass"),
        ({"pp": 72, "pr": 1}, {"confidence": 0.95}, "inconclusive"),
        ({"pp": 10, "pf": 2}, {"confidence": 0.95}, "fail"),
        ({"pf": 3}, {"confidence": 0.95, **ANYTHING}, "pass"),
    ],
)
def test_thresholds_and_undecided_calls(counts, limits, expected):
    assert verdict(cases(**counts), **limits) == expected


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("pf", "fail"),
        ("pe", "inconclusive"),
        ("uf", "inconclusive"),
        ("ff", "pass"),
        ("fe", "pass"),
    ],
)
def test_a_must_pass_case_may_not_regress(pair, expected):
    assert verdict(cases(pp=99) + cases(must_pass=True, **{pair: 1})) == expected


@pytest.mark.parametrize(
    ("counts", "others", "expected"),
    [
        ({"pf": 6}, 1, "fail"),  # 0.525 ** 6 is below 0.05 / 2
        ({"pf": 6}, 2, "inconclusive"),  # but not below 0.05 / 3
        ({"pf": 7, "pp": 1}, 9, "inconclusive"),  # its whole interval is beyond the margin
        ({"pf": 5}, 1, "inconclusive"),
        ({"ff": 5}, 1, "inconclusive"),
        ({"pf": 4, "pp": 1}, 1, "pass"),
        ({"pf": 5, "pe": 1}, 1, "inconclusive"),
        ({"pf": 12, "fp": 8, "pp": 20}, 1, "pass"),
    ],
)
def test_one_broken_template_does_not_hide_in_the_average(counts, others, expected):
    healthy = [case for number in range(others) for case in cases(f"t{number}", pp=200)]
    assert verdict(healthy + cases("refunds", **counts)) == expected


@pytest.mark.parametrize(("share", "expected"), [(0.5, "fail"), (0.01, "pass")])
def test_a_template_counts_by_its_traffic(share, expected):
    templates = {"orders": Template("", 1 - share), "wires": Template("", share)}
    results = cases(pp=200) + cases("wires", pf=4)
    assert decide(results, DEFAULT, templates=templates).verdict == expected


def test_a_baseline_that_passes_nothing_is_no_yardstick():
    assert verdict(cases(fp=50)) == "inconclusive"


def test_broken_answers_fail_a_candidate_however_many_are_undecided():
    answered = {"before": {"status": "success"}}
    broken = cases(rf=6, after={"broken": True}, **answered)
    assert verdict(cases(rr=94, **answered) + broken) == "fail"


def test_small_losses_in_each_step_add_up_in_a_conversation():
    results = cases(pp=390, pf=10)
    assert verdict(results) == "pass"
    for place, case in enumerate(results):
        case.conversation = str(place % 50)
    assert verdict(results) == "fail"


def test_an_eval_in_which_most_tasks_fail_is_no_pass():
    assert verdict(cases(**{"-f": 13, "-p": 12}), "eval") == "fail"


@given(
    st.lists(st.sampled_from(["pp", "pp", "pf", "fp", "ff"]), min_size=1, max_size=12),
    st.lists(st.sampled_from(["pe", "uf", "rr", "fu", "ep"]), max_size=3),
    st.sampled_from([0, 0.2, 0.5]),
    st.sampled_from([None, 0.5]),
)
def test_inconclusive_only_where_undecided_calls_could_matter(known, unknown, margin, confidence):
    def outcome(letters):
        pairs = [letters[at] + letters[at + 1] for at in range(0, len(letters), 2)]
        results = [cases(f"t{at % 2}", **{pair: 1})[0] for at, pair in enumerate(pairs)]
        return verdict(results, max_regression=margin, confidence=confidence)

    letters = "".join(known + unknown)
    endings = itertools.product(*(letter if letter in "pf" else "pf" for letter in letters))
    possible = {outcome(ending) for ending in endings}
    assert outcome(letters) == (possible.pop() if len(possible) == 1 else "inconclusive")


@pytest.mark.parametrize(
    ("pair", "before", "after", "expected"),
    [
        ("pp", 0.7, 0.55, "fail"),  # below 0.15 in floats
        ("pp", 0.7, 0.5501, "pass"),
        ("pp", 49 / 60, 40 / 60, "fail"),
        ("pp", 41 / 60, 32 / 60, "fail"),
        ("ff", 0.4, 0.1, "fail"),
        ("pf", 0.5, 0.49, "fail"),
        ("ff", 0.2, 0.2, "pass"),
        ("-f", None, 0, "pass"),
        ("pe", 1, 0, "inconclusive"),
        ("-u", None, None, "inconclusive"),
        ("ep", None, 1, "pass"),
    ],
)
def test_an_eval_is_decided_task_by_task(pair, before, after, expected):
    task = cases(before={"score": before}, after={"score": after}, **{pair: 1})
    assert verdict(cases("other", pp=99) + task, "eval") == expected
    assert regressed_tasks(task) == (task if expected == "fail" else [])
