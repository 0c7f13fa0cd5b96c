"""An agent's turn is continued with the recorded results, in any order or grouping."""

import json

import pytest

from tests.support.swaps import label
from tests.support.traffic import logged_call

NAMES = ("get_order", "get_customer", "get_policy")
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
TOOLS = [{"type": "function", "function": {"name": n, "parameters": SCHEMA}} for n in NAMES]
SYSTEM = "Look up the order and the customer, then the policy, and name the queue."


def call(name, n, own_id=None):
    function = {"name": name, "arguments": json.dumps({"id": f"ID-{n}"})}
    return {"id": own_id or f"call_{name}", "type": "function", "function": function}


def turns(count):
    """Production makes two calls at once, then a third, then answers."""
    for n in range(count):
        history = []
        for step, names in enumerate([NAMES[:2], NAMES[2:], []]):
            calls = [call(name, n) for name in names]
            said = None if calls else label(n)
            logged = logged_call(
                3 * n + step,
                f"Ticket {n}: ID-{n}",
                said,
                system=SYSTEM,
                tool_calls=calls,
                tools=TOOLS,
            )
            yield logged | {"messages": logged["messages"] + history, "session_id": f"s{n}"}
            history = [*history, {"role": "assistant", "content": None, "tool_calls": calls}]
            history += [
                {"role": "tool", "tool_call_id": made["id"], "content": f"found {name}"}
                for name, made in zip(names, calls, strict=True)
            ]


def agent(*groups, off_by=0, final=label):
    def answer(n, request):
        results = [
            message["content"] for message in request["messages"] if message["role"] == "tool"
        ]
        for names in groups:
            if f"found {names[0]}" not in results:
                return {"tool_calls": [call(name, n + off_by, f"own-{name}") for name in names]}
        return final(n)

    return answer


@pytest.mark.parametrize(
    ("model", "verdict", "reason"),
    [
        (agent(*([name] for name in reversed(NAMES))), "pass", ""),
        (agent(NAMES), "pass", ""),
        (agent(NAMES, final=lambda n: label(n + 1)), "fail", ""),
        (agent(NAMES, off_by=1), "inconclusive", "has no recorded result"),
        (agent(NAMES[:2]), "inconclusive", "answers without calling get_policy"),
        (agent(NAMES[:2], ["drop_tables"]), "fail", "drop_tables"),
    ],
)
@pytest.mark.parametrize("judge", [{"model": "none"}, {"name": "deterministic"}])
def test_a_turn_is_judged_by_where_it_ends(team, model, verdict, reason, judge):
    team.approve(turns(12))
    team.models = {"old": agent(NAMES[:2], NAMES[2:]), "new": model}
    receipt = team.compare(judge=judge)
    assert (receipt.verdict, len(receipt.cases), team.calls["old"]) == (verdict, 12, 36)
    first = receipt.cases[0]
    assert reason in " ".join(first.candidate.reasons)
    assert (first.recorded_calls, len(first.baseline.tool_calls)) == (3, 3)
    assert first.baseline.cost_usd == pytest.approx(3 * 110e-5)


def test_two_agents_are_graded_where_the_first_left_the_recording(team):
    def judge(material):
        graded.append(material)
        calls = material["answer"].get("tool_calls", [])
        n = int(material["conversation"][1]["text"].rpartition("-")[2])
        right = all(c["name"] in NAMES and f'"ID-{n}"' in c["arguments"] for c in calls)
        return "PASS" if right and (calls or material["answer"]["text"] == label(n)) else "FAIL"

    graded = []
    team.approve(turns(30))
    team.models = {"old": agent(NAMES[:2], NAMES[2:]), "new": agent(NAMES, off_by=1)}
    team.judge = judge
    assert team.compare().verdict == "fail"
    assert {len(material["conversation"]) for material in graded[-10:]} == {2}
