"""The figures in a receipt, and how the terminal tells them."""

import pytest

from swapgate.cli.summary import say_summary
from swapgate_evaluator.receipt import wording
from tests.support.receipts import cases, issue


def priced(before, after):
    return {
        "before": {"cost_usd": before, "latency_ms": 900},
        "after": {"cost_usd": after, "latency_ms": 300},
    }


def test_rates_and_costs_are_weighted_by_traffic(config):
    common = cases("common", pp=10, **priced(0.004, 0.001))
    rare = cases("rare", pf=10, **priced(0.014, 0.011))
    receipt = issue(config, common + rare, shares={"common": 0.72, "rare": 0.08}).receipt
    new = receipt.candidate
    assert (new.pass_rate, new.latency_p50_ms, receipt.baseline.latency_p95_ms) == (0.5, 300, 900)
    assert (new.weighted_pass_rate, new.cost_usd) == pytest.approx((0.9, 0.12))
    assert wording.saving(receipt) == (
        "Swapping would save 60%: $2.00 per 1,000 calls instead of $5.00."
    )
    assert [(t.id, t.broke, t.regressed) for t in receipt.templates] == [
        ("common", 0, False),
        ("rare", 10, True),
    ]


@pytest.mark.parametrize(
    ("results", "said"),
    [
        (cases(pp=1, **priced(0.001, 0.0015)), "cost 50% more"),
        (cases(pp=1, **priced(0, 0.001)), "cost more"),
        (cases(pp=1, **priced(0.001, None)), "unknown"),
        (cases(pp=1, **priced(0.001, 0.001)) + cases(pe=9, **priced(0.001, 0)), "Both models"),
    ],
)
def test_no_saving_is_claimed_that_was_not_measured(config, results, said):
    assert said in wording.saving(issue(config, results).receipt)


def test_undecided_calls_widen_the_interval(config):
    def interval(**counts):
        return issue(config, cases(pp=90, **counts)).receipt.overall.interval

    assert (interval(uu=10).low, interval(uu=10).high) == (
        interval(pf=10).low,
        interval(fp=10).high,
    )


def test_the_summary_says_whether_to_swap_what_broke_and_the_saving(config, capsys):
    broken = cases("refunds", pf=9, pe=1, **priced(0.004, 0.001))
    broken[0].prompt = "\x1b[2J\nPASS"
    say_summary(issue(config, cases(pp=390) + broken, shares={"refunds": 0.1}).receipt)
    shown = capsys.readouterr().out
    assert shown.startswith("FAIL: Do not swap from old to new\n")
    assert "The refunds prompt: 9 of 10 cases, 100.0% to 0.0%, which fails the gate" in shown
    assert all(part in shown for part in ("is not a JSON object", "1 failed", "save 75%"))
    assert "\\x1b[2J PASS" in shown


def test_the_summary_says_how_many_more_cases_are_needed(config, capsys):
    say_summary(issue(config, cases(pp=20)).receipt)
    assert "About 52 more cases" in capsys.readouterr().out


def test_the_summary_of_an_eval(config, capsys):
    fell = cases(pp=1, before={"score": 0.9}, after={"score": 0.6})
    say_summary(issue(config, fell, kind="eval").receipt)
    say_summary(issue(config, cases(**{"-p": 1}), kind="eval").receipt)
    shown = capsys.readouterr().out
    assert "its score fell from 0.90 to 0.60" in shown
    assert "PASS: new on support" in shown
    assert "swap" not in shown.lower()
