"""Stand-ins on the way out; keys and personal data hidden on the way back."""

import base64
import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_core.chat import tool_call
from swapgate_core.config import load_config
from swapgate_core.redaction import PSEUDONYM, Redactor, pseudonym_key
from swapgate_core.redaction.kinds import KINDS
from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks.text import Contains
from swapgate_evaluator.replay.privacy import Privacy
from swapgate_evaluator.replay.standins import StandIns
from tests.support.faults import completion, error, faulty_server
from tests.support.replay import ask, case_of, gate, settings_for, write_catalog, written

KEY = "tok9f8e7d6c5b4a39281706"
ADDRESS, OTHER = "priya.n@corp.io", "sam.k@firm.org"


def pseudonym(kind, number=1):
    return f"<{kind}_{number:016x}{'0091' if kind == 'PHONE' else ''}>"


def shown(text):
    stand_ins = StandIns(case_of(text).request)
    return stand_ins, stand_ins.request.messages[0]["content"]


def digits(text):
    return re.sub(r"\D", "", text)


def answered(case, output, **message):
    with faulty_server(lambda call: completion(output, **message)) as server:
        return ask(settings_for(server.url), case)[0]


@given(st.lists(st.tuples(st.sampled_from([*KINDS, "STAFF_ID"]), st.integers(0, 2**60))))
def test_stand_ins_swap_back(chosen):
    text = " and ".join(pseudonym(*each) for each in chosen)
    stand_ins, seen = shown(text)
    assert not PSEUDONYM.search(seen)
    assert stand_ins.restore(seen) == text


@pytest.mark.parametrize("kind", ["IP", "NAME", "PHONE"])
def test_stand_ins_never_clash_even_past_the_end_of_their_range(kind):
    text = ", ".join(pseudonym(kind, number) for number in range(900))
    stand_ins, seen = shown(text)
    assert len(set(seen.split(", "))) == 900
    assert stand_ins.restore(seen) == text


def test_a_stand_in_is_stable_unless_the_request_already_holds_it():
    usual = shown(pseudonym("IP"))[1]
    assert shown(f"{pseudonym('EMAIL')} {pseudonym('IP')}")[1].endswith(f" {usual}")
    stand_ins, seen = shown(f"{usual} {pseudonym('IP')}")
    assert stand_ins.restore(seen) == f"{usual} {pseudonym('IP')}"


@pytest.mark.parametrize("kind", ["PHONE", "CARD", "IBAN", "AADHAAR", "PAN", "GSTIN", "EMAIL"])
def test_a_stand_in_is_well_formed_enough_to_be_detected(kind):
    redactor = Redactor(load_config(redaction={"profile": "bharat"}).redaction, b"k")
    for number in range(20):
        assert PSEUDONYM.fullmatch(redactor.text(shown(pseudonym(kind, number))[1]))[1] == kind


@pytest.mark.parametrize(
    ("kind", "reformat", "expected"),
    [
        ("PHONE", lambda v: f"Call +{digits(v)}.", "Call {}."),
        ("PHONE", lambda v: f"Call ({v[3:6]}) {v[7:]}", "Call {}"),
        ("PHONE", lambda v: f"Call +1 ({v[3:6]}) {v[7:]}", "Call {}"),
        ("PHONE", lambda v: f"Sam ({v[3:].replace('-', '.')})", "Sam ({})"),
        ("PHONE", lambda v: f"Line 21 {v[3:]}", "Line 21 {}"),
        ("PHONE", lambda v: f'{{"to": {digits(v)}}}', '{{"to": "{}"}}'),
        ("PHONE", lambda v: f'{{"to": "a, {digits(v)}, b"}}', '{{"to": "a, {}, b"}}'),
        ("CARD", lambda v: v.replace(" ", "-"), "{}"),
        ("CARD", lambda v: f"カード{digits(v)}です", "カード{}です"),
        ("EMAIL", lambda v: f"**{v.upper()}**", "**{}**"),
        ("EMAIL", lambda v: f"/find?q={quote(v)}", "/find?q={}"),
        ("EMAIL", lambda v: "To:\\n" + v.replace("@", "\\u0040"), "To:\\n{}"),
        ("IBAN", lambda v: " ".join(re.findall(".{1,4}", v)).lower(), "{}"),
    ],
)
def test_a_reformatted_stand_in_swaps_back(kind, reformat, expected):
    stand_ins, seen = shown(pseudonym(kind))
    assert stand_ins.restore(reformat(seen)) == expected.format(pseudonym(kind))


@pytest.mark.parametrize("kind", ["PHONE", "CARD", "IP", "EMAIL"])
def test_a_different_value_does_not_swap_back(kind):
    stand_ins, seen = shown(pseudonym(kind))
    for other in (seen + "7", "7" + seen.removeprefix("+1 ")):
        assert stand_ins.restore(other) == other


HOME, INDIA, AMERICA = (f"<PHONE_{1:016x}{country}>" for country in ("", "0091", "0001"))


@pytest.mark.parametrize(
    ("asked", "recorded", "write", "expected"),
    [
        (HOME, INDIA, lambda v: f"+1{digits(v)}", INDIA),
        (HOME, INDIA, lambda v: f"+91 {v}", INDIA),
        (HOME, f"{HOME} {INDIA}", lambda v: f"{v} +1 {v}", f"{HOME} {INDIA}"),
        (HOME, "", lambda v: f"+1 {v}", HOME),
        (INDIA, HOME, lambda v: v, HOME),
        (INDIA, AMERICA, lambda v: v, INDIA),
        (f"{AMERICA} {HOME} {INDIA}", "", lambda v: v, f"{AMERICA} {HOME} {INDIA}"),
    ],
)
def test_a_phone_number_comes_back_in_the_form_that_production_gave_it(
    asked, recorded, write, expected
):
    case = case_of(asked, checks=[Contains(text=recorded or "x")])
    stand_ins = StandIns(case.request, case)
    assert stand_ins.restore(write(stand_ins.request.messages[0]["content"])) == expected


def test_a_model_that_adds_the_country_as_production_did_agrees_with_it():
    case = case_of(HOME, checks=[Contains(text=INDIA)])
    with faulty_server(lambda call: f"+91 {call.prompt}") as server:
        assert ask(settings_for(server.url), case)[0].answer.output == INDIA


def test_the_model_sees_stand_ins_and_the_judge_sees_pseudonyms():
    def behave(call):
        return completion(call.prompt, tool_calls=[tool_call("c", "f", {"to": call.prompt})])

    with faulty_server(behave) as server:
        answer = ask(settings_for(server.url), case_of(pseudonym("EMAIL")))[0].answer
    assert re.fullmatch(r"\w+@example\.com", server.calls[0].prompt)
    assert answer.output == pseudonym("EMAIL")
    assert json.loads(answer.tool_calls[0]["function"]["arguments"]) == {"to": pseudonym("EMAIL")}


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Incorrect API key provided: {KEY[:7]}***{KEY[-4:]}"),
        error(400, f"Bad header 'Bearer {KEY}' from {ADDRESS}"),
        error(400, f"Bad key {KEY[:12]}..."),
        completion(
            f"ok {KEY} {ADDRESS}", model=KEY, tool_calls=[tool_call("c", "f", [KEY, OTHER])]
        ),
    ],
)
def test_nothing_that_a_server_echoes_is_written(monkeypatch, echo):
    monkeypatch.setenv("KEY", KEY)
    write_catalog(2)
    with faulty_server(lambda call: echo) as server:
        gate(settings_for(server.url, {"api_key_env": "KEY"}))
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert not [secret for secret in (KEY[:7], ADDRESS, OTHER) if secret in written()]


def test_a_value_that_production_also_said_gets_the_same_pseudonym():
    config = load_config()
    recorded = Redactor(config.redaction, pseudonym_key(config)).text(ADDRESS)
    case = case_of(checks=[Contains(text=recorded)])
    assert answered(case, f"Write to {ADDRESS}").answer.output == f"Write to {recorded}"


def test_without_the_stores_key_such_a_value_is_not_called_wrong(project):
    case = case_of(checks=[Contains(text=pseudonym("EMAIL"))])
    reply = answered(case, f"Write to {ADDRESS}")
    assert (reply.made, reply.answer) == (False, None)
    assert "SWAPGATE_REDACTION_KEY" in reply.error
    assert not (project.data / "keys" / "pseudonym.key").exists()


def test_a_judge_is_sent_the_values_that_the_case_holds_and_no_new_ones():
    case = case_of("Call 4158675309 now", recorded=Answer(f"Mail {ADDRESS}"))
    arguments = {"phone": 4158675309, "to": ADDRESS, "cc": OTHER, "card": 4111111111111111}
    answer = Answer(f"{ADDRESS}, {OTHER}", [tool_call("c", "f", arguments)])
    sent = Privacy(load_config()).redact(answer, case)
    assert re.fullmatch(rf"{ADDRESS}, <EMAIL_\w+>", sent.output)
    judged = json.loads(sent.tool_calls[0]["function"]["arguments"])
    assert (judged["phone"], judged["to"]) == (4158675309, ADDRESS)
    assert [PSEUDONYM.fullmatch(judged[name])[1] for name in ("cc", "card")] == ["EMAIL", "CARD"]


def test_an_answer_is_scored_as_it_came_even_when_resumed_and_is_written_redacted():
    with faulty_server(lambda call: f"Write to {ADDRESS}") as server:
        replies = [ask(settings_for(server.url), resume=resume)[0] for resume in (False, True)]
    assert len(server.calls) == 1
    assert [reply.answer.output for reply in replies] == [f"Write to {ADDRESS}"] * 2
    assert ADDRESS not in written()


def test_an_answer_that_cannot_be_decrypted_is_asked_for_again(project):
    with faulty_server(lambda call: ADDRESS) as server:
        ask(settings_for(server.url))
        (project.data / "keys" / "checkpoint.key").unlink()
        assert ask(settings_for(server.url), resume=True)[0].answer.output == ADDRESS
    assert len(server.calls) == 2


def test_supplying_the_stores_key_scores_a_withheld_answer_without_a_new_call(monkeypatch):
    recorded = Redactor(load_config().redaction, b"k" * 32).text(ADDRESS)
    case = case_of(recorded=Answer(recorded))
    with faulty_server(lambda call: ADDRESS) as server:
        assert ask(settings_for(server.url), case)[0].status == "withheld"
        monkeypatch.setenv("SWAPGATE_REDACTION_KEY", "k" * 32)
        assert ask(settings_for(server.url), case, resume=True)[0].answer.output == recorded
    assert len(server.calls) == 1


def test_a_catalog_that_holds_an_address_passes_and_its_receipt_hides_it():
    write_catalog(2, keyword=ADDRESS, prompt=f"{OTHER} asks who is number {{}}")
    with faulty_server(lambda call: f"Tell {OTHER} to ask {ADDRESS}") as server:
        receipts = [gate(settings_for(server.url), resume=resume) for resume in (False, True)]
    assert len(server.calls) == 4
    assert OTHER in server.calls[0].prompt
    for receipt in receipts:
        assert receipt.candidate.pass_rate == 1
        assert not re.search("corp.io|firm.org", receipt.model_dump_json())


def recorded(text):
    return Redactor(load_config().redaction, b"k").text(text)


def test_a_name_and_an_address_read_as_such_and_their_parts_swap_back():
    asked, wanted = recorded(
        "I'm Ingrid Halvorsen, of 5 Elm St, Leeds LS1 4AB.|"
        '{"first": "Ingrid", "last": "Halvorsen", "street": "5 Elm St", "city": "Leeds"}'
    ).split("|")
    case = case_of(asked, recorded=Answer(wanted))
    stand_ins = StandIns(case.request, case)
    seen = stand_ins.request.messages[0]["content"]
    form = r"I'm (?P<first>\w+) (?P<last>\w+), of (?P<street>\d+ \w+ \w+), (?P<city>\w+) \d{5}\."
    assert stand_ins.restore(json.dumps(re.fullmatch(form, seen).groupdict())) == wanted
    assert stand_ins.restore(seen) == asked


def test_a_name_of_one_word_comes_back_from_either_part_of_its_stand_in():
    name = recorded("Dear Ingrid,")[5:-1]
    stand_ins, seen = shown(name)
    assert stand_ins.restore(f"Hi {seen.split()[0]}") == f"Hi {name}"


def test_a_key_says_which_part_stands_in():
    seen = shown(recorded('{"first_name": "Tomasz", "last_name": "Wieczorek"}'))[1]
    assert all(value.isalpha() for value in json.loads(seen).values())


def test_stand_ins_reach_into_an_inline_text_file():
    url = "data:text/plain;base64," + base64.b64encode(pseudonym("EMAIL").encode()).decode()
    outside, inside = shown(f"{pseudonym('EMAIL')},{url}")[1].split(",")[::2]
    assert base64.b64decode(inside).decode() == outside
