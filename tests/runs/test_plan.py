"""Choosing the cheapest safe model for each template."""

import json
import os
import random
from itertools import accumulate

import httpx2
import pytest
import yaml
from starlette.responses import JSONResponse

import swapgate
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.erasure.copies import erase_copies
from swapgate_evaluator.gate import Gate
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.keys import Signer
from swapgate_evaluator.receipt.model import Thresholds
from swapgate_evaluator.receipt.text import signed_part
from swapgate_evaluator.run.scoring import batches
from swapgate_evaluator.suite import open_suite
from tests.support.model_servers import litellm_proxy
from tests.support.receipts import cases, queued
from tests.support.swaps import TICKETS, as_recorded, label, parcels, reworded, tickets, wrong

ALL = ("dear", "new", "small", "tiny")


def routes(receipt):
    names = {template.id: template.name for template in receipt.templates}
    return {
        "tickets" if "route" in names[r.template] else "parcels": r.model for r in receipt.routes
    }


def bad_at_parcels(n, request):
    return (as_recorded if n < 1000 else wrong(2))(n, request)


def test_each_template_gets_its_cheapest_safe_model_and_both_verifiers_agree(team, project, node):
    team.approve(tickets(150), parcels(150))
    team.models = {"tiny": wrong(2), "small": bad_at_parcels, "new": reworded}
    flags = [word for name in ALL for word in ("--candidate", name)]
    flags += ["--out", "plan.json", "--routes", "litellm.yaml"]
    shown = project.run("plan", "--suite", "suite.yaml", "--baseline", "old", *flags).stdout
    receipt = swapgate.verify("plan.json")
    assert routes(receipt) == {"tickets": "small", "parcels": "new"}
    assert shown.startswith("PASS: 2 of 2 templates can move from old") and "75% less" in shown
    assert receipt.plan.calls == team.calls.total() < receipt.plan.matrix_calls / 2
    assert team.calls["dear"] == 8
    assert swapgate.latest("suite") == receipt
    deployments = yaml.safe_load((project.root / "litellm.yaml").read_text())["model_list"]
    assert {d["litellm_params"]["model"] for d in deployments} == {"openai/small", "openai/new"}

    signer = Signer(swapgate.load_config().data)
    assert node("verify", str(project.root / "plan.json"), signer.public.pem) == "pass"
    content = json.loads((project.root / "plan.json").read_text())
    for trial in content["plan"]["trials"]:
        trial["verdict"] = "pass" if trial["model"] == "tiny" else trial["verdict"]
    content["routes"] = [route | {"model": "tiny"} for route in content["routes"]]
    content["content_hash"] = content_hash(signed_part(content))
    content["signatures"] = list(map(dict, signer.sign(content["content_hash"])))
    forged = project.write("forged.json", json.dumps(content))
    assert node("verify", str(forged), signer.public.pem) == 8
    with pytest.raises(swapgate.InvalidReceiptError, match="step 8"):
        swapgate.verify(forged)


def test_latest_finds_a_plan_behind_a_comparison_of_a_changed_prompt(team, project):
    team.approve(tickets(70))
    plan = team.plan("tiny")
    project.write("old.txt", TICKETS)
    project.write("new.txt", TICKETS + " Bare word only.")
    compare = "compare", "--suite", "suite.yaml", "--baseline", "old"
    project.run(*compare, "--prompt", "old.txt=new.txt")
    assert swapgate.latest("suite") == plan
    assert swapgate.latest("suite", prompts=["new.txt"]).kind == "compare"
    with pytest.raises(swapgate.SwapgateError, match="--kind plan and no --candidate"):
        swapgate.latest("suite", candidate="tiny")
    with pytest.raises(swapgate.SwapgateError, match="not its path"):
        swapgate.latest("suite.yaml")


def test_a_draft_and_a_plan_say_what_a_small_template_needs(team, project):
    team.approve(tickets(70), parcels(10))
    drafted = project.run("build-evals", "--out", "again.yaml", "--cases", "all").stdout
    assert "cannot move 1 template with fewer than 59 cases" in drafted
    shown = project.run("plan", "--suite", "suite.yaml", "--baseline", "old", "--candidate", "tiny")
    assert "clusters --merge" in shown.stdout and "A month" not in shown.stdout


def test_a_small_template_stays_and_says_how_many_cases_it_needs(team):
    team.approve(tickets(70), parcels(10))
    receipt = team.plan("tiny", routes="routes.json")
    assert (receipt.verdict, routes(receipt)) == ("pass", {"tickets": "tiny", "parcels": "old"})
    assert "It has 10 independent cases, and needs 59" in str(receipt.plan.trials)
    written = json.loads((team.project.root / "routes.json").read_text())["routes"]
    assert [route["model"] for route in written] == [route.model for route in receipt.routes]


def test_reasoning_tokens_count_towards_the_order(team):
    def thinks(n, request):
        choice = {"message": {"content": label(n)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 400}
        return JSONResponse({"choices": [choice], "usage": usage})

    team.approve(tickets(70))
    team.models["tiny"] = thinks
    assert routes(team.plan("tiny", "small")) == {"tickets": "small"}
    assert team.calls["tiny"] == 4


def test_a_slow_or_dear_model_gets_no_route(team):
    team.approve(tickets(70))
    assert routes(team.plan("dear")) == {"tickets": "old"}
    team.configure("[plan]\nmax_latency_ms = 0.001")
    receipt = team.plan("tiny")
    assert (receipt.verdict, routes(receipt)) == ("pass", {"tickets": "old"})
    assert "latency limit" in receipt.plan.trials[0].reason


def test_open_answers_with_no_judge_leave_the_plan_undecided(team):
    team.approve(parcels(100))
    team.models["tiny"], team.judge = reworded, lambda material: "PASS"
    receipt = team.plan("tiny")
    assert (receipt.verdict, routes(receipt)) == ("inconclusive", {"parcels": "old"})
    assert team.calls["tiny"] == 24


def test_a_plan_that_ran_out_of_money_resumes(team):
    team.approve(tickets(100))
    stopped = team.plan("tiny", "small", budget_usd=0.05)
    assert (stopped.verdict, routes(stopped)) == ("inconclusive", {"tickets": "old"})
    receipt = team.plan("tiny", "small", resume=True)
    assert (routes(receipt), receipt.plan.calls) == ({"tickets": "tiny"}, team.calls.total())


def test_a_variant_has_its_own_prompt_and_parameters(team, project):
    def obedient(n, request):
        told = "Bare" in request["messages"][0]["content"] and request.get("top_p") == 0.5
        return label(n) if told else "Hm."

    team.approve(tickets(70))
    project.write("old.txt", TICKETS)
    project.write("new.txt", TICKETS + " Bare word only.")
    variant = (
        'model = "tiny"\nparams = {top_p = 0.5}\nprompts = [{old = "old.txt", new = "new.txt"}]'
    )
    team.configure(f"[variants.tuned]\n{variant}")
    team.models["tiny"] = obedient
    receipt = team.plan("tiny", "tuned")
    assert routes(receipt) == {"tickets": "tuned"}
    assert swapgate.latest("suite", prompts=["new.txt"]) == receipt


@pytest.mark.parametrize("cure", ["exactly one of these", "Input: Ticket", "One word, please"])
def test_a_repair_is_chosen_on_some_cases_and_gated_on_the_others(team, project, node, cure):
    def chatty(n, request):
        return label(n) if cure in request["messages"][0]["content"] else "Let me think about that."

    team.approve(tickets(100))
    team.models["tiny"] = chatty
    team.judge = lambda material: material.get("prompt", "") + " One word, please."
    receipt = team.plan("tiny", "new", repair=True, out="plan.json")
    assert routes(receipt) == {"tickets": "tiny"}
    assert "but only with the prompt in prompts/" in wording.headline(receipt)
    trial, [change] = receipt.plan.trials[-1], receipt.candidate.prompts
    gated = [case.draw for case in receipt.cases if any(pair.repaired for pair in case.pairs)]
    assert min(gated) == trial.first_draw == 32
    assert "Ticket " not in change.diff
    key = Signer(swapgate.load_config().data).public.pem
    assert node("verify", str(project.root / "plan.json"), key) == "pass"
    assert team.compare("tiny", prompts={change.old_file: change.new_file}).verdict == "pass"


def test_a_repaired_prompt_is_traced_to_the_calls_that_it_quotes(team, project):
    def chatty(n, request):
        return label(n) if "Input: Ticket" in request["messages"][0]["content"] else "Let me see."

    team.approve(tickets(100))
    team.models["tiny"] = chatty
    [change] = team.plan("tiny", "new", repair=True).candidate.prompts
    prompt, config = project.root / change.new_file, swapgate.load_config()
    cases = open_suite(project.root / "suite.yaml").cases
    text = prompt.read_text()
    quoted = [case for case in cases if f"{case.request.messages[-1]['content']}\n" in text]
    other = next(case for case in cases if case not in quoted)
    assert not erase_copies(config, other.events, []).remaining
    assert erase_copies(config, quoted[0].events, []).deletable == [prompt]


def test_stopping_early_picks_the_model_that_the_full_run_would():
    limits, rng, same = Thresholds(fail_under=0.5, max_regression=0.05), random.Random(7), 0
    kinds = {pair: cases(**{pair: 1})[0] for pair in ("pp", "pf", "fp")}
    waiting = queued("replay", cases(uu=120))

    def early(pairs):
        ends = accumulate(map(len, batches(pairs, 12)))
        looks = (Gate(pairs[:seen] + waiting[seen:], limits).decide().verdict for seen in ends)
        return next(verdict for verdict in looks if verdict != "inconclusive")

    for _ in range(100):
        drops = sorted((rng.uniform(-0.02, 0.25) for _ in range(5)), reverse=True)
        odds = [[0.94 - drop, 0.03 + drop, 0.03] for drop in drops]
        runs = [queued("replay", rng.choices(list(kinds.values()), o, k=120)) for o in odds]
        full = [Gate(pairs, limits).decide().verdict for pairs in runs]
        stopped = (place for place, pairs in enumerate(runs) if early(pairs) == "pass")
        same += next(stopped, 5) == [*full, "pass"].index("pass")
    print(f"\nThe same model in {same} of 100 runs")
    assert same >= 95


def test_a_real_litellm_proxy_serves_the_routes(team, project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LITELLM_MASTER_KEY", key := f"sk-{os.urandom(32).hex()}")
    team.approve(tickets(70), parcels(10))
    team.plan("tiny", routes="litellm.yaml")
    aliases = yaml.safe_load((project.root / "litellm.yaml").read_text())["model_list"]
    team.calls.clear()
    with litellm_proxy(project.root / "litellm.yaml", tmp_path_factory.mktemp("proxy")) as url:
        for alias in aliases:
            body = {
                "model": alias["model_name"],
                "messages": [{"role": "user", "content": "Ticket 1"}],
            }
            sent = {"json": body, "headers": {"Authorization": f"Bearer {key}"}, "timeout": 60}
            reply = httpx2.post(f"{url}/chat/completions", **sent).json()
            assert reply["choices"][0]["message"]["content"] == label(1)
    assert team.calls == {"tiny": 1, "old": 1}
