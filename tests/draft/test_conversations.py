"""Agent turns and conversations, from stored calls to cases."""

import json
from collections import Counter

import pytest

from swapgate_core.chat import tool_call
from swapgate_core.errors import SuiteError, UsageError
from swapgate_evaluator.suite import approve, open_suite
from tests.support.drafting import cases_of, draft, tool
from tests.support.traffic import logged_call

SYSTEM = {"role": "system", "content": "Look the order up, then name its queue."}
TOOLS = [tool("get_order", id={"type": "string"}), tool("get_carrier", id={"type": "string"})]
LABELS = ["billing", "shipping", "returns"]


def call(name, messages, answer, **fields):
    record = logged_call(0, "", answer.get("content"), tool_calls=answer.get("tool_calls"))
    return record | {"id": name, "messages": messages} | fields


def turn(n, history=(), question=None, **fields):
    """Three calls: two that use a tool, and the answer."""
    asked = {"role": "user", "content": question or f"Where is order {n}?"}
    messages, records = [SYSTEM, *history, asked], []
    fields = {"model_parameters": {"tools": TOOLS}} | fields
    for step, name in enumerate(["get_order", "get_carrier"]):
        made = tool_call(f"c{n}-{step}", name, {"id": str(n)})
        said = {"role": "assistant", "content": None, "tool_calls": [made]}
        records.append(call(f"{n}-{step}", messages, said, **fields))
        messages = [
            *messages,
            said,
            {"role": "tool", "tool_call_id": made["id"], "content": f"r{n}"},
        ]
    return [*records, call(f"{n}-2", messages, {"content": LABELS[n % 3]}, **fields)]


def conversation(n, turns=3, **fields):
    records, history = [], []
    for number in range(n * turns, (n + 1) * turns):
        records += turn(number, history, **fields)
        answer = {"role": "assistant", "content": LABELS[number % 3]}
        history = [*records[-1]["messages"][1:], answer]
    return records


def test_a_turn_is_one_case_with_checks_for_each_step(project):
    project.capture([record for n in range(40) for record in turn(n)])
    assert draft(project).coverage == 1
    approve(project.root / "suite.yaml", "Ana")
    cases = open_suite(project.root / "suite.yaml").cases
    assert len(cases) == 40
    for case in cases:
        assert (len(case.request.messages), len(set(case.events)), case.conversation) == (
            2,
            3,
            None,
        )
        second, last = case.later_steps
        assert second.results[0]["tool_call_id"] == case.recorded.tool_calls[0]["id"]
        assert last.results[0]["tool_call_id"] == second.answer.tool_calls[0]["id"]
        assert last.answer.output in LABELS
        assert "label" in {check.check for check in last.checks}
        assert "label" not in {check.check for check in case.checks}


def test_whole_conversations_are_sampled_without_a_session_id(project):
    project.capture([record for n in range(30) for record in conversation(n)])
    cases = cases_of(draft(project, cases=24))
    assert set(Counter(case.conversation for case in cases).values()) == {3}
    assert Counter(len(case.request.messages) for case in cases) == {2: 8, 8: 8, 14: 8}


def test_a_session_is_a_conversation_unless_it_is_too_long_for_one(project):
    talks = [logged_call(n, f"Item {n}") | {"session_id": f"s{n // 4}"} for n in range(20)]
    batch = [logged_call(n, f"Item {n}") | {"session_id": "job"} for n in range(100, 160)]
    project.capture(talks + batch)
    sizes = Counter(case.conversation for case in cases_of(draft(project)))
    assert (sizes.pop(None), list(sizes.values())) == (60, [4] * 5)


def test_shared_examples_and_greetings_make_no_conversation(project):
    hello = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    records = [call("hi", hello[:1], hello[1])]
    for n in range(20):
        messages = [*hello, {"role": "user", "content": f"Item {n}"}]
        records.append(call(str(n), messages, {"content": "ok"}))
    project.capture(records)
    assert Counter(case.conversation is None for case in cases_of(draft(project)))[True] == 19


def test_one_question_with_other_results_keeps_each_result(project):
    project.capture([record for n in range(5) for record in turn(n, question="Any news?")])
    text = json.dumps(draft(project).model_dump(mode="json"))
    assert all(f'"r{n}"' in text for n in range(5))


def test_a_step_with_other_parameters_is_a_case_of_its_own(project):
    records = turn(1)
    records[0]["model_parameters"] = {"tools": TOOLS, "tool_choice": "required"}
    project.capture(records)
    cases = cases_of(draft(project))
    assert sorted(len(case.later_steps) for case in cases) == [0, 1]
    assert cases[0].conversation == cases[1].conversation is not None


def test_lost_tools_come_from_the_trace(project):
    records = turn(1, trace_id="t1") + turn(2, trace_id="t2", model_parameters={})
    records[1]["model_parameters"] = records[2]["model_parameters"] = {}
    project.capture(records)
    suite = draft(project)
    [case] = cases_of(suite)
    assert (case.request.tools, len(case.later_steps)) == (TOOLS, 2)
    assert suite.traffic.left_out == {"tool definitions lost; add --tools": 3}


def test_lost_tools_come_from_a_file_that_has_them_all(project):
    plain = call("plain", [SYSTEM, {"role": "user", "content": "Hello?"}], {"content": "billing"})
    project.capture([*turn(1, model_parameters={}), plain])
    others = project.write("others.json", json.dumps([tool("send_mail")]))
    ours = project.write("ours.json", json.dumps({"tools": TOOLS}))
    project.run("build-evals", "--out", "suite.yaml", "--tools", others, "--tools", ours)
    approve(project.root / "suite.yaml", "Ana")
    cases = open_suite(project.root / "suite.yaml").cases
    assert [case.request.tools for case in cases] == [TOOLS, TOOLS]
    with pytest.raises(SuiteError, match="add --tools"):
        draft(project, "b.yaml", where="incomplete is not null", tools=[others])
    with pytest.raises(UsageError, match="no tool definitions"):
        draft(project, "b.yaml", tools=[project.write("empty.json", "{}")])
