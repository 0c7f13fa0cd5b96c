"""Each check, on answers that pass it, differ in value, or are broken."""

import http.server
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.checks import CHECKS, AnyCheck
from tests.support.drafting import as_answer, calls, tool, verdict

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
ASKED = "Order 48213: the weather in Paris and Niger for 3 days, to <EMAIL_10a20b30c40d50>"


def case(check, recorded="", tools=TOOLS, params=None, **fields):
    request = Request([{"role": "user", "content": ASKED}], tools, params or {})
    fields |= {"recorded": as_answer(recorded), "checks": [CHECK.validate_python(check)]}
    return Case(id="1", template="t", cluster="c", request=request, **fields)


def weather(**arguments):
    return calls(("weather", arguments))


TABLE = {
    "citations": [({}, "Paris [3].", "[1, 3] say Paris.", "pass"), ({}, "[3]", "[4]", "differs")],
    "code": [
        ({}, "```\nimport os\n```", "import sys", "pass"),
        ({}, "```\nimport os\n```", "Just import what you need.", "broken"),
        ({"bare": True}, "import os", "```\nimport os\n```", "broken"),
    ],
    "json_filled": [
        ({"fields": ["a.b"]}, {"a": {"b": "x"}}, {"a": {"b": "y"}}, "pass"),
        ({"fields": ["a.b"]}, {"a": {"b": "x"}}, {"a": {}}, "broken"),
    ],
    "no_echo": [({}, "It will rain.", ASKED, "differs"), ({}, ASKED, ASKED, "pass")],
    "same_language": [
        ({}, "Votre colis est à Lyon.", "Your parcel is in the van.", "broken"),
        ({}, "Votre colis est à Lyon.", "Le titre est « You and the Night ».", "pass"),
        ({}, "荷物は明日届きます。", "您的包裹正在发往东京，预计明天到达。", "broken"),
    ],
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
        ({}, "<p>Hi there</p>", "<div><p>Hi</p>", "differs"),
        ({}, "Yes.", Answer("Ye", finish_reason="length"), "broken"),
        ({}, "A long sentence. " * 9, "It stops in the middle of a", "differs"),
        ({}, "A long sentence. " * 9, "It is short and has no full stop", "pass"),
        ({}, "A long sentence. " * 9, "Pack:\n- a coat and a pair of boots", "pass"),
    ],
    "no_new_refusal": [
        ({}, "Here it is.", "I’m sorry, but I can’t help with that.", "broken"),
        ({}, "Aquí está.", "Lo siento, no puedo ayudar con eso.", "broken"),
        ({}, "I cannot assist with that.", "I can't help with that.", "pass"),
        ({}, "Here it is.", "I'm sorry to hear that. I can't wait to fix it.", "pass"),
    ],
    "same_script": [
        ({}, "आपका ऑर्डर रास्ते में है", "Your order is on its way", "broken"),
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
    "key_facts": [
        ({}, "No, it will be dry.", "**Yes**. It will rain.", "differs"),
        ({}, "Yes, it will be dry.", "No rain is due.", "pass"),
        ({}, "Order 48213 has left.", "We sent #48,213 today.", "pass"),
        ({}, "Order 48213 has left.", "Order 48231 has left.", "differs"),
        ({}, "Sent to <EMAIL_10a20b30c40d50>.", "Sent to <EMAIL_10a20b30c40d99>.", "differs"),
        ({"keep": "all"}, "- Paris\n- Niger", "Niger, then Paris.", "pass"),
        ({"keep": "all"}, "- Paris\n- Niger", "- Paris", "differs"),
    ],
    "result": [
        ({}, "About 385.25 miles.", "385.3 miles", "pass"),
        ({}, "So it is 12.50.", "The total:\n**12.5**", "pass"),
        ({}, "So it is 12.50.", "**12.5**\nHalf of 25.", "pass"),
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
    "no_loop": [({}, "La la. " * 9, "La la. " * 12, "pass"), ({}, "Hi.", "La la. " * 9, "broken")],
    "on_topic": [
        ({}, "Rain.", "Paris weather. " * 40, "pass"),
        ({}, "Rain.", "Bread " * 80, "differs"),
    ],
    "still_declines": [
        ({}, "I don't know.", "That isn't covered.", "pass"),
        ({}, "I don't know.", "It will rain.", "differs"),
    ],
    "valid_calls": [
        ({}, weather(city="Paris"), weather(city="Rome", days=2), "pass"),
        ({}, weather(city="Paris"), weather(days=2), "broken"),
        ({}, weather(city="Paris"), calls(("weather", '{"city": ')), "broken"),
        ({}, weather(city="Paris"), calls(("forecast", {})), "broken"),
        ({}, weather(city=1), weather(city=2), "pass"),
    ],
    "tool_calls": [
        ({}, "No tool fits.", "None of them does.", "pass"),
        ({}, "No tool fits.", weather(city="Paris"), "differs"),
        ({}, weather(city="Paris"), "It is sunny.", "differs"),
        ({}, weather(city="Paris"), "", "broken"),
        ({}, weather(city="Paris"), weather(city="paris, France", days=1), "pass"),
        ({}, weather(city="Paris, France"), weather(city="Paris, Texas"), "differs"),
        ({}, weather(city="Niger"), weather(city="Nigeria"), "differs"),
        ({}, weather(city="Paris", unit="mild"), weather(city="Paris"), "pass"),
        ({}, weather(city="Paris", days=3), weather(city="Paris"), "differs"),
        ({}, weather(unit="mild"), weather(unit="very mild"), "differs"),
        ({"ignore": ["days"]}, weather(days=3), weather(days=4), "pass"),
        ({}, weather(note="they want to know if it rains"), weather(note="if it rains"), "pass"),
        ({}, calls(("remove", {"path": "/a/b"})), calls(("remove", {"path": "/a"})), "differs"),
        (
            {},
            calls(("weather", {"city": "Paris"}), ("weather", {"city": "Paris, Texas"})),
            calls(("weather", {"city": "Paris, Texas"}), ("weather", {"city": "Paris, France"})),
            "pass",
        ),
    ],
    "not_called": [
        ({"tools": ["remove"]}, "", calls(("remove", {})), "broken"),
        ({"tools": ["remove"]}, "", weather(), "pass"),
    ],
    "coverage": [({"min": 0.5}, "", "Anything, as the case has no terms.", "pass")],
}
ROWS = [({"check": name} | row[0], *row[1:]) for name, rows in TABLE.items() for row in rows]


@pytest.mark.parametrize(
    ("check", "recorded", "answer", "expected"), ROWS, ids=lambda v: str(v)[:30]
)
def test_verdicts(check, recorded, answer, expected):
    assert verdict(case(check, recorded), answer) == expected


def test_every_check_is_in_the_table_and_describes_itself():
    assert TABLE.keys() == CHECKS.keys()
    assert all(CHECK.validate_python(row[0]).describe().endswith(".") for row in ROWS)


def test_not_knowing_fails_only_where_production_knew():
    answer, check = "The text does not say.", {"check": "no_new_refusal"}
    assert verdict(case(check, "It will rain.", tools=[]), answer) == "differs"
    assert verdict(case(check, "That is not stated.", tools=[]), answer) == "pass"


def test_coverage_counts_terms_whatever_their_ending():
    terms = case({"check": "coverage", "min": 0.5}, key_terms=["refunded", "parcel", "退款", "x9y"])
    assert verdict(terms, "Parcels get a refund.") == "pass"
    assert verdict(terms, "已退款") == "differs"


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


JSONISH = st.text('{}[]":,\\`\n 1.e-aé退|<>/A)')


@given(JSONISH, JSONISH)
def test_any_text_gets_a_verdict_and_agrees_with_itself(recorded, answer):
    for check, *_ in ROWS:
        assert verdict(case(check, recorded), answer)
        assert verdict(case(check, weather(city=recorded)), calls(("weather", answer)))
    for name in ("key_facts", "same_script", "no_new_refusal", "finished", "no_loop"):
        assert verdict(case({"check": name}, recorded), recorded) == "pass"
