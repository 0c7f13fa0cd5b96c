"""Format 2: what it carries to a run, and an approval that survives erasure and nothing else."""

import hashlib
import json

import pytest

from swapgate_core.errors import SuiteError
from swapgate_evaluator.case import Answer
from swapgate_evaluator.suite import approve, open_suite, read_yaml
from swapgate_evaluator.suite.erase import erase_cases

SUITE = """\
# Ask the billing team before changing this.
version: 2
name: tickets
traffic: {calls: 700, days: 7, left_out: {the call failed: 70}}
clusters:
  - id: c1
    name: Tickets
    template: t1
    share: 0.5
    judge: llm
    recorded_by: [old]
    must_pass: false
    checks: [{check: label}]
    shared: {messages: [{role: system, content: Route the ticket.}]}
    cases:
      # Zelda rang about this.
      - id: one
        messages: [{role: user, content: Zelda's bill}]
        recorded: {output: billing}
        events: [e1]
        salt: pepper
      # Seen in the outage.
      - id: 2
        messages: [{role: user, content: Where is order 7?}]
        recorded: {tool_calls: [{id: a, function: {name: find, arguments: "{}"}}]}
        later_steps:
          - results: [{role: tool, tool_call_id: a, content: lost}]
            answer: {output: shipping}
        checks: [{check: tool_calls}]
        conversation: talk
        input_tokens: 31
        events: [e2, e3]
  - id: c2
    name: Zelda's letters
    template: t2
    share: 0.4
    checks: [{check: finished}]
    shared: {messages: [{role: user, content: I am Zelda.}]}
    cases:
      - {id: three, messages: [{role: user, content: Write.}], recorded: {output: Dear all.}}
"""


def erase(path, *ids):
    return erase_cases(path, lambda cases: {case.id for case in cases} & set(ids))


@pytest.fixture
def path(project):
    approve(path := project.write("suite.yaml", SUITE), "Ana")
    return path


def test_a_run_gets_all_that_the_file_holds(path):
    suite = open_suite(path)
    turn = suite.cases[1]
    assert (turn.conversation, turn.input_tokens, turn.judge) == ("talk", 31, "llm")
    assert [case.events for case in suite.cases] == [["e1"], ["e2", "e3"], ["three"]]
    assert turn.later_steps[0].answer == Answer("shipping")
    assert suite.templates["t1"].monthly_calls == pytest.approx(1500)
    assert suite.left_out == {"the call failed": 70}


def test_erasure_keeps_the_hash_and_the_other_comments(path):
    before = open_suite(path)
    assert erase(path, "one") == {"one"}
    assert erase(path, "three", "unknown") == {"three"}
    after, text = open_suite(path), path.read_text()
    assert (after.hash, after.approved_by, after.erased) == (before.hash, "Ana", 2)
    assert after.cases == before.cases[1:2]
    assert "Zelda" not in text
    assert "pepper" not in text
    assert "# Seen in the outage." in text
    assert "# Ask the billing team" in text
    erase(path, "2")
    with pytest.raises(SuiteError, match="all were erased"):
        open_suite(path)


def edits(value):
    """Every copy of a JSON value with one thing changed or removed."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield {k: v for k, v in value.items() if k != key}
            yield from (value | {key: edited} for edited in edits(item))
    elif isinstance(value, list):
        for n, item in enumerate(value):
            yield value[:n] + value[n + 1 :]
            yield from ([*value[:n], edited, *value[n + 1 :]] for edited in edits(item))
    else:
        yield f"{value}x" if isinstance(value, str) else not value if value is False else value / 2


def test_no_other_edit_keeps_the_approval(path):
    erase(path, "one")
    content = read_yaml(path)
    approval = {"approval": content.pop("approval")}
    for edited in edits(content):
        path.write_text(json.dumps(edited | approval))
        with pytest.raises(SuiteError):
            open_suite(path)
    path.write_text(json.dumps(content | approval))
    assert open_suite(path).erased == 1


def test_erasure_does_not_approve_an_edit(path):
    path.write_text(path.read_text().replace("order 7", "order 8"))
    erase(path, "one")
    with pytest.raises(SuiteError, match="edited since"):
        open_suite(path)


def test_the_hash_is_fixed_for_good(path):
    digest = "225c2a639695fd39ddf76a2ed7f3ca7b99cdb600df2ef3d7c6c26f266c6f0a5a"
    assert open_suite(path).hash == f"sha256:{digest}"


def test_format_1_keeps_its_hash_until_erasure_makes_it_format_2(project):
    path = project.write("old.yaml", SUITE.replace("version: 2", "version: 1"))
    whole = json.dumps(read_yaml(path), sort_keys=True, separators=(",", ":"))
    assert approve(path, "Ana").hash == f"sha256:{hashlib.sha256(whole.encode()).hexdigest()}"
    erase(path, "one")
    suite = open_suite(path)
    assert (read_yaml(path)["version"], suite.approved_by, len(suite.cases)) == (2, "Ana", 2)
