"""What decides a case under the default judge, and what the verdict then claims."""

import json
import sys
from pathlib import Path

import pytest
import yaml
from starlette.responses import JSONResponse

import swapgate
from swapgate_evaluator.receipt import evidence, wording
from tests.support.swaps import as_recorded, number, parcels, reworded, tickets, wrong

UNFIT = {
    "lenient": lambda material: "PASS",
    "harsh": lambda material: "FAIL",
    "a coin": lambda material: ("PASS", "FAIL")[len(str(material)) % 2],
    "unable": lambda material: JSONResponse({"error": {"message": "No grading."}}, 400),
}


def deciders(receipt):
    return {case.decided_by for case in receipt.cases if case.decided_by}


def test_the_same_answers_are_a_tie_and_nothing_is_graded(team):
    team.approve(parcels(10))
    receipt = team.compare()
    assert (receipt.verdict, deciders(receipt), team.calls["judge"]) == ("pass", {"same"}, 0)
    assert wording.headline(receipt) == "No regression found in 10 cases, from old to new"


@pytest.mark.parametrize(("model", "verdict"), [(reworded, "pass"), (wrong(3), "fail")])
def test_the_baseline_judges_open_answers_blind_and_stops_early(team, model, verdict):
    team.approve(parcels(160))
    team.models["new"] = model
    receipt = team.compare()
    assert (receipt.verdict, deciders(receipt)) == (verdict, {"judge"})
    assert (receipt.judge.model.model, receipt.judge.tests[0].fit) == ("old", True)
    assert receipt.judge.gradings == team.calls["judge"] < 160
    assert not any('"reference":' in request["messages"][1]["content"] for request in team.requests)
    said = " ".join(evidence.evidence(receipt))
    assert "seeded faults" in said and "a random sample" in said
    assert ("favour its own" in said) == (verdict == "fail")


@pytest.mark.parametrize("judge", UNFIT)
def test_an_unfit_judge_decides_nothing(team, judge):
    team.approve(parcels(30))
    team.models["new"], team.judge = wrong(3), UNFIT[judge]
    receipt = team.compare()
    assert (receipt.verdict, receipt.judge.tests[0].fit) == ("inconclusive", False)
    assert "swapgate review" in evidence.next_step(receipt)


def test_with_no_judge_closed_answers_are_held_to_the_recording(team):
    team.approve(tickets(80))
    team.models["new"] = wrong(5)
    receipt = team.compare(judge={"model": "none"})
    assert (receipt.verdict, receipt.overall.broke, team.calls["judge"]) == ("fail", 16, 0)
    assert wording.headline(team.compare("small")) == "You can swap from old to small"


@pytest.mark.parametrize("judge", [{}, {"model": "none"}, {"name": "llm", "model": "referee"}])
def test_broken_answers_fail_whatever_a_judge_says(team, judge):
    team.approve(parcels(30))
    team.judge = UNFIT["lenient"]
    team.models["new"] = lambda n, request: reworded(n, request) + "<|im_end|>" * (n % 5 == 0)
    receipt = team.compare(judge=judge)
    assert (receipt.verdict, receipt.candidate.broken) == ("fail", 6)


def test_deterministic_says_that_it_did_not_read_open_answers(team):
    team.approve(parcels(20))
    team.models["new"] = wrong(2)
    receipt = team.compare(judge={"name": "deterministic"})
    assert wording.headline(receipt).startswith("No regression in form")
    assert "Nothing looked at the content of 20 open answers." in evidence.evidence(receipt)


def test_an_oracle_goes_before_the_judge(team):
    team.approve(parcels(20))
    team.models["new"] = wrong(2)
    command = [sys.executable, "-S", "-c", "import sys; sys.exit('30 days' in sys.stdin.read())"]
    team.configure(f"[oracles.days]\ncommand = {json.dumps(command)}")
    receipt = team.compare()
    assert (receipt.overall.broke, deciders(receipt), team.calls["judge"]) == (10, {"oracle"}, 0)


def test_a_candidate_that_the_baseline_served_is_untested(team):
    def fallback(n, request):
        choice = {"message": {"content": as_recorded(n, request)}, "finish_reason": "stop"}
        return JSONResponse({"model": "old", "choices": [choice]})

    team.approve(tickets(20))
    team.models["new"] = fallback
    receipt = team.compare()
    assert receipt.verdict == "inconclusive"
    assert "the baseline's model, served it" in wording.undecided(receipt, "candidate")


def test_a_server_that_cuts_the_prompt_is_noticed(team):
    def short_window(n, request):
        choice = {"message": {"content": as_recorded(n, request)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 512, "completion_tokens": 2}
        return JSONResponse({"choices": [choice], "usage": usage})

    calls = list(tickets(6))
    for call in calls:
        call["messages"][0]["content"] += " Mind the handbook." * 800
    team.approve(call | {"prompt_tokens": 4000} for call in calls)
    team.models["new"] = short_window
    assert "larger context window" in evidence.needs(team.compare())[-1]


def test_rejudging_reports_only_its_own_spend(team):
    team.approve(parcels(20))
    team.models["new"] = reworded
    first = team.compare(judge={"model": "none"})
    flags = ("--baseline", "old", "--candidate", "new", "--rejudge", "--out", "second.json")
    team.project.run("compare", "--suite", "suite.yaml", *flags)
    second = json.loads((team.project.root / "second.json").read_text())
    assert second["oldest_answer_at"] <= first.finished_at
    [row] = swapgate.query("select sum(spend_usd) as usd from runs")
    assert row["usd"] == pytest.approx(second["spend_usd"]) != first.spend_usd


def test_a_second_candidate_is_refused(team):
    flags = ("--baseline", "old", "--candidate", "new", "--candidate", "small")
    assert (
        "swapgate plan" in team.project.run("compare", "--suite", "s.yaml", *flags, code=1).stderr
    )


def test_a_dry_run_counts_the_judge_and_calls_nothing(team):
    team.approve(parcels(10))
    flags = ("--baseline", "old", "--candidate", "new", "--dry-run", "--json")
    lines = json.loads(team.project.run("compare", "--suite", "suite.yaml", *flags).stdout)["lines"]
    assert [(line["role"], line["calls"]) for line in lines] == [
        *(("baseline", 10), ("candidate", 10), ("judge", 36))
    ]
    assert not team.calls


def edit_suite(**changes):
    content = yaml.safe_load(Path("suite.yaml").read_text())
    [cluster] = content["clusters"]
    cluster["cases"][-1].update(changes.pop("last_case", {}))
    cluster.update(changes)
    Path("suite.yaml").write_text(yaml.safe_dump(content))
    swapgate.approve("suite.yaml", by="tester")
    return cluster


def test_a_cluster_can_have_its_own_judge_and_rubric(team):
    team.approve(parcels(10))
    edit_suite(judge="llm", rubric="Is kind.")
    assert deciders(team.compare(judge={"model": "referee"})) == {"judge"}
    assert "Is kind." in team.requests[-1]["messages"][0]["content"]
    assert deciders(team.compare(judge={"name": "deterministic"})) == {"same"}


def test_a_must_pass_case_is_graded_though_the_sample_stops_early(team):
    team.approve(parcels(160))
    marked = edit_suite(last_case={"must_pass": True})["cases"][-1]
    spoiled = number(json.dumps(marked).replace("order", "Parcel"))
    team.models["new"] = lambda n, request: (wrong(1) if n == spoiled else reworded)(n, request)
    assert team.compare().reasons == ["1 must-pass case regressed."]


def test_an_eval_of_open_answers_grades_only_what_changed(team):
    team.approve(parcels(12))
    team.models["new"] = reworded
    assert swapgate.evaluate("suite.yaml", model="new", save_baseline=True).verdict == "pass"
    graded = team.calls["judge"]
    assert swapgate.evaluate("suite.yaml", model="new", compare=True).verdict == "pass"
    assert team.calls["judge"] == graded > 0
    team.models["new"] = wrong(4)
    assert swapgate.evaluate("suite.yaml", model="new", compare=True).overall.broke == 3


def test_each_repeat_gets_its_own_ruling(team, project):
    tasks = [{"id": f"t{n}", "description": f"Ticket {n}", "keywords": ["bill"]} for n in range(9)]
    project.write("tasks.yaml", json.dumps({"tasks": tasks}))
    team.configure("[eval]\nburn_passes = 8")
    flags = ("--model", "new", "--burn", "--fail-under", "0", "--out", "receipt.json")
    project.run("eval", "--suite", "tasks.yaml", *flags)
    for case in swapgate.verify("receipt.json").cases:
        assert [repeat.verdict for repeat in case.repeats] == [case.candidate.verdict] * 8
