"""JSON stays JSON, requests stay replayable, and odd input neither fails nor leaks."""

import base64
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swapgate_core.chat.shape import tool_call
from swapgate_core.event import Fragment, Reject, TraceEvent
from swapgate_core.tables import from_table, to_table
from tests.support.redaction import PROFILES, custom, kinds, redactor

CARD = 4111111111111111
EMAIL = "ana@example.com"
PIECES = [
    *"\"'\\\n\0 ,:=[]{}%&<>/@+-.1aunéदे😀",
    *(EMAIL, str(CARD), "+44 20 7946 0958", "password", "password: ", '"password":', "phone "),
    *("Name: ", "my name is ", "address: 1 ", "://", "Cookie: a=", "\\u00", "%22", "%5C", "::"),
    *("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "dob ", "passport ", "```"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
KEYS = st.sampled_from(["password", "phone", "name", "address", "end_user", "value"]) | TEXTS
VALUES = st.recursive(
    TEXTS | st.sampled_from([CARD, -CARD, 4155550123, 4155550123.0, 1e300, None, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def stored(record, profile="default"):
    kind = type(record)
    table = redactor(profile).table(to_table(kind, [record]))
    table.validate(full=True)
    return from_table(kind, table)[0]


@pytest.mark.parametrize(
    ("text", "want"),
    [
        (f'{{"a": {CARD}, "b": [1, -{CARD}]}}', '{"a": "<CARD>", "b": [1, -4111111111111111]}'),
        ('{"phone":4155550123,"pin":1234}', '{"phone":"<PHONE>","pin":"<SECRET>"}'),
        (json.dumps({"a": json.dumps([CARD])}), '{"a": "[\\"<CARD>\\"]"}'),
        (f'{{"a": "see [{CARD}], {CARD}, ok"}}', '{"a": "see [<CARD>], <CARD>, ok"}'),
        (f'{{"a": {CARD}, "cut', '{"a": <CARD>, "cut'),
        (f'Here:\n```json\n{{"a":\n{CARD}}}\n```', 'Here:\n```json\n{"a":\n"<CARD>"}\n```'),
        (f'[{CARD}]\n{{"cut\n[{CARD}]\n', '["<CARD>"]\n{"cut\n["<CARD>"]\n'),
        (f'{{ "{EMAIL}" :1.50, "b":"\\u00e9\\/"}}', '{ "<EMAIL>" :1.50, "b":"\\u00e9\\/"}'),
        (str(CARD), "<CARD>"),
    ],
)
def test_numbers_gain_quotes_only_in_json(text, want):
    assert kinds(redactor().text(text)) == want


@settings(max_examples=300)
@given(VALUES, st.booleans(), st.sampled_from([None, 1]))
def test_json_stays_valid_at_every_depth(value, ascii_only, indent):
    inner = json.dumps([value], ensure_ascii=ascii_only, indent=indent)
    for each in (redactor("dpdp-strict"), custom(patterns={"ANY": r"[1ua].?"})):
        clean = each.text(json.dumps([json.dumps([inner], ensure_ascii=ascii_only)]))
        assert len(json.loads(json.loads(json.loads(clean)[0])[0])) == 1


@settings(max_examples=200)
@given(st.lists(st.none() | TEXTS, min_size=1, max_size=6))
def test_a_cell_is_redacted_as_it_would_be_alone(cells):
    strict = redactor("dpdp-strict")
    table = pa.table(
        {"output": pa.array([EMAIL, *cells]), "error": pa.array([None, *cells], "str")}
    )
    clean = strict.table(pa.concat_tables([table.slice(1), table.slice(1, 0)]))
    clean.validate(full=True)
    want = [cell and strict.text(cell) for cell in cells]
    assert clean.to_pydict() == {"output": want, "error": want}


def test_words_in_one_cell_say_nothing_about_the_next():
    cells = ["ip 203.0.113.7", "5.9.1.2", "Your phone number?", "\nUser: 5550123"]
    clean = redactor().table(pa.table({"output": cells}))["output"].to_pylist()
    assert clean[1:] == cells[1:]


def test_a_long_row_of_dates_stays_and_hides_nothing():
    dates = "14/03/1990 " * 5000
    assert kinds(redactor().text(f"{dates}{CARD}")) == f"{dates}<CARD>"


@given(st.binary(), st.binary(), st.sampled_from(PROFILES))
def test_any_bytes_around_a_value_hide_nothing(before, after, profile):
    clean = redactor(profile).data(before + f" {EMAIL} ".encode() + after)
    assert EMAIL.encode() not in clean


def test_every_field_of_an_event_is_redacted():
    event = TraceEvent(
        id="1",
        source="otlp",
        session_id=EMAIL,
        user_id="Customer 7",
        error=f"no such user {EMAIL}",
        messages=[{"role": "user", "content": f"hi\n{EMAIL}"}],
        tools=[{"type": "function", "function": {"name": "f", "description": EMAIL}}],
        params={"user": "customer 7", "metadata": {"user_id": 7}, "max_tokens": 4096},
        output=json.dumps({"card": CARD}),
        tool_calls=[tool_call("c", "pay", {EMAIL: CARD, "user_id": "kept"})],
    )
    clean = stored(event)
    assert EMAIL not in repr(clean) and str(CARD) not in repr(clean)
    assert clean.user_id == clean.params["user"] and clean.user_id in redactor().pseudonyms(
        "CUSTOMER 7"
    )
    assert kinds(repr(clean.params)) == repr(
        {"user": "<USER>", "metadata": {"user_id": "<USER>"}, "max_tokens": 4096}
    )
    arguments = clean.tool_calls[0]["function"]["arguments"]
    assert kinds(arguments) == '{"<EMAIL>":"<CARD>","user_id":"kept"}'
    assert stored(clean) == clean


def test_rejects_and_fragments_are_redacted():
    content = '{"key":"user.id","value":{"stringValue":"u7"}}, "to": "ana\\u0040example.com'
    reject = stored(Reject(id="1", source="otel", place="a:1", reason=EMAIL, content=content))
    assert kinds(reject.reason + reject.content) == (
        '<EMAIL>{"key":"user.id","value":{"stringValue":"<USER>"}}, "to": "<EMAIL>'
    )
    fragment = stored(Fragment(id="1", event_id="2", sequence=0, body={"n": CARD}))
    assert kinds(fragment.body["n"]) == "<CARD>"


def test_repeated_tool_definitions_are_all_redacted():
    tools = [[{"description": EMAIL}], None, [{"description": "x" * 500}], []] * 50
    events = [TraceEvent(id="1", source="otlp", tools=each) for each in tools]
    clean = from_table(TraceEvent, redactor().table(to_table(TraceEvent, events)))
    assert [event.tools for event in clean] == redactor().value(tools) != tools


@pytest.mark.parametrize("nested", [False, True])
def test_repeated_system_prompts_are_redacted_as_each_would_be_alone(nested):
    system = {"role": "system", "content": f'Mail {EMAIL}, as in {{"card": {CARD}}}', "n": CARD}
    if nested:
        system["earlier"] = [{"n": CARD}, {"role": "user", "n": CARD}]
    asked = [{"role": "user", "content": f"u{n}@example.com", "n": CARD} for n in range(8)]
    requests = [
        None,
        [],
        [system],
        *([system, one] for one in asked),
        *([one] * 2 for one in asked),
    ] * 10
    events = [TraceEvent(id="1", source="otlp", messages=each) for each in requests]
    table = redactor().table(to_table(TraceEvent, events * 2).slice(len(events)))
    table.validate(full=True)
    clean = [event.messages for event in from_table(TraceEvent, table)]
    assert clean == redactor().value(requests) and str(CARD) not in repr(clean)


def test_the_turns_that_a_chat_repeats_are_redacted_in_every_batch():
    file = "data:text/plain;base64," + base64.b64encode(EMAIL.encode()).decode()
    turns = [
        ("Anything else?", "No. " * 500),
        ("What is your password?", "Tr0ub4dor"),
        ("Who is it?", "My name is Ingrid Halvorsen"),
        ("Thanks. Is Halvorsen your surname?", file),
        ("And the card?", f"{EMAIL}4111 1111 1111 1111"),
    ]
    chat = [
        {"role": role, "content": text}
        for turn in turns
        for role, text in zip(("assistant", "user"), turn, strict=True)
    ]
    requests = [chat[:size] for size in range(2, len(chat) + 1)] + [chat[6:8] + chat[:2]]
    table = to_table(TraceEvent, [TraceEvent(id="1", source="otlp", messages=m) for m in requests])
    alone = redactor().values(requests)
    assert not any(left in repr(alone) for left in ("Tr0ub4dor", "Ingrid", file, "4111 1111"))
    for _ in range(2):
        assert [e.messages for e in from_table(TraceEvent, redactor().table(table))] == alone


@pytest.mark.parametrize("profile", PROFILES)
def test_what_replay_needs_survives(profile):
    keys = ["password", "name", "address", "user", "api_key", "first_name", "phone", "dob"]
    properties = {key: {"type": "string", "description": f"The {key}"} for key in keys}
    schema = {"type": "object", "properties": properties, "required": keys}
    event = TraceEvent(
        id="1",
        source="otlp",
        model="ft:gpt-4o-2024-08-06:acme::9a1b2c3d",
        messages=[
            {"role": "assistant", "tool_calls": [tool_call("call_9876543210", "Read", {})]},
            {"role": "tool", "name": "Read", "tool_call_id": "call_9876543210", "content": "ok"},
            {"role": "assistant", "name": "Planner", "content": "ok"},
        ],
        tools=[{"type": "function", "function": {"name": "Read", "parameters": schema}}],
        params={
            "max_tokens": 100000,
            "seed": 9876543210,
            "tool_choice": {"type": "function", "function": {"name": "Read"}},
            "response_format": {"json_schema": {"name": "Person", "schema": schema}},
        },
    )
    assert stored(event, profile) == event


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "1.", "\\", '\\"', "[", "a@", "%25", "eyJ-", "pwd=", "a_", ":a", "+1", "'"]
)
def test_long_repetitions_end_and_hide_nothing(unit):
    text = f"password={unit * 20_000} \n{EMAIL} [{CARD}]"
    clean = redactor("dpdp-strict").text(text)
    assert EMAIL not in clean and str(CARD) not in clean


def test_thousands_of_hits_and_deep_nesting():
    assert set(map(kinds, redactor().value([CARD] * 5000))) == {"<CARD>"}
    deep = "[" * 50_000 + "{}" + "]" * 50_000
    assert kinds(redactor().text(deep.format(CARD))) == deep.format('"<CARD>"')


def test_lone_surrogates_pass_through():
    assert kinds(redactor().text(f"\ud800 {EMAIL} \\udc00")) == "\ud800 <EMAIL> \\udc00"


def test_threads_and_pickled_copies_agree():
    texts = [f"user{n}@example.com" for n in range(300)]
    with ThreadPoolExecutor(4) as pool:
        clean = list(pool.map(redactor().text, texts))
    assert clean == list(map(pickle.loads(pickle.dumps(redactor())).text, texts))
    assert len(set(clean)) == len(texts)


def test_more_hits_than_are_held_at_a_time_and_a_table_among_them():
    emails = "".join(f"u{n}@b.co " for n in range(70_000))
    text = f"id,ssn\n1,536221234\n{emails}\nid,ssn\n2,536221235"
    want = f"id,ssn\n1,<SSN>\n{'<EMAIL> ' * 70_000}\nid,ssn\n2,<SSN>"
    assert kinds(redactor().text(text)) == want


@pytest.mark.parametrize("size", [6000, 6144, 12_300, 50_000])
def test_values_beside_a_long_run_of_base64_are_found(size):
    noise = base64.b64encode(random.Random(size).randbytes(size)).decode()
    text = f"{EMAIL} {noise} {CARD} {noise}\n{EMAIL}"
    assert kinds(redactor().text(text)) == f"<EMAIL> {noise} <CARD> {noise}\n<EMAIL>"


def test_a_sentence_without_end_is_searched_throughout():
    clause = "and the password is what my name is {} and "
    sentence = clause.format("ravi") * 3000  # a name in lower case is not found by its mentions
    assert kinds(redactor().text(sentence)) == clause.format("<NAME>") * 3000


def test_reading_a_key_format_logs_nothing(capfd):
    key = "rnd_Zx81Qm7Lp0Aa93KdTt5Vb2Nn6Hh4"
    assert kinds(redactor().text(key)) == "<API_KEY>"
    assert not capfd.readouterr().err


def test_escapes_are_undone_all_through_a_text_of_megabytes():
    line = json.dumps('say "é"\n' * 9000 + "ana@é.example") + "\n"
    assert kinds(redactor().text(line * 40)) == line.replace("ana@\\u00e9.example", "<EMAIL>") * 40
