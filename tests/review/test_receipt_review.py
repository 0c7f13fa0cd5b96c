"""Ruling on a receipt, blind."""

import json

import pytest

from swapgate_core.chat import tool_call
from swapgate_core.config import load_config
from swapgate_core.errors import StoreError, UsageError
from swapgate_evaluator.review.receipt_review import ReceiptReview
from tests.support.receipts import cases, issue


@pytest.fixture
def config():
    return load_config(None)


def reviewed(config, receipt):
    return ReceiptReview(config, receipt, lambda case: None)


def test_only_undecided_and_disagreeing_answers_are_shown(config):
    results = cases(pp=1, ff=1, pf=1, fp=1, pr=1, rr=1, pe=1, er=1, uu=1)
    with reviewed(config, issue(config, results).receipt) as review:
        assert {pair.case.id.split("-")[1] for pair in review.pairs} == {
            "pf",
            "fp",
            "pr",
            "rr",
            "er",
        }


def test_nothing_tells_the_sides_apart_but_what_they_answered(config):
    def answer(name, call_id, arguments, latency):
        calls = [tool_call(call_id, "find", arguments)]
        return {"output": f"I am {name}.", "tool_calls": calls, "latency_ms": latency}

    before = answer("[model]", "call_1", '{"a": 1, "b": 2}', 900)
    after = answer("Small-2", "toolu_1", '{"b":2,"a":1}', 100)
    results = cases(pf=20, pr=20, before=before, after=after)
    with reviewed(config, issue(config, results, candidate="acme:small-2").receipt) as review:
        views = [review.view(at) | {"at": 0, "request": None} for at in range(40)]
        assert {pair.roles[0] for pair in review.pairs} == {"baseline", "candidate"}
        assert [pair.case for pair in review.pairs] != results
    assert all(view == views[0] for view in views)
    assert views[0]["answers"][0] == views[0]["answers"][1]
    for clue in ("baseline", "candidate", "needs-review", '"fail"', "JSON object"):
        assert clue not in json.dumps(views)


def test_rulings_outlive_the_process_and_reach_the_right_model(config):
    results = cases(pp=5, pr=6, after={"output": "wrong"})
    old = issue(config, results).receipt

    def rule(review, at):
        answers = review.view(at)["answers"]
        review.rule(at, tuple("fail" if "wrong" in a else "pass" for a in answers))

    with reviewed(config, old) as review:
        for at in range(5):
            rule(review, at)
        review.rule(4, None)
        seen = [review.view(at) for at in range(6)]
        with pytest.raises(UsageError, match="another review"), reviewed(config, old):
            pass
    with reviewed(config, old) as review:
        assert [review.view(at) for at in range(6)] == seen
        assert review.view(skip_ruled=True)["at"] == 4
        assert review.issue("tester")["verdict"] == "fail"
    new = review.issued.receipt
    assert (new.review.by, new.review.content_hash) == ("tester", old.content_hash)
    rulings = sorted((ruling.side, ruling.verdict) for ruling in new.review.rulings)
    assert rulings == [("baseline", "pass")] * 4 + [("candidate", "fail")] * 4
    with reviewed(config, new) as review:
        assert len(review.pairs) == 2


def test_a_missing_answer_is_never_ruled_on(config):
    with reviewed(config, issue(config, cases(er=1)).receipt) as review:
        review.rule(0, ("pass", "pass"))
        review.issue("tester")
    assert [ruling.side for ruling in review.issued.receipt.review.rulings] == ["candidate"]


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "version 2"), ("{", "damaged")])
def test_unreadable_rulings_are_not_overwritten(config, project, text, cause):
    receipt = issue(config, cases(pr=1)).receipt
    project.write(f".swapgate/reviews/{receipt.id}.json", text)
    with pytest.raises(StoreError, match=cause), reviewed(config, receipt):
        pass
