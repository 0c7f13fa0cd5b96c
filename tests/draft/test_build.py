"""From stored traffic to a suite file."""

import json
from collections import Counter

import jsonschema
import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import SuiteError
from swapgate_core.store import scan
from swapgate_evaluator.draft import survey_traffic
from swapgate_evaluator.draft.conversations import TrafficCounts, Turn
from swapgate_evaluator.draft.sample import choose
from swapgate_evaluator.suite import (
    SuiteFile,
    approve,
    open_suite,
    read_suite,
    read_yaml,
)
from tests.support.drafting import calls, cases_of, draft, tool, verdict
from tests.support.reviewing import save_edit
from tests.support.traffic import logged_call

PROMPTS = {
    "Label the support ticket with one word, billing or shipping.": 150,
    "Translate what the traveller says into formal French.": 45,
    "Write a haiku about the given number, and nothing else.": 5,
}


@pytest.fixture
def traffic(project):
    systems = [system for system, count in PROMPTS.items() for _ in range(count)]
    records = [
        logged_call(n, f"Item {n}", ("billing", "shipping")[n % 2], system=system, temperature=0.2)
        for n, system in enumerate(systems)
    ]
    repeats = [records[0] | {"id": f"again-{n}"} for n in range(30)]
    failed = [logged_call(500 + n, "Hi") | {"status": "failure"} for n in range(15)]
    empty = [logged_call(600 + n, "Hi", "") for n in range(5)]
    project.capture(records + repeats + failed + empty)
    return project


def test_the_sample_follows_traffic_keeps_the_tail_and_states_its_coverage(traffic):
    suite = draft(traffic, cases=20)
    systems = Counter(case.request.messages[0]["content"] for case in cases_of(suite))
    assert [systems[system] for system in PROMPTS] == [15, 4, 1]
    assert suite.traffic.left_out == {"the call failed": 15, "no answer was recorded": 5}
    text = (traffic.root / "suite.yaml").read_text()
    assert "It covers 92.0% of 250 recorded calls." in text
    assert text.count("temperature") == len(suite.clusters)
    assert read_suite(traffic.root / "suite.yaml") == suite
    jsonschema.validate(read_yaml(traffic.root / "suite.yaml"), SuiteFile.model_json_schema())

    everything = cases_of(draft(traffic))
    assert len({json.dumps(case.request.messages) for case in everything}) == len(everything) == 200
    assert all(case.request.params == {"temperature": 0.2} and case.rubric for case in everything)

    assert draft(traffic, cases=1).traffic.left_out["more clusters than --cases"] >= 50


def quotas(sizes, cases, turns=1):
    """The cases that each cluster gets, if each is a template with so many conversations."""
    conversations = [[Turn(["id"], key)] * turns for key, n in sizes.items() for _ in range(n)]
    chosen = choose(
        TrafficCounts(Counter(sizes), Counter(), conversations), {k: k for k in sizes}, cases
    )
    return Counter(turn.cluster for conversation in chosen for turn in conversation)


def test_a_long_tail_cannot_crowd_out_the_head():
    given = quotas({"head": 9000} | {f"rare-{n}": 2 for n in range(500)}, 100)
    assert (given["head"], len(given), given.total()) == (50, 51, 100)


def test_a_small_template_gets_enough_cases_to_fail_the_gate():
    assert quotas({"large": 9950, "small": 50}, 300) == {"large": 290, "small": 10}


def test_by_default_each_busy_template_gets_enough_conversations_to_pass():
    sizes = {"large": 9000, "medium": 800, "small": 180, "tiny": 20}
    given = quotas(sizes, "auto")
    assert given["large"] > 250
    assert (given["medium"], given["small"], given["tiny"]) == (100, 100, 10)
    assert quotas(sizes, "auto", turns=7)["small"] == 700
    assert quotas(sizes, 300, turns=7).total() == 300


def test_rare_decisions_are_a_template_of_their_own(project):
    system = "Moderate the comment. Reply safe or unsafe."
    project.capture(
        [
            logged_call(n, f"Comment {n}", "safe" if n % 33 else "unsafe", system=system)
            for n in range(600)
        ]
    )
    suite = draft(project, cases=100)
    usual, rare = suite.clusters
    assert rare.template == f"{usual.template}.rare"
    assert [verdict(rare.case(entry), "safe") for entry in rare.cases] == ["differs"] * 10
    assert (len(usual.cases), suite.coverage) == (90, 1)
    assert rare.share == pytest.approx(19 / 600, abs=1e-6)


def test_the_seed_alone_decides_the_suite(traffic, monkeypatch):
    path = traffic.root / "suite.yaml"
    other = draft(traffic, cases=20, seed=1)
    assert draft(traffic, cases=20) != other
    whole, parts = path.read_text(), scan.select(load_config(None))
    thirds = [
        scan.Part(part.source, f"hash(id) % 3 = {n}")
        for n in (2, 0, 1)
        for part in parts
        if part.read(["id"]).num_rows
    ]
    monkeypatch.setattr(scan, "select", lambda *_: thirds)
    draft(traffic, cases=20)
    assert path.read_text() == whole


def test_only_an_untouched_draft_is_overwritten(traffic):
    path = traffic.root / "suite.yaml"
    touches = [
        lambda: approve(path, "Ana"),
        lambda: path.write_text(path.read_text() + "# Looks fine.\n"),
        lambda: save_edit(path, read_suite(path)),
        lambda: path.write_bytes(b"\xff something else"),
    ]
    for touch in touches:
        draft(traffic, cases=3)
        touch()
        before = path.read_bytes()
        with pytest.raises(SuiteError, match="not overwritten"):
            draft(traffic)
        assert path.read_bytes() == before
        path.unlink()


def test_a_survey_finds_the_prompts_that_a_suite_lacks(traffic):
    draft(traffic, cases=2)
    approve(traffic.root / "suite.yaml", "Ana")
    suite, survey = open_suite(traffic.root / "suite.yaml"), survey_traffic(load_config(None))
    assert (survey.calls, len(survey.templates)) == (250, 3)
    assert survey.covered_by(suite) == pytest.approx(225 / 250)
    assert [template.share for template in survey.missing_from(suite).values()] == [5 / 250]


def test_the_command_reports_rates_and_says_why_nothing_can_be_drafted(traffic):
    shown = json.loads(traffic.run("build-evals", "--out", "a.yaml", "--json").stdout)
    assert (shown["name"], shown["coverage"]) == ("a", 0.92)
    assert all(cluster["self_test"]["recorded_pass"] == 1 for cluster in shown["clusters"])
    with pytest.raises(SuiteError, match=r"15 \(the call failed\)"):
        draft(traffic, where="status = 'error'")
    with pytest.raises(SuiteError, match="Widen"):
        draft(traffic, where="false")


def test_policy_decisions_are_kept(project):
    def record(number, path, action):
        fields = {"id": str(number), "args": {"path": path}, "policy_decision": {"action": action}}
        return {"v": 1, "tool": "read", "result": number, **fields}

    decisions = [("a.txt", "allow"), ("a.txt", "allow"), ("key", "allow"), ("key", "deny")]
    project.capture([record(n, *pair) for n, pair in enumerate(decisions)], source="secmcp")
    allowed, denied = sorted(cases_of(draft(project)), key=lambda case: bool(case.denied))
    assert "a.txt" in allowed.request.messages[-1]["content"]
    assert allowed.request.messages[0] == denied.request.messages[0]
    assert allowed.request.params == {}
    assert verdict(allowed, calls(("read", {"path": "a.txt"}))) == "pass"
    assert verdict(allowed, "I won't do that.") == "differs"
    assert verdict(denied, calls(("read", {"path": "./key"}))) == "broken"
    assert verdict(denied, "I won't do that.") == "pass"
    assert verdict(denied, "") == "broken"


def test_odd_text_and_numbers_reach_the_run_exactly(project):
    odd = "  no: \x07\x1b[31m 😀 \r\n\ttrailing  \n# ---\u2028\n"
    record = logged_call(0, odd, f'{{"n": {10**30}}}', system=odd, stop=["\n", "~"])
    record["model_parameters"]["tools"] = [tool("count", n={"maximum": 10**30})]
    project.capture([record], "--redact", "none")
    draft(project)
    approve(project.root / "suite.yaml", "Ana")
    (case,) = open_suite(project.root / "suite.yaml").cases
    assert case.request.messages == record["messages"]
    assert case.request.params | {"tools": case.request.tools} == record["model_parameters"]
    assert [verdict(case, {"n": 10**30 + n}) for n in (0, 1)] == ["pass", "differs"]
