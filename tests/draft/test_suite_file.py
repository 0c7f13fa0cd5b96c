"""Reading, writing and approving suites."""

import json

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from swapgate_core.errors import SuiteError
from swapgate_evaluator.suite import approve, open_suite, read_suite, read_yaml
from swapgate_evaluator.suite.yaml_reader import parse_yaml
from swapgate_evaluator.suite.yaml_writer import to_yaml
from tests.support.reviewing import save_edit

SUITE = """\
# Ask the billing team before changing this.
version: 1
name: tickets
clusters:
  - id: c1
    name: Tickets
    template: t1
    share: 0.5
    checks:
      - {check: label}  # the router reads it as is
    cases:
      # Seen in the outage.
      - id: one
        must_pass: true
        messages: [{role: user, content: "no # comment"}]
        recorded: {output: no}
"""

TEXT = (
    st.text() | st.text(" \t\n\r#:-'\"\\|a\x85\u2028\ufeff😀") | st.sampled_from(["No", "~", "<<"])
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
)


@given(st.lists(VALUES))
@example(
    [10**400, 1e22, "a\n\n", "\n a\n", "\ta\nb", "a \n b\n\tc", [["x\ny"]], {"k" * 2000: {"a": 1}}]
)
@example([[{"k" * 2000: "a\nb", "é": ["1e3", "2027-01-02", "-", "a:"]}]])
def test_any_value_comes_back_exactly(value):
    text = to_yaml({"value": value, "last": "x\n\n"})
    for content in (parse_yaml(text, "suite.yaml"), yaml.load(text, yaml.CSafeLoader)):
        assert json.dumps(content) == json.dumps({"value": value, "last": "x\n\n"})
    assert not any(line.endswith((" ", "\t")) for line in text.split("\n"))


def test_only_json_values_are_guessed(project):
    path = project.write("a.yaml", "base: &b {on: [no, 007, 12:30, 2027-01-02, 1e3]}\nx: {<<: *b}")
    assert read_yaml(path)["x"] == {"on": ["no", "007", "12:30", "2027-01-02", 1000.0]}


def test_merges_keep_their_order_of_precedence_however_many():
    many = ", ".join(f"{{k{n}: {n}, first: {n}, own: {n}}}" for n in range(5000))
    merged = parse_yaml(f"{{own: mine, <<: [{many}]}}", "a.yaml")
    assert (len(merged), merged["first"], merged["own"]) == (5002, 0, "mine")


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUITE + "name: again\n", "line 17: the key name is given twice"),
        (SUITE.replace("must_pass", "mustpass"), "line 14: unknown key mustpass"),
        (SUITE.replace("check: label", "check: lable"), "line 10: .*lable"),
        (SUITE.replace("    share", "\tshare"), "line 8"),
        (SUITE.replace('"no # comment"', "42"), "line 15: .*quotes"),
        (SUITE.replace("version: 1", "version: 3"), "format 3.*Upgrade"),
        (SUITE.replace("{check: label}", "{check: label, when: json}"), "no checks for case one"),
        (SUITE[: SUITE.index("    cases")] + "    cases: []", "no cases"),
        (SUITE + SUITE[SUITE.index("      - id: one") :], "two cases with the id one"),
        ("", "not a drafted suite"),
        ("a: \x00", "line 1"),
        ("a: !!python/name:os.getcwd", "not supported"),
        ("[" * 100_000, "nest"),
        ("[" * 300 + "]" * 300, "nested more than 200"),
        (BOMB, "aliases"),
        (f"a: &a {'[' * 150}{']' * 150}\nb: {'[' * 150}*a{']' * 150}", "line 2: .*nested more"),
        ("version: &a 1\n&a name: x", "line 2: the anchor &a is given twice"),
        (
            SUITE.replace("label}", f"json_schema, schema: {'{items: ' * 190}true{'}' * 191}"),
            "nested too deeply",
        ),
        ("tasks: []", "is a catalog"),
        (SUITE.replace("output: no", "outptu: no"), "line 16: unknown key outptu"),
        (SUITE + "        tools: [{function: 1}]", "line 17: tools: .*`function`"),
        (SUITE.replace('"no # comment"', "[{type: text}]"), "line 15: .*list of parts"),
        (SUITE.replace("role: user", "role: user, tool_calls: [a]"), "line 15: .*tool call needs"),
        (
            SUITE.replace("user,", "user, tool_calls: [{function: {name: a, arguments: ''}}],"),
            "line 15: .*needs an `id`",
        ),
        (SUITE + "        denied: [{function: {name: a, arguments: {}}}]", "`arguments` in quotes"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_suite_is_refused_with_the_cause(project, text, message):
    with pytest.raises(SuiteError, match=message):
        approve(project.write("suite.yaml", text), "Ana")


def test_approval_changes_nothing_else_and_can_be_renewed(project):
    path = project.write("suite.yaml", SUITE)
    path.chmod(0o600)
    approve(path, "Ana")
    approve(path, "Bo: #2")
    kept = [line for line in path.read_text().splitlines() if line in SUITE.splitlines()]
    assert kept == SUITE.splitlines()
    assert len(path.read_text().splitlines()) == len(kept) + 4
    assert path.stat().st_mode & 0o777 == 0o600
    suite = open_suite(path)
    assert (suite.approved_by, suite.coverage, suite.cases[0].must_pass) == ("Bo: #2", 0.5, True)


def test_the_hash_is_of_the_meaning_and_fixed_for_good(project):
    path = project.write("suite.yaml", SUITE)
    digest = "38a795ec54445cb713df1de7285f9b7d3b1dcb6aa25aeb10852e9923b9172210"
    assert approve(path, "Ana").hash == f"sha256:{digest}"
    text = path.read_text()
    path.write_bytes(f"\ufeff# Later.\n\n{text}".replace("\n", "\r\n").encode())
    assert open_suite(path).name == "tickets"
    path.write_text(text.replace("must_pass: true", "must_pass: false"))
    with pytest.raises(SuiteError, match="edited since"):
        open_suite(path)


@pytest.mark.parametrize(
    "style", [json.dumps, lambda content: yaml.dump(content, explicit_start=True)]
)
def test_a_suite_that_another_tool_rewrote_can_be_approved(project, style):
    path = project.write("suite.yaml", SUITE)
    path.write_text(style(read_yaml(path)))
    approve(path, "Ana")
    assert len(open_suite(path).cases) == 1


def test_saving_the_model_keeps_a_persons_comments(project):
    path = project.write("suite.yaml", SUITE.replace("Tickets", "Tickets " + "é😀退" * 20))
    suite = read_suite(path)
    for _ in range(2):
        save_edit(path, suite)
    lines = [line.strip() for line in path.read_text().splitlines()]
    assert [line for line in lines if line.startswith("# ")] == [
        "# Ask the billing team before changing this.",
        "# the router reads it as is",
        "# Seen in the outage.",
    ]
    assert lines[lines.index("- id: one") - 1] == "# Seen in the outage."
    assert read_suite(path) == suite
