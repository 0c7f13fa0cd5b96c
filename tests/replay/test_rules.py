"""Providers' rules about requests, and answers that must not be held against a model."""

import json
import re
from dataclasses import replace

import anthropic
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_core.chat import tool_call
from swapgate_core.config import load_config
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay import resolve_model, wire_request
from tests.replay.samples import REPLIES
from tests.support.faults import completion, error, faulty_server
from tests.support.replay import case_of, in_session, settings_for

HI = [{"role": "user", "content": "Hi"}]
RAISED = "raised the output cap, which reasoning had spent; the application must too"


def sent(spec, request):
    config = load_config()
    return wire_request(resolve_model(spec, config), request, config).body


def with_schema(schema, **more):
    wanted = {"type": "json_schema", "json_schema": {"name": "r", "schema": schema, **more}}
    return Request(HI, params={"response_format": wanted})


def tool(name):
    return {"type": "function", "function": {"name": name}}


def each(server, requests, *, baseline=False, **settings):
    """Ask one after another. Return the replies and the adaptations."""

    async def work(session, model):
        model = replace(model, baseline=baseline)
        replies = [await session.ask(str(n), model, r) for n, r in enumerate(requests)]
        return replies, session.info(model).adaptations

    return in_session(settings_for(server.url, **settings), work)


def reasoning(thinks, says="ok", tokens=1):
    def behave(call):
        spent = min(call.cap, thinks + tokens)
        reply = completion("" if call.cap <= thinks else says, tokens=(10, spent))
        reply["choices"][0]["finish_reason"] = "length" if call.cap < thinks + tokens else "stop"
        reply["usage"]["completion_tokens_details"] = {"reasoning_tokens": min(call.cap, thinks)}
        return reply

    return behave


CAPPED = Request(HI, params={"max_tokens": 20})


@pytest.mark.parametrize(
    ("baseline", "caps"), [(False, [20, 4116, 4116]), (True, [20, 4116, 20, 4116])]
)
def test_reasoning_gets_room_on_top_of_the_recorded_cap(baseline, caps):
    with faulty_server(reasoning(250)) as server:
        replies, notes = each(server, [CAPPED, CAPPED], baseline=baseline)
    assert [reply.answer for reply in replies] == [Answer("ok", [], "stop")] * 2
    assert ([call.cap for call in server.calls], notes) == (caps, [RAISED])


@pytest.mark.parametrize(
    "spent",
    [
        error(400, "Could not finish, because max_tokens or model output limit was reached"),
        completion("<think>Let me see", finish="length", tokens=(10, 20)),
        completion("o", reasoning_content="Hmm", finish="length", tokens=None),
        completion("", finish="length", tokens=(10, 20)),
    ],
)  # fmt: skip
def test_each_sign_of_a_cap_spent_on_reasoning_is_read(spent):
    with faulty_server(lambda call: spent if call.cap == 20 else "ok") as server:
        assert each(server, [CAPPED])[0][0].answer.output == "ok"


def test_the_room_is_not_for_a_longer_answer():
    with faulty_server(reasoning(250, "word " * 100, tokens=100)) as server:
        assert each(server, [CAPPED])[0][0].answer.finish_reason == "length"


def test_reasoning_that_never_ends_is_not_scored():
    with faulty_server(reasoning(10**6)) as server:
        (reply,), _ = each(server, [CAPPED])
    assert (reply.status, len(server.calls)) == ("withheld", 4)
    assert "replay.max_output_tokens" in reply.error


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 32000. This model supports at most 8192 completion tokens",
        "max_tokens: 32000 > 8192, which is the maximum allowed for claude-3-5-haiku-20241022",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "It has a maxOutputTokens value of 32000 but the range is from 1 to 8193 (exclusive)",
        "The maximum tokens you requested exceeds the model limit of 8192.",
    ],
)
def test_a_cap_above_the_models_limit_is_lowered_once(complaint):
    with faulty_server(lambda call: error(400, complaint) if call.cap > 8192 else "ok") as server:
        _, notes = each(server, [Request(HI, params={"max_tokens": 32_000})] * 2)
    assert [call.cap for call in server.calls] == [32_000, 8192, 8192]
    assert notes == ["lowered the output cap to what the model accepts"]


def test_a_thinking_budget_stays_below_a_cap_of_ours():
    thinking = {"type": "enabled", "budget_tokens": 10_000}
    assert sent("anthropic:m", Request(HI, params={"thinking": thinking}))["max_tokens"] > 10_000


BOUNDED = {
    "type": "object",
    "properties": {
        "minimum": {"type": "integer", "minimum": 1, "description": "Urgency"},
        "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "minItems": 1, "maxItems": 3},
        "when": {"oneOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
    },
    "required": ["minimum"],
    "$defs": {"tag": {"type": "object", "properties": {"id": {"type": "string", "pattern": "a"}}}},
}


def test_a_schema_is_rewritten_to_what_anthropics_sdk_leaves_alone():
    schema = sent("anthropic:m", with_schema(BOUNDED))["output_config"]["format"]["schema"]
    assert anthropic.transform_schema(schema) == schema
    assert schema["properties"]["minimum"]["description"] == 'Urgency\n\n{"minimum":1}'
    jsonschema.validate({"minimum": 1, "tags": [{"id": "a"}], "when": None}, schema)


def test_a_schema_of_free_keys_is_asked_for_in_words_and_not_closed():
    body = sent("anthropic:m", with_schema({"type": "object", "additionalProperties": True}))
    assert "output_config" not in body
    assert '"additionalProperties":true' in body["system"]


def test_strict_is_kept_only_for_a_schema_that_openai_can_enforce():
    closed = {"type": "object", "properties": {}, "additionalProperties": False}
    for schema, strict in ((closed, True), (BOUNDED, False)):
        wanted = sent("openai:m", with_schema(schema, strict=True))["response_format"]
        assert wanted["json_schema"] == {"name": "r", "schema": schema, "strict": strict}


def test_one_refused_schema_or_value_changes_no_other_request():
    def behave(call):
        if "tags" in json.dumps(call.body.get("response_format")):
            return error(400, "Invalid schema for response_format: too complex")
        if call.body.get("reasoning_effort") == "none":
            return error(400, "Unsupported value: 'reasoning_effort' does not support 'none'")
        return "ok"

    plain = with_schema({"type": "object"})
    efforts = [Request(HI, params={"reasoning_effort": effort}) for effort in ("none", "low")]
    with faulty_server(behave) as server:
        replies, _ = each(server, [with_schema(BOUNDED), plain, *efforts])
    assert all(reply.answer for reply in replies)
    _, in_words, other_schema, _, _, other_effort = (call.body for call in server.calls)
    assert "Urgency" in in_words["messages"][0]["content"]
    assert other_schema["response_format"] == plain.params["response_format"]
    assert other_effort["reasoning_effort"] == "low"


def test_a_parameter_refused_beside_another_is_kept_where_it_stands_alone():
    both = error(400, "`temperature` and `top_p` cannot both be specified")
    requests = [Request(HI, params={"temperature": 0} | more) for more in ({"top_p": 1}, {})]
    with faulty_server(
        lambda c: both if {"temperature", "top_p"} <= set(c.body) else "ok"
    ) as server:
        each(server, requests)
    assert ["temperature" in call.body for call in server.calls] == [True, False, True]


def test_json_mode_gets_the_word_that_openai_looks_for():
    request = Request(HI, params={"response_format": {"type": "json_object"}})
    assert "JSON" in sent("openai:m", request)["messages"][0]["content"]


def test_tool_results_open_their_turn_though_an_image_came_between():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        *HI,
        {"role": "assistant", "tool_calls": [tool_call(name, "f", {}) for name in "ab"]},
        {"role": "tool", "content": "1", "tool_call_id": "a"},
        {"role": "user", "content": [image]},
        {"role": "tool", "content": "2", "tool_call_id": "b"},
    ]
    blocks = sent("anthropic:m", Request(messages, [tool("f")]))["messages"][-1]["content"]
    assert [block.get("tool_use_id") for block in blocks] == ["a", "b", None]


def test_a_refused_setting_is_translated_before_it_is_left_out():
    unknown = error(400, "Unknown parameter: 'thinking'.")
    with faulty_server(lambda call: unknown if "thinking" in call.body else "ok") as server:
        _, notes = each(server, [Request(HI, params={"thinking": {"type": "disabled"}})])
    assert notes == ["sent reasoning_effort none in place of thinking"]


def test_calls_come_back_under_the_tools_own_names():
    names = ["desk.route", "desk_route", "7" * 80]

    def call_all(call):
        offered = [tool_call("c", each["function"]["name"], {}) for each in call.body["tools"]]
        return completion(None, tool_calls=offered)

    with faulty_server(call_all) as server:
        (reply,), _ = each(server, [Request(HI, list(map(tool, names)))])
    assert [call["function"]["name"] for call in reply.answer.tool_calls] == names


@given(st.lists(st.lists(st.text(max_size=70), min_size=1, max_size=3), max_size=4))
def test_any_call_ids_become_valid_distinct_and_still_paired(turns):
    messages = list(HI)
    for ids in turns:
        calls = [tool_call(f"i{i}", "f", {"n": len(messages) + n}) for n, i in enumerate(ids)]
        messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        messages += [
            {"role": "tool", "tool_call_id": call["id"], "content": call["function"]["arguments"]}
            for call in calls
        ]
    body = sent("anthropic:m", Request(messages, [tool("f")]))
    blocks = [block for turn in body["messages"] for block in turn["content"]]
    used = {b["id"]: b["input"] for b in blocks if b["type"] == "tool_use"}
    answered = {b["tool_use_id"]: json.loads(b["content"]) for b in blocks if "tool_use_id" in b}
    assert used == answered
    assert len(used) == sum(map(len, turns))
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name) for name in used)


AFTER_A_CALL = Request(
    [
        *HI,
        {"role": "assistant", "content": None, "tool_calls": [tool_call("c" * 70, "f.g", {})]},
        {"role": "tool", "content": "1", "tool_call_id": "c" * 70},
    ],
    [tool("f.g")],
    {"stop": list("ABCDE")},
)


@pytest.mark.parametrize(
    ("refused", "complaint"),
    [
        ("c" * 70, "Invalid 'input[11].call_id': string too long"),
        ("f.g", "Invalid 'tools[0].function.name': string does not match pattern"),
        ('"E"', "Invalid 'stop': array too long. Expected an array with maximum length 4"),
    ],
)
def test_the_baseline_is_translated_only_once_its_server_objects(refused, complaint):
    def behave(call):
        return error(400, complaint) if refused in json.dumps(call.body) else "ok"

    with faulty_server(behave) as server:
        (reply,), notes = each(server, [AFTER_A_CALL], baseline=True)
    assert server.calls[0].body["messages"] == AFTER_A_CALL.messages
    assert (reply.status, len(server.calls), len(notes)) == ("success", 2, 1)


def test_hosts_get_what_they_are_known_to_need():
    assert sent("deepseek:m", AFTER_A_CALL)["messages"][1]["reasoning_content"] == " "
    assert len(sent("mistral:m", AFTER_A_CALL)["messages"][2]["tool_call_id"]) == 9
    assert "thought_signature" in json.dumps(sent("gemini:m", AFTER_A_CALL))
    assert sent("openai:m", AFTER_A_CALL)["stop"] == list("ABCD")


def test_files_get_a_name_and_text_files_become_text():
    urls = ("data:application/pdf;base64,AAAA", "data:text/csv;base64,YSxi")
    parts = [{"type": "file", "file": {"file_data": url}} for url in urls]
    body = sent("openai:m", Request([{"role": "user", "content": parts}]))
    pdf, text = body["messages"][0]["content"]
    assert (pdf["file"]["filename"], text) == ("document.pdf", {"type": "text", "text": "a,b"})


def test_a_stop_sequence_that_cannot_be_sent_still_ends_the_answer():
    said = REPLIES["anthropic"] | {"content": [{"type": "text", "text": "billing\nIt is about"}]}
    with faulty_server(lambda call: said) as server:
        request = Request(HI, params={"stop": ["\n", "END"]})
        (reply,), _ = each(server, [request], model={"api": "anthropic"})
    assert server.calls[0].body["stop_sequences"] == ["END"]
    assert reply.answer == Answer("billing", [], "stop")


@pytest.mark.parametrize(
    ("prefill", "recorded", "said", "scored"),
    [
        ("{", '"a": 1}', '{"a": 1}', '"a": 1}'),
        ("{", '"a": 1}', '"a": 1}', '"a": 1}'),
        ('{"a":', " 1}", '{\n  "a": 1}', " 1}"),
        ("[", "[1]]", "[1]]", "[1]]"),
        ("[", "[1]]", "[[1]]", "[1]]"),
        ("{", '{"a": 1}', '{"a": 1}', '{"a": 1}'),
        ("Looking it up.", "It is due.", "It is late.", "It is late."),
    ],
)
def test_an_answer_relates_to_a_prefill_as_the_recorded_one_does(prefill, recorded, said, scored):
    def behave(call):
        ends_right = call.body["messages"][-1]["role"] == "user"
        return said if ends_right else error(400, "This model does not support assistant prefill.")

    request = Request([*HI, {"role": "assistant", "content": prefill}])
    case = case_of(request, recorded=Answer(recorded))

    async def work(session, model):
        return await session.ask("key", model, request, case=case)

    with faulty_server(behave) as server:
        assert in_session(settings_for(server.url), work).answer.output == scored


def test_a_schema_that_is_no_schema_is_an_error_of_that_case_alone():
    broken = with_schema({"type": "object", "properties": ["a"]})
    with faulty_server(lambda call: REPLIES["anthropic"]) as server:
        replies, _ = each(server, [broken, Request(HI)], model={"api": "anthropic"})
    assert [reply.status for reply in replies] == ["error", "success"]
