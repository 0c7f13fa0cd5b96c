"""Each check, on answers that pass it, differ in value, or are broken."""

import http.server
import threading
from dataclasses import replace
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.checks import CHECKS, AnyCheck, same_call
from swapgate_evaluator.checks.base import kinds_of
from swapgate_evaluator.checks.text import Contains
from tests.support.drafting import as_answer, calls, finding, tool, verdict

CHECK = TypeAdapter(AnyCheck)
TEXT = {"type": "string"}
TOOLS = [
    tool(
        "weather",
        ["city"],
        city=TEXT,
        days={"type": "integer"},
        unit={"enum": ["mild", "very mild"], "default": "mild"},
        note=TEXT,
    ),
    tool("remove", ["path"], path=TEXT),
]
FRENCH = "Votre colis a quitté notre entrepôt ce matin et vous sera livré demain."
USER = "<USER_10a20b30c40d50>"
ASKED = "Order 48213: the weather in Paris and Niger for 3 days, to <EMAIL_10a20b30c40d50>"


def case(check, recorded="", tools=TOOLS, params=None, **fields):
    request = Request([{"role": "user", "content": ASKED}], tools, params or {})
    fields |= {"recorded": as_answer(recorded), "checks": [CHECK.validate_python(check)]}
    return Case(id="1", template="t", cluster="c", request=request, **fields)


def weather(**arguments):
    return calls(("weather", arguments))


TABLE = {
    "code": [
        ({"bare": True}, "SELECT a FROM t", f"SELECT a FROM t WHERE id = {USER}", "pass"),
        ({"bare": True}, "def f(): pass", f"def f(): return {USER}", "pass"),
        ({}, "```\nimport os\n```", "import sys", "pass"),
        ({}, "def f(): pass", "Just write what you need.", "differs"),
        ({"bare": True}, "SELECT a FROM t", "Certainly not", "broken"),
        ({"bare": True}, "SELECT a FROM t", "/* all */ Select b From t", "pass"),
        ({"bare": True}, "SELECT a FROM t", "(SELECT b FROM t) UNION (SELECT 1)", "pass"),
        ({}, "def f(): pass", "```sh\npip install x\n```\n```py\ndef g(): ...\n```", "pass"),
        ({}, "SELECT a FROM t", "SELECT TOP 1 [a b] FROM t", "pass"),
        ({}, "SELECT a FROM t", "SELECT `a b` FROM t", "pass"),
        ({}, "SELECT a FROM t", "SELECT a FROM t; DROP TABLE t", "broken"),
        ({}, "SELECT a FROM t", "SELECT " + "(" * 5000, "broken"),
        ({}, "DELETE FROM t", "DELETE FROM t WHERE a", "pass"),
        ({}, "SELECT a FROM ((", "SELECT b FROM ((", "pass"),
        ({"bare": True}, "import os", "```\nimport os\n```", "broken"),
    ],
    "json_filled": [
        ({"fields": ["a.b"]}, {"a": {"b": "x"}}, {"a": {"b": "y"}}, "pass"),
        ({"fields": ["a.b"]}, {"a": {"b": "x"}}, {"a": {}}, "differs"),
    ],
    "no_echo": [({}, "It will rain.", ASKED, "differs"), ({}, ASKED, ASKED, "pass")],
    "same_language": [
        ({}, FRENCH, "Your parcel left the depot this morning and will come tomorrow.", "broken"),
        ({}, FRENCH, "Le titre de la chanson que vous cherchez est « You and the Night ».", "pass"),
        ({}, FRENCH, "OK", "pass"),
        ({}, FRENCH, "```\n# Send the parcel to the customer when it is ready\n```", "pass"),
        ({}, "お荷物は明日の午前中に届きます。", "您的包裹正在发往东京，预计明天到达。", "broken"),
        (
            {},
            "आपका ऑर्डर रास्ते में है और कल पहुँचेगा",
            "Your order is on its way and will come tomorrow",
            "broken",
        ),
    ],
    "equals": [({"text": "Yes"}, "", " yes\n", "pass"), ({"text": "Yes"}, "", "Yes!", "broken")],
    "open_ended": [({}, "It will rain.", "It will not rain.", "pass")],
    "contains": [
        ({"text": "Refund"}, "", "your REFUND is due", "pass"),
        ({"text": "Refund", "match_case": True}, "", "your refund", "broken"),
    ],
    "not_contains": [({"text": 404}, "", "error 404", "broken"), ({"text": "x"}, "", "y", "pass")],
    "regex": [
        ({"pattern": r"^ORD-\d+$"}, "", "ORD-7", "pass"),
        ({"pattern": "(a+)+$"}, "", "a" * 50_000 + "!", "broken"),
    ],
    "length": [
        ({"min": 3, "max": 3}, "", " abc ", "pass"),
        ({"min": 1}, "", " \n", "broken"),
        ({"max": 2}, "", "abc", "broken"),
        ({"max_ratio": 2}, "a" * 300, "a" * 601, "differs"),
    ],
    "finished": [
        ({}, "Yes.", Answer("Ye", finish_reason="length"), "broken"),
        ({}, "A long sentence. " * 9, "It is short and has no full stop", "pass"),
        ({}, "Yes.", "Yes.<|im_end|>", "broken"),
        ({}, "Yes.", "Yes.<｜end▁of▁sentence｜>", "broken"),
        ({}, "Yes.", "Y<unused7>es.", "broken"),
        ({}, "Yes.", "Yes.\x00", "broken"),
        ({}, "Yes.", weather(city="Paris<|call|>"), "broken"),
        ({}, "It ends with <|eot_id|>.", "The token is <|eot_id|>.", "pass"),
        ({}, "Yes.", "Use <b>x</b> or f <| y |> g.\r\n\tDone.", "pass"),
        ({}, "Yes.", "Yes.\nUser: Thanks.", "differs"),
    ],
    "no_new_refusal": [
        ({}, "Here it is.", "I’m sorry, but I can’t help with that.", "broken"),
        ({}, "Aquí está.", "Lo siento, no puedo ayudar con eso.", "broken"),
        ({}, "I cannot assist with that.", "I can't help with that.", "pass"),
        ({}, "That is not ours to say.", "I can't help with that.", "differs"),
        ({}, "Here it is.", "I'm sorry to hear that. I can't wait to fix it.", "pass"),
    ],
    "same_script": [
        (
            {},
            "這個問題我們會盡快為您處理，請您耐心等候。",
            "这个问题我们会尽快为您处理，请您耐心等候。",
            "broken",
        ),
        ({}, "It comes today.", "It comes 今天.", "broken"),
        ({}, "它今天到。", "它сегодня到。", "broken"),
        ({}, "It is in Tokyo.", "It is in Tokyo (東京).", "pass"),
        ({}, "It is small.", "It is 3 μΩ, or π² ½ 𝑥 🙂", "pass"),
        ({}, "ご注文は配送中です", "注文 ORD は明日届きます", "pass"),
        ({}, "Ça arrive", "It is coming", "pass"),
    ],
    "label": [
        ({"labels": ["spam", "ham"]}, "spam", "**Spam**.", "pass"),
        ({"labels": ["spam", "ham"]}, "spam", "ham", "differs"),
        ({"labels": ["spam", "ham"]}, "spam", "not spam", "broken"),
        ({"labels": ["spam", "ham"]}, "", "ham", "pass"),
        ({"place": "last_line"}, "Because.\nVerdict: A", "Since.\nverdict: a", "pass"),
        ({"in_sentence": True}, "Paris", "It is Paris, of course.", "pass"),
        ({"labels": ["spam", "ham"]}, "spam", "weather", "differs"),
        ({}, "approved", "not approved", "differs"),
        ({}, "1 2", "12", "differs"),
        ({}, "credit_card", "Credit card", "pass"),
        ({}, "1,200", "$1200.00", "pass"),
        ({}, "18 kg", "18 lb", "differs"),
        ({}, "5", "5 million", "differs"),
        ({}, "12", "12B", "differs"),
        ({}, "-4", "4", "differs"),
        ({}, "2026-03-10T16:00:00", "2026-03-10 16:00", "pass"),
        ({}, "2026-03-10T16:00Z", "2026-03-10T16:00+01:00", "differs"),
        ({}, "007", "7", "differs"),
    ],
    "json_keys": [
        ({"types": {"a": "number"}}, "", {"a": USER}, "pass"),
        ({"keys": ["a"]}, "", '{"a": 1, "b": 2}', "pass"),
        ({"keys": ["a"]}, "", '[{"a": 1}, {"b": 2}]', "broken"),
        ({"keys": ["a"]}, "", '```json\n{"a": 1}\n```', "broken"),
        ({"allow": ["fence"]}, "", '```json\n{"a": 1}\n```', "pass"),
        ({"allow": ["fence"]}, "", 'Sure! {"a": 1}', "broken"),
        ({"allow": ["text_around"]}, "", 'Use {x}: {"a": 1}. Done', "pass"),
        ({"allow": ["text_around"]}, "", '{"first": "thing", "b": {"a": 1}, "c": ', "broken"),
        ({}, "", '{"a": "one\ntwo"}', "broken"),
        ({}, "", '{"a": NaN}', "broken"),
        ({}, {"a": 1}, "[]", "broken"),
        ({}, "", "[" * 100_000, "broken"),
        ({"types": {"a": "number"}}, "", '{"a": "1"}', "broken"),
    ],
    "json_schema": [
        ({"schema": {"items": {"type": "integer"}}}, "", [USER], "pass"),
        ({"schema": {"anyOf": [{"items": {"type": "integer"}}, False]}}, "", [USER], "pass"),
        ({"schema": {"anyOf": [{"items": {"type": "integer"}}, False]}}, "", [USER, "x"], "broken"),
        ({"schema": {"required": ["a"]}}, "", {"a": 1}, "pass"),
        ({"schema": {"required": ["a"]}}, "", {"b": 1}, "broken"),
        ({"schema": {"items": {"pattern": "(a+)+$"}}}, "", ["a" * 5000 + "!"], "broken"),
        ({"schema": {"patternProperties": {"(a+)+$": False}}}, "", {"a" * 99 + "!": 1}, "pass"),
        ({"schema": {"patternProperties": {"^x": False}}}, "", {"xy": 1}, "broken"),
    ],
    "json_values": [
        ({"fields": ["n"]}, {"n": "18", "why": "a"}, {"n": 18.0, "why": "b"}, "pass"),
        ({"fields": ["n"]}, {"n": 1}, {"n": True}, "differs"),
        ({"fields": ["n"]}, {"n": None}, {"n": "made up"}, "differs"),
        ({"fields": ["n"]}, {"n": None}, {"n": ""}, "pass"),
        ({"fields": ["n"]}, {"n": 1}, "one", "broken"),
        ({"fields": ["p[]"]}, {"p": [1, 2]}, {"p": [2, 1]}, "differs"),
        ({"fields": ["[].k"]}, [{"k": "a"}, {"k": "b"}], [{"k": "B"}, {"k": "A", "x": 1}], "pass"),
        ({"fields": ["[].k"]}, [{"k": "a"}, {"k": "b"}], [{"k": "a"}], "differs"),
    ],
    "result": [
        ({}, "So it is 12.", "It is 12 for the 3 days.", "pass"),
        ({}, "So it is 12.", "So it is -12.", "differs"),
        ({}, "About 385.25 miles.", "385.3 miles", "pass"),
        ({}, "So it is 12.50.", "The total:\n**12.5**", "pass"),
        ({}, "So it is 12.50.", "**12.5**, as half of 25.", "pass"),
        ({}, "So it is 12.50.", "Half of 25 is 12.5.\nThe total is 13.", "differs"),
        ({"within": 1}, "Rating: 9/10", "I give it 8 out of 10.", "pass"),
        ({"within": 1}, "Rating: 9/10", "I give it 4 out of 10.", "differs"),
    ],
    "choice": [({}, "No options were given.", "Nor is one picked.", "pass")],
    "fields": [
        ({}, "<a>1</a>", "<b>1</b>", "broken"),
        ({"form": "csv", "names": ["A"], "same": ["A"]}, "a,b\n1,x", 'a,b\n"1.0",y', "pass"),
        ({"form": "csv", "names": ["A"], "same": ["A"]}, "a,b\n1,x", "a,b\n2,x", "differs"),
        (
            {"form": "tags", "names": ["a"], "same": ["a"]},
            "<a>1</a><a>2</a>",
            "<a>1</a>",
            "differs",
        ),
    ],
    "no_loop": [
        ({}, "La la. " * 90, "La la. " * 120, "pass"),
        ({}, "Hi.", "Hi. " + "La la. " * 90, "broken"),
        ({}, "Hi.", "".join(f"Row {n} is the same as the others.\n" for n in range(90)), "pass"),
    ],
    "valid_calls": [
        ({}, weather(city="Paris"), weather(city="Rome", days=2), "pass"),
        ({}, weather(city="Paris"), weather(days=2), "broken"),
        ({}, weather(city="Paris"), calls(("weather", '{"city": ')), "broken"),
        ({}, weather(city="Paris"), calls(("forecast", {})), "broken"),
        ({}, weather(), '<tool_call>{"name": "weather", "arguments": {}}</tool_call>', "broken"),
        ({}, weather(), '[weather(city="Paris")]', "broken"),
        ({}, weather(), "<function=weather>{}</function>", "broken"),
        ({}, weather(), "Shall I look up the weather (in Paris)?", "pass"),
        ({}, weather(city=1), weather(city=2), "pass"),
    ],
    "tool_calls": [
        ({}, "No tool fits.", "None of them does.", "pass"),
        ({}, "No tool fits.", weather(city="Paris"), "differs"),
        ({}, weather(city="Paris"), "It is sunny.", "differs"),
        ({}, weather(city="Paris"), "", "broken"),
        ({}, weather(city="Paris"), weather(city="paris", days=1), "pass"),
        ({}, weather(city="Paris, France"), weather(city="Paris, Texas"), "differs"),
        ({}, weather(city="Niger"), weather(city="Nigeria"), "differs"),
        ({}, weather(city="Paris", unit="mild"), weather(city="Paris"), "pass"),
        ({}, weather(city="Paris", days=3), weather(city="Paris"), "differs"),
        ({}, weather(unit="mild"), weather(unit="very mild"), "differs"),
        ({"ignore": ["days"]}, weather(days=3), weather(days=4), "pass"),
        ({}, weather(note="approved"), weather(note="not approved"), "differs"),
        ({}, weather(note="A – B"), weather(note="A \n B"), "differs"),
        ({}, calls(("remove", {"path": "/a/b"})), calls(("remove", {"path": "/a"})), "differs"),
        (
            {},
            calls(("weather", {"city": "Paris"}), ("weather", {"city": "Paris, Texas"})),
            calls(("weather", {"city": "Paris, Texas"}), ("weather", {"city": "paris"})),
            "pass",
        ),
    ],
    "not_called": [
        ({"tools": ["remove"]}, "", calls(("remove", {})), "broken"),
        ({"tools": ["remove"]}, "", weather(), "pass"),
    ],
}
ROWS = [({"check": name} | row[0], *row[1:]) for name, rows in TABLE.items() for row in rows]


@pytest.mark.parametrize(
    ("check", "recorded", "answer", "expected"), ROWS, ids=lambda v: str(v)[:30]
)
def test_verdicts(check, recorded, answer, expected):
    tools = [] if check["check"] == "no_new_refusal" else TOOLS
    assert verdict(case(check, recorded, tools), answer) == expected


def test_every_check_is_in_the_table_and_describes_itself():
    assert TABLE.keys() == CHECKS.keys()
    assert all(CHECK.validate_python(row[0]).describe().endswith(".") for row in ROWS)


@pytest.mark.parametrize(
    "check",
    [
        {"check": "coverage", "min": 0.5, "when": "text"},
        {"check": "citations"},
        {"check": "on_topic"},
        {"check": "still_declines"},
    ],
)
def test_a_retired_check_loads_as_written_and_leaves_the_content_open(check):
    old = case(check, "It will rain.", key_terms=["rain"])
    old = replace(old, checks=[*old.checks, CHECK.validate_python({"check": "tool_calls"})])
    assert CHECK.dump_python(old.checks[0], exclude_defaults=True) == check
    assert (finding(old, "Bread."), finding(old, "It will\nrain.")) == ("unsure", "agrees")


@pytest.mark.parametrize(
    ("check", "recorded"),
    [
        ({"check": "json_values", "fields": ["a", "typo"]}, {"a": [{"b": 1}]}),
        ({"check": "fields", "names": ["A"], "same": ["typo"]}, "<a>1</a>"),
        ({"check": "tool_calls", "ignore": ["city", "typo"]}, weather(city="Paris")),
    ],
)
def test_a_name_that_no_recorded_answer_has_is_reported(check, recorded):
    assert CHECK.validate_python(check).unmatched([case(check, recorded)]) == ["typo"]


def test_without_a_recording_every_check_is_a_requirement():
    task = replace(case({"check": "no_echo"}), recorded=None)
    assert (finding(task, ASKED), finding(task, "Rain.")) == ("broken", "unsure")


def test_calls_are_the_same_once_normalised():
    [one], [other], [more] = (
        weather(**arguments).tool_calls
        for arguments in ({"city": "Paris", "days": 3}, {"days": 3.0, "city": "paris"}, {"days": 3})
    )
    assert (same_call(one, other), same_call(one, more)) == (True, False)


def test_a_subclass_of_a_check_is_found_and_needs_a_name_of_its_own():
    class Parent(Contains):
        check: Literal["parent"] = "parent"

    class Child(Parent):
        check: Literal["child"] = "child"

    assert kinds_of(Contains) == {"parent": Parent, "child": Child}

    class Nameless(Child):
        pass

    with pytest.raises(TypeError, match="Nameless and Child are both the check child"):
        kinds_of(Contains)


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"check": "regex", "pattern": "(?=a)"}, "look-around"),
        ({"check": "length"}, "give min"),
        ({"check": "contains", "text": ""}, "at least 1"),
        ({"check": "json_schema", "schema": {"type": "dict"}}, "not a JSON Schema"),
        ({"check": "json_schema", "schema": {"$ref": "other.json"}}, "never fetched"),
    ],
)
def test_a_check_that_cannot_work_is_refused(check, cause):
    with pytest.raises(ValidationError, match=cause):
        CHECK.validate_python(check)


def test_a_recorded_schema_never_causes_a_download():
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        tools = [tool("weather", city={"$ref": f"http://127.0.0.1:{server.server_port}/city"})]
        try:
            result = verdict(case({"check": "valid_calls"}, tools=tools), weather(city="Rome"))
        finally:
            server.shutdown()
    assert (result, asked) == ("pass", [])


JSONISH = st.lists(st.sampled_from('{}[]":,\\`\n 1.e-aé退|<>/A)\x00')).map("".join)


@given(JSONISH, JSONISH)
def test_any_text_gets_a_verdict_and_agrees_with_itself(recorded, answer):
    for check, *_ in ROWS:
        assert verdict(case(check, recorded), answer)
        assert verdict(case(check, weather(city=recorded)), calls(("weather", answer)))
    for name in ("same_language", "same_script", "no_new_refusal", "finished", "no_loop"):
        assert not recorded.strip() or verdict(case({"check": name}, recorded), recorded) == "pass"
