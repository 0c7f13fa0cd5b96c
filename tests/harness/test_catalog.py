"""Reading a catalog."""

import asyncio
import contextlib
from collections import Counter

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from swapgate_core.config import load_config
from swapgate_core.errors import SuiteError, UsageError
from swapgate_evaluator.catalog.model import TaskEntry
from swapgate_evaluator.compare import compare
from swapgate_evaluator.load import load_suite
from tests.support.catalogs import swarm_script, task, write_catalog
from tests.support.drafting import calls, verdict
from tests.support.project import REPOSITORY

ONE = "tasks:\n  - id: a\n    description: Say hello.\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "    keyword: [hello]\n", "line 4: unknown key keyword"),
        (ONE + "  - id: b\n", "line 4: tasks: description is missing"),
        (
            ONE + "  - id: a\n    description: Again.\n",
            "line 4: the id a is already used on line 2",
        ),
        (ONE + "    mode: team\n", "line 4: mode"),
        (ONE + "    keywords: hello, there\n", "line 4: keywords: write them as a list"),
        (ONE + "    keywords: [4.50]\n", "line 4: keywords: put quotes around 4.5"),
        (ONE + "    keywords: [$1,200]\n", "line 4: keywords: .1,200 reads as two"),
        (ONE + "    keywords: [a,\n      $1,200]\n", "line 4: keywords: .1,200 reads as two"),
        ("#\u2028\u2028\u2028\n" + ONE + "    keywords: [1,200]", "1,200 reads as two"),
        (ONE.replace("id: a", "id: 1.10"), "line 2: id: put quotes around 1.1"),
        (ONE + "    checks: [{text: a}]\n", "line 4: a check needs its kind"),
        (ONE + f"    checks: [{{check: length, max: {10**400}}}]\n", "number is out of range"),
        (ONE + "    keywords:\n      - hello\n      - ' '\n", "line 6: keywords"),
        (ONE + "    min_output_length: -1\n", "line 4: min_output_length"),
        (ONE + "    min_output_length: true\n", "line 4: min_output_length"),
        (ONE + "    budget_usd: lots\n", "line 4: budget_usd"),
        (ONE + "    timeout_s: 0\n", "line 4: timeout_s"),
        (ONE + "    checks:\n      - check: guess\n", "line 5: "),
        (ONE + "    checks:\n      - check: label\n", "line 5: .*recorded answer"),
        (ONE + "    description: Twice.\n", "line 4: the key description is given twice"),
        (ONE + "  - just words\n", "line 4: "),
        (ONE + "\tlayer: x\n", "line 4: "),
        ("tasks: []\n", "line 1: tasks"),
        (ONE.replace("tasks", "task"), "`tasks` is missing"),
        ("- id: a\n  description: Say hello.\n", "line 1: .*tasks"),
        ("", "line 1: .*tasks"),
        ("version: 2\n" + ONE, "format 2.*Upgrade"),
    ],
    ids=lambda value: value[-30:],
)
def test_mistakes_are_reported_with_their_line(project, text, message):
    with pytest.raises(SuiteError, match=message):
        load_suite(load_config(), project.write("tasks.yaml", text))


def test_a_file_as_people_save_it_reads_as_the_clean_one(project):
    clean = "tasks:\n- {id: '7', description: Hi, mode: swarm, keywords: ['no', '+44', '007']}\n"
    saved = (
        "\ufeff# notes\r\n\r\ntasks:\r\n  - id: 7\r\n    description: 'Hi '\r\n    mode: Swarm\r\n"
        "    layer:\r\n    keywords: [no, +44, 007]\r\n"
    )
    first, second = (
        load_suite(load_config(), project.write("tasks.yaml", text)) for text in (clean, saved)
    )
    assert first == second
    assert [keyword.word for keyword in first.cases[0].checks] == ["no", "+44", "007"]


@pytest.mark.parametrize("written", ["[1, 200]", "['1','200']"])
def test_two_numbers_that_are_set_apart_stay_two_keywords(project, written):
    path = project.write("tasks.yaml", f"{ONE}    keywords: {written} # not 1,200\n")
    assert [keyword.word for keyword in load_suite(load_config(), path).cases[0].checks] == [
        "1",
        "200",
    ]


def test_a_name_too_long_for_a_baseline_is_refused_before_any_call(project, bench):
    with pytest.raises(UsageError, match="too long"):
        bench.evaluate(project.write("tasks.yaml", f"name: {'n' * 235}\n{ONE}"), save=True)
    assert not bench.requests["agent"]


def test_a_layer_is_the_same_in_any_letter_case():
    suite = load_suite(
        load_config(), write_catalog([task("a", layer="SEO"), task("b", layer="seo")])
    )
    assert [case.template for case in suite.cases] == ["SEO", "SEO"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("check"), inner),
    max_leaves=4,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(list(TaskEntry.model_fields)), VALUES, max_size=2))
def test_any_values_give_a_task_or_a_clear_error(project, fields):
    path = project.write("tasks.yaml", yaml.safe_dump({"tasks": [task() | fields]}))
    with contextlib.suppress(SuiteError):
        assert load_suite(load_config(), path).cases[0].id.strip()


def test_the_example_has_the_promised_shape():
    suite = load_suite(load_config(), REPOSITORY / "examples" / "tasks.yaml")
    assert Counter(case.mode for case in suite.cases) == {"single": 20, "swarm": 5}
    assert " ".join(suite.templates) == "research sales support marketing SEO operations management"
    assert all(case.checks and case.rubric for case in suite.cases)


def test_a_catalog_works_with_compare_and_needs_no_approval(bench):
    bench.agent, bench.judge = "agent", "something else"
    swarm = swarm_script("print(json.dumps({'output': task['model'], 'cost_usd': 0}))")
    path = write_catalog(
        [task("a", keywords=["agent"]), task("b", keywords=["agent"], mode="swarm")]
    )
    receipt, _ = asyncio.run(compare(bench.config(eval=swarm), path, "agent", "judge"))
    assert (receipt.verdict, receipt.judge.name) == ("fail", "combined")
    assert (receipt.baseline.pass_rate, receipt.candidate.pass_rate) == (1, 0)
    assert (receipt.suite.origin, receipt.suite.approved_by) == ("catalog", None)


CHAT = """\
tasks:
  - id: refund
    system: You work for a shop.
    messages:
      - {role: user, content: Hello}
      - {role: assistant, content: How can I help?}
    description: Refund order 7.
    params: {temperature: 0}
    tools:
      - {name: refund, parameters: {type: object, properties: {order: {type: integer}}}}
    expected_calls: [{name: refund, arguments: {order: 7}}]
"""


def test_a_task_can_hold_a_system_prompt_turns_and_tools(project):
    [task] = load_suite(load_config(), project.write("chat.yaml", CHAT)).cases
    assert [m["role"] for m in task.request.messages] == ["system", "user", "assistant", "user"]
    assert task.request.tools[0]["function"]["name"] == "refund"
    assert task.request.params == {"temperature": 0}
    assert verdict(task, calls(("refund", {"order": 7}))) == "pass"
    assert verdict(task, calls(("refund", {"order": 8}))) != "pass"
    assert verdict(task, "Done.") != "pass"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[{name: refund", "[{name: repay", "line 2: .*repay is not among"),
        ("- {name: refund, ", "- {", "line 10: .*needs a `name`"),
        ("role: user, ", "", "line 5: .*needs a role"),
        ("    params", "    mode: swarm\n    params", "only the description"),
    ],
)
def test_a_mistake_in_them_is_named(project, old, new, message):
    with pytest.raises(SuiteError, match=message):
        load_suite(load_config(), project.write("chat.yaml", CHAT.replace(old, new)))
