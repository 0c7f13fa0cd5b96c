"""Each row of the scoring table, at its boundary."""

import pytest
from starlette.responses import JSONResponse

from tests.support.catalogs import task

JUDGED = {"judge": {"model": "judge"}}
WORDS = [f"word{letter}" for letter in "abcdefghijk"]


def outcome(result):
    return result.verdict, result.score


@pytest.mark.parametrize(
    ("keywords", "output", "expected"),
    [
        (["Refund", "INVOICE"], "your REFUND and invoice", ("pass", 1)),
        (["refund", "invoice"], "Refunds are on their way", ("pass", 0.5)),
        (WORDS, " ".join(WORDS[:5]), ("fail", 5 / 11)),
        (["refund"], "nothing of the kind", ("fail", 0)),
        (
            ["straße", "café", "lead time", "can't"],
            "STRASSE cafe\u0301 lead\ntime can’t",
            ("pass", 1),
        ),
        (["c++", "a.b"], "cxx axb", ("fail", 0)),
        (["refund", "REFUND", "a1", "b2"], "refund", ("fail", 1 / 3)),
    ],
)
def test_keyword_score_stands_alone_without_a_judge(bench, keywords, output, expected):
    bench.agent = output
    assert outcome(bench.result(task(keywords=keywords, rubric="Is kind."))) == expected


@pytest.mark.parametrize(
    ("output", "verdict"),
    [("ok" + "é" * 8, "pass"), ("ok" + "é" * 7, "fail"), ("ok" + " " * 8, "fail")],
)
def test_length_is_at_least_the_minimum(bench, output, verdict):
    bench.agent = output
    assert outcome(bench.result(task(keywords=["ok"], min_output_length=10))) == (verdict, 1)


@pytest.mark.parametrize(
    ("found", "of", "mark", "expected"),
    [
        (1, 2, "0.5", ("pass", 0.5)),
        (1, 2, "0.499", ("fail", 0.49955)),
        (1, 1, "0", ("pass", 0.55)),
        (0, 1, "1", ("fail", 0.45)),
        (1, 11, "1.0", ("pass", 0.5)),
        (10, 11, "0", ("pass", 0.5)),
        (7, 10, "0.255555555555555", ("fail", pytest.approx(0.5))),
    ],
)
def test_the_weights_and_the_pass_mark_are_exact(bench, found, of, mark, expected):
    bench.agent, bench.judge = " ".join(["so", *WORDS[:found]]), f"{mark}: a reason"
    assert outcome(bench.result(task(keywords=WORDS[:of]), **JUDGED)) == expected


def test_a_task_without_keywords_gets_no_free_marks_for_them(bench):
    bench.judge = "0.4"
    assert outcome(bench.result(task(rubric="Names the price."), **JUDGED)) == ("fail", 0.4)
    assert "Names the price." in bench.requests["judge"][0]["messages"][0]["content"]


@pytest.mark.parametrize("reply", ["Hard to say.", "7", JSONResponse({"error": "no"}, 400)])
def test_a_judge_that_fails_leaves_the_task_unscored(bench, reply):
    bench.judge = reply
    receipt = bench.evaluate([task(keywords=["answer"])], **JUDGED).receipt
    assert outcome(receipt.cases[0].candidate) == ("unscored", None)
    assert receipt.verdict == "inconclusive"


@pytest.mark.parametrize(("output", "verdict"), [('{"a": "ok"}', "pass"), ('{"a": "ok', "fail")])
def test_a_hard_check_vetoes_a_full_score(bench, output, verdict):
    bench.agent, bench.judge = output, "1"
    checked = task(keywords=["ok"], checks=[{"check": "json_keys", "keys": ["a"]}])
    assert outcome(bench.result(checked, **JUDGED)) == (verdict, 1)


def test_a_failed_call_is_an_error_and_not_a_pass(bench):
    bench.agent = JSONResponse({"error": {"message": "refund"}}, 400)
    result = bench.result(task(keywords=["refund"]))
    assert (result.verdict, result.status, result.score) == ("error", "error", None)


def test_an_empty_answer_fails_without_a_judge_call(bench):
    bench.agent, bench.judge = " \n", "1"
    assert outcome(bench.result(task(rubric="Anything."), **JUDGED)) == ("fail", 0)
    assert not bench.requests["judge"]


@pytest.mark.parametrize("judge", ["combined", "deterministic", "typed"])
def test_a_task_with_nothing_to_score_it_by_does_not_pass(bench, judge):
    done = bench.evaluate([task(rubric="Is kind.")], judge={"name": judge}, save=True)
    assert (done.receipt.verdict, done.saved) == ("inconclusive", None)


def test_redaction_does_not_cost_a_task_its_keywords(bench):
    bench.agent = "Write to help@shop.example.com or to mia@partner.org."
    result = bench.result(task(keywords=["help@shop.example.com", "partner.org"]))
    assert outcome(result) == ("pass", 1)
    assert "mia@" not in result.output


def test_a_pass_on_length_alone_says_so(bench):
    result = bench.result(task(min_output_length=3))
    assert (result.verdict, result.reasons) == (
        "pass",
        ["scored by its length and hard checks alone"],
    )
