"""Calls that may be long are streamed."""

import asyncio
import itertools
import json

import pytest
from starlette.responses import StreamingResponse

from swapgate_evaluator.case import Request
from tests.replay.samples import CHAT_USAGE, chunk
from tests.support.faults import error, event_stream, faulty_server
from tests.support.replay import DOLLAR_A_THOUSAND, ask, case_of, in_session, settings_for

END = chunk("stop") | {"usage": CHAT_USAGE}


def capped(cap):
    return case_of(Request([{"role": "user", "content": "Hi"}], params={"max_tokens": cap}))


def three_times(config):
    async def work(session, model):
        replies = [await session.ask(key, model, case_of().request) for key in "abc"]
        return replies, session.info(model).adaptations

    return in_session(config, work)


async def slowly(events, pause_s):
    for event in events:
        await asyncio.sleep(pause_s)
        yield event


@pytest.mark.parametrize(
    ("cap", "setting", "streamed"),
    [
        (None, None, True),
        (8000, None, True),
        (50, None, False),
        (50, True, True),
        (None, False, False),
    ],
)
def test_which_calls_are_streamed_and_that_plain_json_is_still_read(cap, setting, streamed):
    with faulty_server() as server:
        reply, _ = ask(settings_for(server.url, {"stream": setting}), capped(cap))
    assert server.calls[0].body.get("stream", False) == streamed
    assert (reply.answer.output, reply.first_token_ms) == ("ok", None)


def test_a_stream_may_outlast_the_timeout_but_not_a_tasks_own():
    events = [*[chunk(reasoning_content="hm")] * 50, chunk(content="ok"), END]
    with faulty_server(lambda call: event_stream(slowly(events, 0.1))) as server:
        config = settings_for(server.url, replay={"timeout_s": 4})
        reply, _ = ask(config)
        assert ask(config, timeout_s=0.5)[0].status == "timeout"
    assert reply.answer.output == "ok"
    assert reply.first_token_ms < reply.latency_ms


def test_a_stream_that_falls_silent_times_out():
    async def events():
        yield chunk(content="o")
        await server.hang()

    with faulty_server(lambda call: event_stream(events())) as server:
        assert ask(settings_for(server.url, replay={"timeout_s": 0.3}))[0].status == "timeout"


@pytest.mark.parametrize(
    ("field", "complaint", "streams"),
    [
        ("stream", "Your organization must be verified to stream this model", False),
        ("stream_options", "Extra inputs are not permitted: stream_options", True),
    ],
)
def test_a_refusal_to_stream_is_learnt_once_and_is_no_adaptation(field, complaint, streams):
    with faulty_server(lambda c: error(400, complaint) if field in c.body else "ok") as server:
        replies, adaptations = three_times(settings_for(server.url))
    assert all(reply.answer for reply in replies)
    assert (len(server.calls), adaptations) == (4, [])
    assert server.calls[-1].body.get("stream", False) == streams


def test_a_server_whose_streams_carry_no_bill_is_asked_for_plain_replies():
    unbilled = event_stream([chunk("stop", content="ok")])
    with faulty_server(lambda call: unbilled if "stream" in call.body else "ok") as server:
        replies, _ = three_times(settings_for(server.url, DOLLAR_A_THOUSAND, budget_usd=50))
    assert [reply.input_tokens for reply in replies] == [None, 10, 10]


@pytest.mark.parametrize("pieces", [["word "], [" a"], list("a word ")])
def test_a_reply_that_runs_past_its_cap_is_cut_off_and_paid_for(pieces):
    endless = (chunk(content=piece) for piece in itertools.cycle(pieces))
    with faulty_server(lambda call: event_stream(slowly(endless, 0.001))) as server:
        reply, _ = ask(settings_for(server.url, DOLLAR_A_THOUSAND, budget_usd=5), capped(40))
    words = len(reply.answer.output.split())
    assert reply.answer.finish_reason == "length"
    assert 40 <= words <= 60 and words / 1000 < reply.cost_usd < 0.5


def piece(name, arguments, **fields):
    return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("f", "{", index=0, id="a"), piece("g", "{}", index=1), piece(None, "}", index=0)],
        [piece("f", "{}", index=0, id="a"), piece("g", "{}", index=0, id="b")],
        [piece("f", {}), piece("g", "{"), piece("", "}")],
        [
            piece("f", "{", index=0, id="a"),
            piece("f", "}", index=0, id="a"),
            piece("g", "", index=1),
        ],
    ],
    ids=["interleaved", "one-index", "no-index", "name-repeated"],
)
def test_calls_are_joined_however_a_server_numbers_their_pieces(pieces):
    with faulty_server(lambda call: event_stream([*pieces, END])) as server:
        calls = ask(settings_for(server.url))[0].answer.tool_calls
    assert [call["function"] for call in calls] == [{"name": n, "arguments": "{}"} for n in "fg"]


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_events_are_read_however_their_bytes_are_split(size, newline):
    text = "naïve \u2028 日本"
    events = (json.dumps(event, ensure_ascii=False) for event in (chunk(content=text), END))
    sent = (newline * 2).join([": keep-alive", *(f"event: x{newline}data:{e}" for e in events)])
    pieces = [sent.encode()[at : at + size] for at in range(0, len(sent.encode()), size)]
    reply = StreamingResponse(slowly(pieces, 0), media_type="text/event-stream")
    with faulty_server(lambda call: reply) as server:
        assert ask(settings_for(server.url))[0].answer.output == text
