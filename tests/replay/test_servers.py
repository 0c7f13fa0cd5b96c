"""Real servers differ, and fail."""

import asyncio
import email.utils
import json
import random
import socket
import time

import pytest
from starlette.responses import JSONResponse, Response

from swapgate_core.chat import tool_call
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay import failures
from tests.support.faults import broken_connection, completion, error, faulty_server
from tests.support.replay import (
    ask,
    case_of,
    gate,
    in_session,
    settings_for,
    verdicts,
    write_catalog,
)

NOW = {"retry-after-ms": "1"}
CONVERSATION = Request(
    [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": None, "tool_calls": [tool_call("toolu_01x", "f", {})]},
        {"role": "tool", "content": "1", "tool_call_id": "toolu_01x"},
    ],
    [{"type": "function", "function": {"name": "f"}}],
    {"temperature": 0.2, "top_p": 0.9, "max_tokens": 50},
)


def sends(text):
    return lambda call: text in json.dumps(call.body)


@pytest.mark.parametrize(
    ("refuses", "complaint", "note"),
    [
        (
            sends('"max_tokens"'),
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "sent max_completion_tokens",
        ),
        (
            sends("temperature"),
            "Unsupported value: 'temperature' does not support 0.2 with this model.",
            "left out temperature",
        ),
        (
            sends("toolu_01x"),
            "Tool call id was toolu_01x but must be a-z, A-Z, 0-9, with a length of 9.",
            "renamed tool-call ids",
        ),
        (sends("null"), "messages.2.content: expected a string, got null", "sent empty text"),
        (sends("developer"), "Unexpected message role.", "sent developer messages as system"),
        (
            lambda call: call.body["messages"][0]["role"] != "user",
            "System instructions are not supported",
            "moved the system prompt",
        ),
        (
            lambda call: not sends("thought_signature")(call),
            "Function call is missing a thought_signature in functionCall parts.",
            "marked earlier tool calls",
        ),
        (
            lambda call: call.path != "/v1/responses",
            "Function tools with reasoning_effort are not supported. Use /v1/responses instead.",
            "used the Responses API",
        ),
    ],
)
def test_a_refusal_is_learnt_once_and_recorded(refuses, complaint, note):
    def behave(call):
        if refuses(call):
            return error(400, complaint)
        return {"output": [], "status": "completed"} if "input" in call.body else "ok"

    async def work(session, model):
        keys = [f"k{n}" for n in range(4)]
        first = await asyncio.gather(*(session.ask(key, model, CONVERSATION) for key in keys))
        before = len(server.calls)
        later = await session.ask("later", model, CONVERSATION)
        return [*first, later], len(server.calls) - before, session.info(model)

    with faulty_server(behave) as server:
        replies, later_calls, info = in_session(settings_for(server.url), work)
    assert {reply.status for reply in replies} == {"success"}
    assert later_calls == 1
    assert [text[: len(note)] for text in info.adaptations] == [note]


def test_a_complaint_about_one_request_changes_nothing_and_is_not_retried():
    with faulty_server(lambda call: error(400, "The temperature of Oslo is too long")) as server:
        reply, info = ask(settings_for(server.url), case_of(CONVERSATION))
    assert (reply.status, len(server.calls), info.adaptations) == ("error", 1, [])


def function(arguments):
    return [{"function": {"name": "f", "arguments": arguments}}]


@pytest.mark.parametrize(
    ("body", "output", "arguments"),
    [
        (completion("<think>\nhm</think>\n\nok"), "ok", []),
        (completion("hm\n</think>\n\nok"), "ok", []),
        (completion("Use <think> tags"), "Use <think> tags", []),
        (completion("ok", reasoning_content="hm", finish=None, tokens=None), "ok", []),
        (completion(None), "", []),
        (completion(None, refusal="No."), "No.", []),
        (completion([{"type": "text", "text": "ok"}]), "ok", []),
        (completion(None, tool_calls=function({"a": 1})), "", ['{"a":1}']),
        (completion(None, tool_calls=function('{"a": ')), "", ['{"a": ']),
        (Response(json.dumps(completion("half \ud83d"))), "half ?", []),
    ],
)
def test_odd_answers_are_read(body, output, arguments):
    with faulty_server(lambda call: body) as server:
        answer = ask(settings_for(server.url))[0].answer
    assert answer.output == output
    assert [call["function"]["arguments"] for call in answer.tool_calls] == arguments


@pytest.mark.parametrize(
    "fault",
    [
        error(500, headers=NOW),
        error(529, headers=NOW),
        error(429, headers=NOW),
        error(402, headers=NOW),
        error(400, headers=NOW | {"x-should-retry": "true"}),
        error(200, "upstream failed", NOW, code=502),
        JSONResponse(completion("par", finish="error"), headers=NOW),
        completion("par", finish="insufficient_system_resource"),
        JSONResponse([{"error": {"code": 503}}], 503, NOW),
        JSONResponse({"choices": []}, headers=NOW),
        Response("<html>Gateway</html>"),
        broken_connection(),
    ],
)
def test_a_passing_fault_is_retried(fault):
    with faulty_server(lambda call: "ok" if call.attempt else fault) as server:
        assert ask(settings_for(server.url))[0].answer.output == "ok"
    assert len(server.calls) == 2


def test_a_server_can_forbid_a_retry():
    with faulty_server(lambda call: error(500, headers={"x-should-retry": "false"})) as server:
        assert ask(settings_for(server.url))[0].status == "error"
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "7"}, 7),
        ({"retry-after": email.utils.formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "nan"}, None),
        ({"anthropic-ratelimit-tokens-reset": "2001-01-01T00:00:00Z"}, 0),
        (
            {
                "x-ratelimit-reset-requests": "20ms",
                "x-ratelimit-reset-tokens": "1m30s",
                "x-ratelimit-remaining-tokens": "0",
            },
            90,
        ),
    ],
)
def test_hints_are_read_in_each_spelling(headers, seconds):
    assert failures.failure_in(failures.Response(429, headers, b""), None).wait_s == seconds


def test_a_retry_waits_as_long_as_it_was_told():
    ready = []

    def behave(call):
        ready.append(time.monotonic() + 0.4)
        return "ok" if time.monotonic() >= ready[0] else error(429, headers={"retry-after": "0.4"})

    with faulty_server(behave) as server:
        ask(settings_for(server.url))
    assert len(server.calls) == 2


def test_concurrency_falls_to_what_the_server_allows():
    admitted = set()

    async def behave(call):
        if len(admitted) >= 4:
            return error(429, headers=NOW)
        admitted.add(call.number)
        await asyncio.sleep(0.02)
        admitted.discard(call.number)
        return "ok"

    write_catalog(100)
    with faulty_server(behave) as server:
        receipt = gate(settings_for(server.url, replay={"concurrency": 32}))
    assert set(verdicts(receipt)) == {"pass"}
    assert len(server.calls) < 2 * 200


def test_concurrency_counts_both_models():
    async def behave(call):
        await asyncio.sleep(0.02)
        return "ok"

    write_catalog(20)
    with faulty_server(behave) as server:
        gate(settings_for(server.url, replay={"concurrency": 5}))
    assert 2 <= server.peak <= 5


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (error(401), "wants a key"),
        (error(400, "API key not valid."), "wants a key"),
        (error(429, type="insufficient_quota"), "out of quota"),
        (error(429, code="project_spend_limit_exceeded"), "out of quota"),
        (error(400, "You have reached your specified API usage limits."), "out of quota"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "out of quota"),
        (error(400, "Budget has been exceeded!", type="budget_exceeded"), "out of quota"),
        (error(429, details=[{"retryDelay": "86400s"}]), "stays rate-limited"),
        (error(403), "not open to this caller"),
        (error(402), "out of quota"),
        (error(404, "No such model"), "not served there"),
        (error(429, headers={"retry-after": "86400"}), "stays rate-limited"),
        (error(503, headers=NOW), "keeps failing"),
    ],
)
def test_a_hopeless_endpoint_stops_the_run(fault, says):
    write_catalog(200)
    with faulty_server(lambda call: fault if call.model == "new" else "ok") as server:
        receipt = gate(settings_for(server.url, replay={"concurrency": 4}))
    assert receipt.verdict == "inconclusive"
    assert receipt.stopped.startswith("new ")
    assert says in receipt.stopped
    assert "fail" not in verdicts(receipt)
    assert len(server.calls) < 100


def test_a_closed_port_stops_the_run():
    write_catalog(50)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        receipt = gate(settings_for(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"))
    assert "cannot be reached" in receipt.stopped
    assert set(verdicts(receipt)) == {"unscored"}


def test_a_few_cases_that_always_fail_do_not_stop_the_run():
    write_catalog(200)
    poisoned = {f"Question {n}" for n in range(3)}
    with faulty_server(lambda c: error(500, "", NOW) if c.prompt in poisoned else "ok") as server:
        receipt = gate(settings_for(server.url))
    assert (receipt.stopped, verdicts(receipt).count("error")) == (None, 6)


def test_a_redirect_is_not_followed():
    with faulty_server() as other:
        moved = Response(status_code=307, headers={"location": f"{other.url}/chat/completions"})
        with faulty_server(lambda call: moved) as server:
            assert "HTTP 307" in ask(settings_for(server.url))[0].error
    assert not other.calls


def test_a_server_that_only_ever_limits_without_a_hint_stops_the_run(monkeypatch):
    monkeypatch.setattr(random, "uniform", lambda low, high: 0.001)  # the jitter of each wait
    with faulty_server(lambda call: error(429)) as server:
        reply, _ = ask(settings_for(server.url))
    assert (reply.status, len(server.calls)) == ("not-made", 7)
    assert "rate-limited" in reply.error


def test_waiting_behind_our_own_calls_is_no_timeout():
    turn = asyncio.Lock()

    async def one_at_a_time(call):
        async with turn:
            await asyncio.sleep(0.3)
        return "ok"

    write_catalog(8)
    with faulty_server(one_at_a_time) as server:
        receipt = gate(settings_for(server.url, replay={"timeout_s": 3}))
    assert (receipt.verdict, receipt.overall.undecided) == ("pass", 0)


def test_a_call_has_a_wall_clock_limit():
    with faulty_server(lambda call: server.hang()) as server:
        reply, _ = ask(settings_for(server.url, replay={"timeout_s": 0.1}))
    assert (reply.status, reply.made) == ("timeout", True)


def test_an_endless_reply_is_refused():
    with faulty_server(lambda call: Response(b" " * 33 * 2**20)) as server:
        reply, _ = ask(settings_for(server.url, replay={"retries": 0}))
    assert "larger than 32 MiB" in reply.error
