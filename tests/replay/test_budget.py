"""The cap holds, by the server's books."""

import asyncio
import json
import random

import genai_prices
import pytest

from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay import Reply
from tests.replay.samples import REPLIES
from tests.support.faults import broken_connection, completion, error, faulty_server
from tests.support.replay import (
    DOLLAR_A_THOUSAND,
    ask,
    case_of,
    gate,
    in_session,
    settings_for,
    verdicts,
    write_catalog,
    written,
)

DOLLAR_A_MILLION = {"input_price": 1, "output_price": 1}
NOW = {"retry-after-ms": "1"}


def needing(tokens):
    """A model whose answer takes so many tokens, and is cut off by a lower cap."""

    async def behave(call):
        await asyncio.sleep(0.01)
        if call.cap and call.cap < tokens:
            return completion("o", finish="length", tokens=(10, call.cap))
        return completion(tokens=(10, tokens))

    return behave


@pytest.mark.parametrize(
    "behave",
    [needing(4000), needing(3000), needing(10_000), lambda call: completion(tokens=(9000, 9000))],
    ids=["near-the-cap", "below-it", "above-it", "ignoring-it"],
)
def test_the_cap_holds_at_concurrency_64(behave):
    write_catalog(300)
    with faulty_server(behave) as server:
        replay = {"concurrency": 64}
        receipt = gate(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=0.5, replay=replay))
    billed = (server.input_tokens + server.output_tokens) / 1e6
    assert 0.48 < billed <= 0.5
    assert receipt.spend_usd == pytest.approx(billed)
    assert (receipt.verdict, receipt.budget_usd) == ("inconclusive", 0.5)
    assert "--budget" in receipt.stopped
    assert set(verdicts(receipt)) == {"pass", "unscored"}


def test_one_model_cannot_use_up_what_the_others_first_bill_will_need():
    async def behave(call):
        if call is next((first for first in server.calls if first.model == "new"), None):
            await asyncio.sleep(1)
        return completion(tokens=(9000, 9000))

    write_catalog(300)
    with faulty_server(behave) as server:
        gate(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=0.5, replay={"concurrency": 64}))
    assert server.input_tokens + server.output_tokens == 27 * 18_000


def test_a_call_that_waited_for_money_reserves_for_bills_that_rose_meanwhile():
    async def work(session, model):
        await session.ask("first", model, case_of().request)
        await asyncio.gather(*(session.ask(key, model, case_of().request) for key in "ab"))

    with faulty_server(
        lambda call: completion(tokens=(1, 4500 if call.number else 3000))
    ) as server:
        in_session(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=0.011), work)
    assert server.output_tokens == 7500


@pytest.mark.parametrize("tokens", [(10, 1000), (1000, 1000)])
def test_the_cap_holds_when_a_lowered_output_cap_is_ignored(tokens):
    write_catalog(20)
    with faulty_server(lambda call: completion(tokens=tokens)) as server:
        gate(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=0.0107))
    assert 10_000 <= server.input_tokens + server.output_tokens <= 10_700


def test_a_limit_that_a_servers_fault_used_up_is_no_overrun():
    with faulty_server(lambda call: "ok" if call.attempt else broken_connection()) as server:
        config = settings_for(server.url, DOLLAR_A_MILLION)
        assert ask(config, limit_usd=0.001)[0].status == "error"
        assert ask(config, limit_usd=0.001, resume=True)[0].status == "success"


def test_a_stopped_run_is_a_random_sample_of_pairs():
    write_catalog(200)
    with faulty_server(needing(1000)) as server:
        receipt = gate(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=0.1))
    sides = [{case.baseline.verdict, case.candidate.verdict} for case in receipt.cases]
    paired = [place for place, both in enumerate(sides) if both == {"pass"}]
    assert len(paired) >= 40
    assert min(paired) < 100 < max(paired)


def test_worst_cases_that_exceed_the_budget_only_slow_a_cheap_run():
    write_catalog(20)
    with faulty_server() as server:
        receipt = gate(settings_for(server.url, DOLLAR_A_THOUSAND, budget_usd=1))
    assert (receipt.verdict, receipt.stopped) == ("pass", None)
    assert receipt.spend_usd == pytest.approx(40 * 0.015)


def test_judge_calls_count():
    write_catalog(5)
    with faulty_server(lambda call: "PASS: fine" if call.model == "old" else "ok") as server:
        judge = {"name": "llm", "model": "old"}
        receipt = gate(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5, judge=judge))
    assert len(server.calls) > 10
    assert receipt.spend_usd == pytest.approx(len(server.calls) * 15e-6)


def test_an_unknown_price_refuses_to_start_unless_there_is_no_budget():
    write_catalog(2)
    with faulty_server() as server:
        with pytest.raises(UsageError, match=r'input_price .* \[models."old"\]'):
            gate(settings_for(server.url, budget_usd=5))
        assert not server.calls
        assert gate(settings_for(server.url)).spend_usd is None
    assert not any(call.cap for call in server.calls)


def test_an_explicit_zero_runs_on_no_money():
    write_catalog(2)
    with faulty_server() as server:
        free = {"input_price": 0, "output_price": 0}
        receipt = gate(settings_for(server.url, free, budget_usd=0))
    assert (receipt.verdict, receipt.spend_usd) == ("pass", 0)


def test_an_answer_that_our_cap_cuts_off_is_never_scored():
    with faulty_server(needing(10**6)) as server:
        config = settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5)
        reply, _ = ask(config)
        ask(config, resume=True)
        assert [call.cap for call in server.calls] == [4096, 16_384, 32_768]
        roomy = settings_for(server.url, DOLLAR_A_MILLION, replay={"max_output_tokens": 2 * 10**6})
        assert ask(roomy, resume=True)[0].status == "success"
    assert (reply.status, reply.made, reply.answer) == ("withheld", False, None)


def test_an_answer_that_the_recorded_cap_cuts_off_is_the_models_own():
    case = case_of(Request([{"role": "user", "content": "Hi"}], params={"max_tokens": 20}))
    with faulty_server(needing(100)) as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5), case)
    assert (reply.answer.finish_reason, len(server.calls)) == ("length", 1)


@pytest.mark.parametrize("cap", [-1, 2**31 - 1, 10**400])
def test_a_recorded_cap_that_means_unlimited_is_no_cap(cap):
    case = case_of(Request([{"role": "user", "content": "Hi"}], params={"max_tokens": cap}))
    with faulty_server() as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5), case)
    assert (reply.status, server.calls[0].cap) == ("success", 4096)


def test_our_cap_is_lowered_once_for_a_server_that_refuses_it():
    too_large = error(400, "max_tokens is too large. This model supports at most 2048.")
    write_catalog(10)
    with faulty_server(lambda call: too_large if call.cap > 2048 else "ok") as server:
        config = settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5, replay={"concurrency": 1})
        assert gate(config).verdict == "pass"
    assert len(server.calls) == 22
    assert [call.cap for call in server.calls[-4:]] == [2048] * 4


@pytest.mark.parametrize(
    ("first", "least_usd"),
    [(broken_connection(), 4096e-6), (completion("x" * 1000, tokens=None), 1000e-6)],
)
def test_a_call_without_a_bill_is_charged_its_worst(first, least_usd):
    with faulty_server(lambda call: "ok" if call.attempt else first) as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5))
    assert reply.cost_usd > least_usd


@pytest.mark.parametrize(
    ("limit", "status"), [(0.1, "over-budget"), (0.5, "over-budget"), (2, "success")]
)
def test_a_call_keeps_to_its_own_limit(limit, status):
    with faulty_server(needing(1000)) as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_THOUSAND), limit_usd=limit)
    assert reply.status == status
    assert (server.input_tokens + server.output_tokens) / 1000 <= limit


def test_outside_work_is_reserved_redacted_and_checkpointed():
    done = []

    async def agent():
        done.append(1)
        return Reply(answer=Answer("Mail jo@corp.io"), cost_usd=0.25)

    async def work(session, model):
        replies = [await session.pay(key, 0.7, agent) for key in "abc"]
        return [reply.status for reply in replies], session.spend_usd

    config = settings_for("http://127.0.0.1:1", DOLLAR_A_MILLION, budget_usd=1)
    for resume in (False, True):
        outcome = in_session(config, work, resume=resume)
        assert outcome == (["success", "success", "not-made"], 0.5)
    assert len(done) == 2
    assert "jo@corp.io" not in written()


def test_a_dry_run_estimates_and_calls_nothing(project):
    write_catalog(100)
    with faulty_server() as server:
        models = ["--baseline", f"gpt-4o@{server.url}", "--candidate", f"gpt-4o-mini@{server.url}"]
        command = ["compare", "--suite", "tasks.yaml", *models, "--dry-run"]
        estimate = json.loads(project.run(*command, "--json").stdout)
        assert "stop early at the budget of $0.1" in project.run(*command, "--budget", ".1").stdout
    old, new = estimate["lines"]
    assert old["calls"] == 100
    assert old["cost_usd"] == pytest.approx(
        old["input_tokens"] * 2.5e-6 + old["output_tokens"] * 10e-6
    )
    assert old["output_tokens"] == pytest.approx(100 * 500, rel=0.01)
    assert estimate["cost_usd"] == pytest.approx(old["cost_usd"] + new["cost_usd"])
    assert not server.calls
    assert not project.data.exists()


@pytest.mark.parametrize("seed", range(4))
def test_no_mix_of_faults_lengths_and_resumes_breaks_the_cap(seed):
    chance = random.Random(seed)
    faults = [error(500, headers=NOW), error(429, headers=NOW), error(400), broken_connection()]
    longest, trouble = chance.choice([50, 3000, 20_000]), chance.choice([0, 0.05, 0.2])

    async def behave(call):
        await asyncio.sleep(chance.random() * 0.02)
        if chance.random() < trouble:
            return chance.choice(faults)
        return await needing(chance.randint(1, longest))(call)

    write_catalog(150)
    replay = {"concurrency": chance.choice([3, 16, 64]), "retries": 1}
    with faulty_server(behave) as server:
        for cap in sorted(chance.uniform(0.001, 0.3) for _ in range(3)):
            config = settings_for(server.url, DOLLAR_A_MILLION, budget_usd=cap, replay=replay)
            spend = gate(config, resume=True).spend_usd
            assert (server.input_tokens + server.output_tokens) / 1e6 - 1e-9 <= spend <= cap + 1e-9


@pytest.mark.parametrize(
    ("fault", "billed"),
    [
        (error(504, headers=NOW), True),
        (error(500, "Request timed out", NOW), True),
        (error(503, headers=NOW), False),
        (error(429, headers=NOW), False),
    ],
)
def test_a_gateway_that_gave_up_waiting_is_not_free(fault, billed):
    with faulty_server(lambda call: "ok" if call.attempt else fault) as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_MILLION, budget_usd=5))
    assert (reply.cost_usd > 4096e-6) == billed


@pytest.mark.parametrize("short_answers", [6, 400])
def test_the_cap_holds_when_a_server_starts_to_run_away_after_short_answers(short_answers):
    async def behave(call):
        if call.number < short_answers:
            return completion()
        await asyncio.sleep(0.05)
        return completion(tokens=(10, 45_000))

    write_catalog(300)
    with faulty_server(behave) as server:
        prices = {"input_price": 1, "output_price": 10}
        gate(settings_for(server.url, prices, budget_usd=5, replay={"concurrency": 64}))
    assert 4 < server.output_tokens * 10e-6 <= 5


def test_an_image_is_reserved_as_an_image_and_a_dear_case_is_skipped_alone():
    photo = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 3 * 10**6}}
    contents = ["word " * 10**6, "Hi", "word " * 10**6, [photo]]

    async def work(session, model):
        requests = [Request([{"role": "user", "content": content}]) for content in contents]
        replies = [await session.ask(str(n), model, each) for n, each in enumerate(requests)]
        return replies, session.stopped

    with faulty_server() as server:
        replies, stopped = in_session(
            settings_for(server.url, DOLLAR_A_MILLION, budget_usd=1), work
        )
    assert [reply.status for reply in replies] == ["not-made", "success"] * 2
    assert "--budget" in replies[0].error
    assert stopped is None


@pytest.mark.parametrize(
    ("model", "api", "usage", "kinds"),
    [
        (
            "gpt-audio",
            "chat",
            {
                "prompt_tokens": 1040,
                "completion_tokens": 50,
                "prompt_tokens_details": {"audio_tokens": 1000},
                "completion_tokens_details": {"audio_tokens": 40},
            },
            {"input_audio_tokens": 1000, "output_audio_tokens": 40},
        ),
        (
            "claude-sonnet-4-6",
            "anthropic",
            {
                "input_tokens": 40,
                "output_tokens": 50,
                "cache_creation_input_tokens": 1000,
                "cache_creation": {"ephemeral_1h_input_tokens": 600},
            },
            {"cache_write_tokens": 1000, "cache_write_1h_tokens": 600},
        ),
        (
            "gemini-2.5-flash",
            "gemini",
            {
                "promptTokenCount": 1040,
                "cachedContentTokenCount": 100,
                "candidatesTokenCount": 10,
                "thoughtsTokenCount": 40,
                "promptTokensDetails": [{"modality": "AUDIO", "tokenCount": 1000}],
            },
            {"input_audio_tokens": 1000, "cache_read_tokens": 100, "cache_audio_read_tokens": 60},
        ),
    ],
)
def test_each_kind_of_token_has_its_own_price(model, api, usage, kinds):
    body = REPLIES[api] | {"usageMetadata" if api == "gemini" else "usage": usage}
    with faulty_server(lambda call: body) as server:
        reply, _ = ask(settings_for(server.url, {"model": model, "api": api}, budget_usd=5))
    due = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=1040, output_tokens=50, **kinds), model
    )
    assert reply.cost_usd == pytest.approx(float(due.total_price))
