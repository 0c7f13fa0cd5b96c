"""Changed prompts: found in the recordings, sent to the candidate alone, and pinned in CI."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swapgate
from swapgate_evaluator.prompts import Rewrite, as_plain_text
from swapgate_evaluator.receipt import wording
from tests.support.swaps import TICKETS, label, parcels, tickets

NEW = "Tickets of {shop} go to billing, shipping or returns. Reply with the bare word."


def needs_the_new_prompt(n, request):
    return label(n) if "bare word" in request["messages"][0]["content"] else "Which shop?"


@pytest.mark.parametrize(
    ("old", "new", "recorded", "sent"),
    [
        ("Hi {a}.", "Yo ${a}!", "Hi Ann.", "Yo Ann!"),
        ("Hi {{ a }}\nQ: {b}", "{b} ({{a}})", "Hi x \r\nQ: why? Q: so", "why? Q: so (x)"),
        ("Q: {q}\nAnswer:", "{q}?", "Q: a\nAnswer: b\nAnswer:", "a\nAnswer: b?"),
        ('As {{"n": {n}}}', 'Use {{"m": {n}}}', 'As {"n": 1}', 'Use {"m": 1}'),
        (
            'As {"n": 1}',
            'Use \\{word} {"m": 2}',
            'Be kind. As {"n": 1}.',
            'Be kind. Use {word} {"m": 2}.',
        ),
        ("Hi {a}.", "{a}", r"Hi \1 {a} $x.", r"\1 {a} $x"),
        ("Code:\n{a}", "Fix:\n{a}", "Code:\n    pass", "Fix:\n    pass"),
        ("Hi {a}.", "{a}", "Hello Ann.", None),
    ],
)
def test_slots_keep_their_values(old, new, recorded, sent):
    assert Rewrite(old, new).text(recorded) == sent


@given(st.lists(st.text("ab {}$\\:").map(str.strip), min_size=2, max_size=2), st.text("ab{}$ "))
def test_any_values_come_through_a_rewrite_whole(values, plain):
    text = f"Text: {values[0]}\nQuestion: {values[1]}."
    new = as_plain_text(f"<{plain}>") + "{b}|{a}"
    sent = Rewrite("Text: {a}\nQuestion: {b}.", new).text(text)
    assert sent == f"<{plain}>{values[1]}|{values[0]}"


def test_only_the_candidate_gets_the_new_prompt_and_latest_needs_it_named(team, project):
    team.approve(tickets(20))
    team.models["new"] = needs_the_new_prompt
    project.write("old.txt", f"\ufeff{TICKETS}\r\n\r\n")
    project.write("new.txt", NEW)
    receipt = team.compare(prompts={"old.txt": "new.txt"})
    sent = {(r["model"], r["messages"][0]["content"]) for r in team.requests}
    shops = [f"Shop{n}" for n in range(5)]
    assert sent == {
        (m, p.format(shop=s)) for m, p in (("old", TICKETS), ("new", NEW)) for s in shops
    }
    assert wording.headline(receipt).endswith("but only with the prompt in new.txt")
    assert f"+{NEW}" in receipt.candidate.prompts[0].diff
    assert swapgate.latest("suite", prompts=["new.txt"]) == receipt
    with pytest.raises(swapgate.NotFoundError, match="--prompt must name"):
        swapgate.latest("suite")
    project.write("new.txt", NEW + " Be brief.")
    with pytest.raises(swapgate.NotFoundError, match="exactly the prompts"):
        swapgate.latest("suite", prompts=["new.txt"])


def test_with_no_candidate_only_the_changed_cases_run(team, project):
    team.approve(tickets(20), parcels(20))
    project.write("old.txt", TICKETS)
    project.write("a=b.txt", NEW)
    flags = ("--baseline", "old", "--prompt", "old.txt=a=b.txt", "--out", "receipt.json")
    assert "to a=b.txt on old" in project.run("compare", "--suite", "suite.yaml", *flags).stdout
    assert team.calls == {"old": 40}
    project.run("verify", "receipt.json", "--suite", "suite.yaml")


def test_a_prompt_that_holds_an_address_is_found_in_the_redacted_recordings(team, project):
    calls = list(tickets(10))
    for call in calls:
        call["messages"][0]["content"] += " Escalate to help@example.com."
    team.approve(calls)
    project.write("old.txt", "Escalate to help@example.com.")
    project.write("new.txt", "Never write to help@example.com.")
    assert team.compare(prompts={"old.txt": "new.txt"}).candidate.prompts[0].cases == 10


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("You route mail for {shop}.", "Hello.", "The nearest is 'You route tickets for Shop"),
        (TICKETS, "Hello {name}.", "new.txt has the slot {name}"),
        ("{all}", "Hello.", "only slots"),
        (TICKETS, "\n", "is empty"),
    ],
)
def test_a_change_that_cannot_apply_is_refused_before_any_call(team, project, old, new, message):
    team.approve(tickets(6))
    with pytest.raises(swapgate.UsageError, match=message):
        team.compare(prompts={project.write("old.txt", old): project.write("new.txt", new)})
    assert not team.calls


def test_a_template_can_run_alone_and_its_pass_does_not_speak_for_the_suite(team):
    team.approve(tickets(20), parcels(10))
    receipt = team.compare(templates=["ROUTE tickets"])
    assert (len(receipt.cases), receipt.suite.coverage) == (20, pytest.approx(2 / 3))
    with pytest.raises(swapgate.NotFoundError, match="only some of the templates"):
        swapgate.latest("suite")
    with pytest.raises(swapgate.UsageError, match="No template matches"):
        team.compare(templates=["refunds"])
