import asyncio
import json
import re
import time

import pytest

from swapgate_core import history
from swapgate_core.config import load_config
from swapgate_core.errors import InvalidReceiptError
from swapgate_evaluator.compare import compare
from swapgate_evaluator.receipt.evidence import evidence, next_step
from tests.support.models import model_server
from tests.support.swaps import PRICES, open_team, parcels, reworded, tickets
from tests.support.traffic import START
from tests.support.watched import (
    AGENT,
    DAY,
    EXTRACT,
    REFUSAL,
    SORT,
    alarms,
    day_of_calls,
    message_of,
    system_of,
    watch_day,
)


def answering(system, text, every=1):
    def spoil(number, record):
        if system_of(record) == system and number % every == 0:
            message_of(record)["content"] = text

    return spoil


def always_refunds(_, record):
    if system_of(record) == AGENT:
        message_of(record)["tool_calls"][0]["function"]["name"] = "refund"


def canary(number, record):
    if number % 16 == 0:
        record["model"] = "canary"
        answering(SORT, "Let me think about that.")(number, record)


FAULTS = [
    ({"broken"}, answering(EXTRACT, '{"urgent": tru', every=3)),
    ({"refusals"}, answering(EXTRACT, REFUSAL, every=4)),
    ({"mix"}, answering(SORT, "billing")),
    ({"mix"}, answering(EXTRACT, '{"urgent": true, "summary": "Late."}')),
    ({"tools"}, always_refunds),
    ({"errors"}, lambda n, r: n % 4 or r.update(status="failure", error_str="overloaded")),
    ({"errors"}, lambda n, r: n % 4 or r.update(status="failure", messages=None, response=None)),
    ({"latency"}, lambda _, r: r.update(endTime=r["endTime"] + 5)),
    ({"cost"}, lambda _, r: r.update(response_cost=0.1)),
    ({"broken"}, canary),
]


def test_each_kind_of_fault_fails_the_watch_under_its_own_name(swapped):
    records = []
    for day, (_, spoil) in enumerate(FAULTS, 1):
        for number, record in enumerate(day_of_calls(day)):
            spoil(number, record)
            records.append(record)
    swapped.capture(records)
    for day, (names, _) in enumerate(FAULTS, 1):
        receipt = watch_day(day)
        assert receipt.verdict == "fail", day
        assert names <= alarms(receipt) <= names | {"broken", "mix"}, day


def test_a_month_of_unchanged_traffic_raises_at_most_one_false_alarm(swapped):
    swapped.capture(record for day in range(1, 31) for record in day_of_calls(day, 300))
    verdicts = [watch_day(day).verdict for day in range(1, 31)]
    assert verdicts.count("pass") >= 29


def test_another_model_behind_the_name_is_noticed_once(swapped):
    records = [record for day in (1, 2, 3) for record in day_of_calls(day, 100)]
    for record in records[150:]:
        record["response"]["model"] = "new-v2"
    swapped.capture(records)
    receipts = [watch_day(day) for day in (1, 2, 3)]
    assert [receipt.verdict for receipt in receipts] == ["pass", "inconclusive", "pass"]
    assert "new-v2" in receipts[1].reasons[0] and "new-v1" in receipts[1].reasons[0]


def test_more_dislikes_fail_the_watch(swapped):
    swapped.capture(day_of_calls(1))
    votes = [f"call-{n},thumbs,{int(n % 10 > 0)}" for n in range(800)]
    votes += [f"call-{DAY + n},thumbs,{n % 2}" for n in range(400)]
    swapped.write("votes.csv", "\n".join(["response_id,name,score", *votes]))
    swapped.run("capture", "--from", "feedback", "votes.csv")
    assert alarms(watch_day(1)) == {"feedback"}


def test_an_edited_prompt_is_still_watched(swapped):
    records = day_of_calls(1)
    for number, record in enumerate(records):
        answering(SORT, REFUSAL, every=3)(number, record)
        if system_of(record) == SORT:
            edited = SORT.replace("Reply with the bare word", "Say nothing else, in lower case")
            record["messages"][0]["content"] = edited
    swapped.capture(records)
    receipt = watch_day(1)
    assert "refusals" in alarms(receipt) and "(edited)" in receipt.reasons[0]


def test_a_suite_whose_calls_have_left_the_store_is_held_to_its_own_recordings(recorded, project):
    project.write("suite.yaml", (recorded.root / "suite.yaml").read_text())
    records = day_of_calls(1) + day_of_calls(2)
    for number, record in enumerate(records[400:]):
        answering(SORT, REFUSAL, every=2)(number, record)
    project.capture(records)
    healthy = watch_day(1)
    assert healthy.verdict == "pass"
    assert {s.name for s in healthy.watch.signals if s.verdict == "pass"} == {"broken", "refusals"}
    assert watch_day(2).verdict == "fail"


def test_the_judge_finds_wrong_answers_that_are_well_formed(swapped):
    records = day_of_calls(1) + day_of_calls(2)
    for number, record in enumerate(records[400:]):
        if system_of(record) == EXTRACT and number % 4:
            message_of(record)["content"] = message_of(record)["content"].replace(".", " wrong.")
    swapped.capture(records)

    def grade(body):
        material = json.loads(body["messages"][-1]["content"])
        assert "reference" not in material
        return "FAIL: it is wrong" if "wrong" in material["answer"]["text"] else "PASS"

    with model_server(grade) as url:
        settings = {"budget_usd": "none", "watch": {"graded": 25}}
        settings["models"] = {"production": {"model": "judge", "base_url": url}}
        judge = {"name": "llm", "model": "production"}
        healthy, worse = (watch_day(day, judge=judge, **settings) for day in (1, 2))
        unfit = watch_day(2, judge=judge | {"name": "auto"}, **settings)
    assert (healthy.verdict, alarms(worse)) == ("pass", {"judge"})
    assert "also the judge" not in " ".join(evidence(worse))
    assert worse.judge.gradings == 3 * 2 * 25
    assert any("wrong" in (case.candidate.output or "") for case in worse.cases)
    assert unfit.verdict == "pass" and not any(test.fit for test in unfit.judge.tests)


def test_the_auto_judge_is_that_of_the_last_pass_and_is_called_only_if_asked_for(project):
    with open_team(project) as team:
        team.approve(parcels(70))
        team.models["new"] = reworded
        passed = team.compare(judge={"model": "referee"})
        assert next_step(passed).endswith("--judge auto`.")
        project.capture(
            r | {"id": f"later-{r['id']}", **{t: r[t] + DAY for t in ("startTime", "endTime")}}
            for r in parcels(70)
        )
        team.requests.clear()
        assert watch_day(1).judge.model is None and not team.requests
        judged = watch_day(1, judge={"name": "auto"})
        assert {request["model"] for request in team.requests} == {"referee"}
        assert [s.verdict for s in judged.watch.signals if s.name == "judge"] == ["pass"]
        path = history.receipt_path(load_config().data, passed.id)
        path.write_text(path.read_text().replace('"referee"', '"dear"'))
        with pytest.raises(InvalidReceiptError):
            watch_day(1, judge={"name": "auto"})


def test_the_command_signs_a_receipt_and_gives_the_saving(swapped):
    command = ("watch", "--suite", "suite.yaml", "--out", "watch.json")
    assert "no traffic" in swapped.run(*command, code=3).stdout
    shift = time.time() - 3600 - START - DAY
    swapped.capture(
        r | {"startTime": r["startTime"] + shift, "endTime": r["endTime"] + shift}
        for r in day_of_calls(1)
    )
    shown = swapped.run(*command, "--report", "watch.html").stdout
    assert "PASS" in shown and "latency" in shown and "% less." in shown
    assert "With --judge auto or --judge-model, a sample is graded." in shown
    found = json.loads((swapped.root / "watch.json").read_text())["watch"]
    assert found["cost_now_usd"] / found["cost_before_usd"] == pytest.approx(0.25, abs=0.02)
    swapped.run("verify", "watch.json")
    narrowed = swapped.run(*command, "--json", "--where", "template_name like 'Sort%'").stdout
    assert 100 < json.loads(narrowed)["watch"]["calls"] < 300


@pytest.mark.parametrize(("price", "outcome"), [(2.5, "came true"), (0.1, "did not come true")])
def test_the_saving_is_held_to_that_of_the_last_passing_comparison(swapped, price, outcome):
    answers = {r["messages"][1]["content"]: message_of(r) for r in day_of_calls(0, 800, "old")}
    swapped.capture(day_of_calls(1, 100))
    with model_server(lambda body: answers[body["messages"][1]["content"]]) as url:
        models = {
            name: {"base_url": url, "input_price": cost, "output_price": cost}
            for name, cost in (("old", 10), ("new", price))
        }
        config = load_config(None, models=models, judge={"name": "deterministic"})
        asyncio.run(compare(config, swapped.root / "suite.yaml", "old", "new"))
    [saving] = [signal for signal in watch_day(1).watch.signals if signal.name == "saving"]
    assert saving.text.endswith(f"% {outcome}.")


def test_calls_through_a_plan_s_alias_give_the_saving_in_spite_of_the_proxy_s_delay(project):
    def calls(day, model, seconds):
        for record in tickets(70):
            start = record["startTime"] + day * DAY
            record["response"]["usage"] = {"prompt_tokens": 30, "completion_tokens": 2}
            times = {"startTime": start, "endTime": start + seconds}
            yield record | times | {"id": f"{day}-{record['id']}", "model": model}

    with open_team(project) as team:
        team.approve(calls(0, "old", 0.015))
        team.plan("small", routes="routes.json")
    [route] = json.loads((project.root / "routes.json").read_text())["routes"]
    project.capture(calls(1, route["alias"], 0.06))
    receipt = watch_day(1)
    [saving] = [signal for signal in receipt.watch.signals if signal.name == "saving"]
    assert saving.now == pytest.approx(70 * 32 * PRICES["small"] / 1e6)
    assert saving.text.endswith("80.0% less. The expected saving of 80.0% came true.")
    assert receipt.verdict == "pass"


def test_the_saving_says_how_many_calls_of_unknown_cost_it_leaves_out(swapped):
    records = day_of_calls(1)
    unpriced = [record for record in records if system_of(record) == EXTRACT]
    for record in unpriced:
        del record["response_cost"]
    swapped.capture(records)
    [saving] = [signal for signal in watch_day(1).watch.signals if signal.name == "saving"]
    assert saving.text.startswith("The calls with a known price cost")
    assert f"That leaves out {len(unpriced)} calls." in saving.text


def test_a_suite_finds_its_traffic_under_other_template_ids(swapped):
    suite = swapped.root / "suite.yaml"
    suite.write_text(re.sub(r"\bt-([0-9a-f]{10})", r"old-\1", suite.read_text()))
    swapped.run("approve", "suite.yaml", "--by", "tester")
    swapped.capture(day_of_calls(1, 200))
    watched = {s.template for s in watch_day(1).watch.signals if s.verdict == "pass"}
    assert len(watched) == 3 and all(key.startswith("old-") for key in watched)
