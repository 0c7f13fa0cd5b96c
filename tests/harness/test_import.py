"""`swapgate import`: promptfoo's tests and spreadsheets as catalogs."""

import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from swapgate_core.config import load_config
from swapgate_core.errors import InputError, SwapgateError, UsageError
from swapgate_evaluator.importers.output import write_catalog
from swapgate_evaluator.importers.promptfoo import import_promptfoo
from swapgate_evaluator.importers.sheet import import_sheet
from swapgate_evaluator.load import load_suite
from tests.support.drafting import verdict
from tests.support.models import model_server

CONFIG = """\
prompts: [file://chat.json]
providers:
  - id: openai:gpt-4o-mini
    config: {temperature: 0, apiKey: sk-secret, tools: file://tools.yaml}
assertionTemplates:
  polite: {type: not-icontains, value: stupid}
defaultTest:
  vars: {shop: Acme}
  assert: [{$ref: "#/assertionTemplates/polite"}]
tests:
  - description: Capital
    vars: {question: 'What is the "capital" of {{ country }}?', country: [France, Spain]}
    assert:
      - {type: icontains, value: "{{ country }}"}
      - {type: javascript, value: output.length < 99}
      - {type: llm-rubric, value: Names the right city.}
  - file://more.csv
  - file://generate.py
"""
CHAT = [
    {"role": "system", "content": "You work for {{shop}}."},
    {"role": "user", "content": "{{question}}"},
]


def tasks_of(project, imported):
    (out := project.root / "out.yaml").unlink(missing_ok=True)
    write_catalog(imported, project.root / "source", out)
    return load_suite(load_config(), out).cases


def from_promptfoo(project, **config):
    imported = import_promptfoo(project.write("config.json", json.dumps(config)))
    return tasks_of(project, imported), imported.left_out


def test_a_configuration_is_imported_and_runs(project):
    project.write("pf/chat.json", json.dumps(CHAT))
    project.write("pf/tools.yaml", "- {type: function, function: {name: search}}")
    project.write("pf/more.csv", 'question,__expected\n"Say: yes, or no",starts-with: Say\n')
    source = project.write("pf/promptfooconfig.yaml", CONFIG)
    said = project.run("import", "promptfoo", source, "--out", "tasks.yaml").stdout
    assert "the assertion javascript (Capital, Capital-2)" in said
    assert "generate.py" in said
    text = (project.root / "tasks.yaml").read_text()
    assert "# Not carried over: the assertion javascript" in text
    assert "sk-secret" not in text
    sent = []
    with model_server(lambda body: sent.append(body) or body["messages"][1]["content"]) as url:
        project.run("eval", "--suite", "tasks.yaml", "--model", f"m@{url}", "--budget", "none")
    assert {body["messages"][1]["content"] for body in sent} == {
        'What is the "capital" of France?',
        'What is the "capital" of Spain?',
        "Say: yes, or no",
    }
    assert sent[0]["messages"][0]["content"] == "You work for Acme."
    assert (sent[0]["temperature"], sent[0]["tools"][0]["function"]["name"]) == (0, "search")


@pytest.mark.parametrize(
    ("kind", "value", "good", "bad"),
    [
        ("equals", 4, "4", "42"),
        ("equals", {"a": 1}, '{"a": 1}', '{"a": 2}'),
        ("contains", "Paris", "In Paris.", "in paris"),
        ("icontains", "Paris", "in paris", "Rome"),
        ("not-contains", "Rome", "rome", "Rome"),
        ("contains-all", ["a.", "b"], "b a.", "a."),
        ("icontains-any", "x+y, Z", "z", "xy"),
        ("not-contains-any", ["a", "b"], "c", "b"),
        ("starts-with", "1.", "1. One", "See 1."),
        ("regex", r"\d{3}", "a123", "12"),
        ("is-json", None, "{}", "Here: {}"),
        ("is-json", {"required": ["a"]}, '{"a": 1}', "{}"),
        ("contains-json", None, 'Here: {"a": 1}', "Here."),
    ],
)
def test_an_assertion_keeps_its_meaning(project, kind, value, good, bad):
    tests = [{"assert": [{"type": kind, "value": value}]}]
    [task], left_out = from_promptfoo(project, prompts="Hi", tests=tests)
    assert (verdict(task, good), left_out) == ("pass", {})
    assert verdict(task, bad) != "pass"


@pytest.mark.parametrize(
    ("assertion", "named"),
    [
        ({"type": "similar", "value": "x"}, "similar"),
        ({"type": "not-equals", "value": "x"}, "not-equals"),
        ({"type": "regex", "value": "(?<=a)b"}, "regex ("),
        ({"type": "contains", "value": "x", "transform": "output.a"}, "after a `transform`"),
        ({"type": "contains", "value": "file://check.js"}, "check.js"),
        ({"type": "assert-set", "threshold": 0.5, "assert": []}, "assert-set"),
    ],
)
def test_what_cannot_be_carried_over_is_named(project, assertion, named):
    [task], [what] = from_promptfoo(project, prompts="Hi", tests=[{"assert": [assertion]}])
    assert named in what
    assert not task.checks


def test_prompts_scenarios_and_templates(project):
    project.write(
        "prompts.txt", "One {{ n }} {{ flag }}\n---\n{% for i in items %}{{ i.x }}{% endfor %}\n"
    )
    variables = {"flag": True, "items": [{"x": 1}, {"x": 2}]}
    scenarios = [
        {"config": [{"vars": {"n": 1}}, {"vars": {"n": 2}}], "tests": [{"vars": variables}]}
    ]
    prompts = ["file://prompts.txt", "Key {{ env.KEY }}"]
    tasks, left_out = from_promptfoo(project, prompts=prompts, scenarios=scenarios)
    assert [(task.template, task.request.messages[0]["content"]) for task in tasks] == [
        ("prompts-1", "One 1 true"),
        ("prompts-2", "12"),
        ("prompts-1", "One 2 true"),
        ("prompts-2", "12"),
    ]
    assert "environment variables" in next(iter(left_out))


KEYS = [
    "prompts",
    "providers",
    "config",
    "tests",
    "defaultTest",
    "scenarios",
    "vars",
    "assert",
    "options",
    "type",
    "value",
    "raw",
    "id",
    "label",
    "tools",
    "metadata",
    "description",
    "prefix",
    "threshold",
    "path",
    "$ref",
    "role",
    "content",
]
LEAVES = [None, True, 0, 1.5, "", "x", "{{ x }}", "{{", "file://", "#/tests", '[{"role": 1}]']
LEAVES += ["equals", "contains-any", "is-json", "assert-set", "llm-rubric", "factuality", "regex"]
ANYTHING = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


def with_keys(*keys, **nested):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(keys, ANYTHING) | nested)


ASSERTION = with_keys("value", type=st.sampled_from(LEAVES))
TEST = with_keys("vars", "options", "metadata", **{"assert": st.lists(ASSERTION, max_size=2)})
PROVIDER = with_keys(config=with_keys("tools", "temperature", "response_format"))


@settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
@given(
    with_keys(
        "defaultTest",
        "scenarios",
        prompts=ANYTHING,
        tests=ANYTHING | st.lists(TEST, max_size=2),
        providers=ANYTHING | st.lists(PROVIDER, max_size=2),
    )
)
def test_any_configuration_gives_a_catalog_that_loads_or_a_clear_error(project, config):
    source = project.write("any/config.json", json.dumps({"prompts": "Hi {{ x }}"} | config))
    imported = None
    with contextlib.suppress(SwapgateError):
        imported = import_promptfoo(source)
    if imported and imported.tasks:
        assert len(tasks_of(project, imported)) == len(imported.tasks)


SHEET = [
    ["ID", "Category", "Question", "Expected Answer", "Keywords", "Owner"],
    ["007", "Sums", "What is 6, times 7?", "42", "", "Ana"],
    ["", "", "Why is the sky blue?", "Air scatters blue light the most.", "light, 1,200", ""],
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_sheet_is_read_as_spreadsheets_save_it(project, separator):
    lines = ["Tests for March", "", *(separator.join(f'"{c}"' for c in row) for row in SHEET), ""]
    imported = import_sheet(project.write("tests.csv", "\ufeff" + "\r\n".join(lines)))
    short, long = tasks_of(project, imported)
    assert (short.id, short.template, long.id) == ("007", "Sums", "row-2")
    assert (verdict(short, " 42\n"), verdict(short, "142")) == ("pass", "broken")
    assert long.recorded.output == SHEET[2][3]
    assert "reference" in long.rubric
    assert [check.word for check in long.checks] == ["light", "1,200"]
    assert list(imported.left_out) == ["the column Owner"]


def test_columns_can_fill_a_prompt(project):
    path = project.write("tests.csv", "Ticket Text,expected\n{{ 7 * 7 }},no\n")
    [task] = tasks_of(project, import_sheet(path, "Urgent? {{ ticket_text }}", "contains"))
    assert task.request.messages[0]["content"] == "Urgent? {{ 7 * 7 }}"
    assert (verdict(task, "No."), verdict(task, "I know it is.")) == ("pass", "broken")


def test_bad_input_is_refused_and_nothing_is_overwritten(project):
    with pytest.raises(InputError, match="a column named prompt"):
        import_sheet(project.write("a.csv", "a,b\n1,2\n"))
    with pytest.raises(InputError, match="Line 2 has more cells"):
        import_sheet(project.write("a.csv", "prompt,expected\nHi, you,ok\n"))
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        from_promptfoo(project, prompts="file://gone.txt")
    with pytest.raises(UsageError, match="exists"):
        source = project.write("a.csv", "prompt\nHi\n")
        write_catalog(import_sheet(source), source, project.write("mine.yaml", "tasks: []"))
