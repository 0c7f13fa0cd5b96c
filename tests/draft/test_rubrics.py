"""What is learned from each kind of recorded answer."""

import json

import pytest

from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.cluster import Cluster
from swapgate_evaluator.draft.template import draft_template
from tests.support.drafting import as_answer, calls, finding, tool, verdict

CITIES = ["Oslo", "Lima", "Pune", "Kyoto", "Accra", "Quito", "Hanoi", "Perth"]


def drafted(question, answer, count=40, topic=lambda n: "c", **request):
    """The clusters drafted from numbered questions and answers, and their cases by number."""
    cases = [
        Case(
            id=str(n),
            template="t",
            cluster=topic(n),
            request=Request([{"role": "user", "content": question(n)}], **request),
            recorded=as_answer(answer(n)),
        )
        for n in range(count)
    ]
    known = {c.cluster: Cluster(c.cluster, c.cluster, "t", "t", "") for c in cases}
    ids = {case.id for case in cases}
    clusters = list(draft_template(cases, ids, known, dict.fromkeys(known, 0.1)))
    run = {int(entry.id): c.case(entry) for c in clusters for entry in c.cases}
    assert [run[n].request for n in range(count)] == [case.request for case in cases]
    return clusters, run


def invoice(n, **changes):
    """The keys say the opposite of what their values are."""
    return {
        "reasoning": 100 + n,
        "answer": f"The invoice from {CITIES[n % 8]} looks to be in good order, number {n}.",
        "label": round(0.5 + n / 101, 2),
        "notes": [{"comment": CITIES[n % 8]}],
    } | changes


def ask(n):
    return f"Invoice from {CITIES[n % 8]} for {100 + n} EUR"


def test_decisions_are_told_from_free_text_by_their_values():
    (cluster,), cases = drafted(ask, invoice)
    assert next(c.fields for c in cluster.checks if c.check == "json_values") == [
        "reasoning",
        "notes[].comment",
    ]
    assert verdict(cases[1], invoice(1, answer="Fine.", label=0.9)) == "pass"
    assert verdict(cases[1], invoice(1, reasoning=7)) == "differs"
    assert verdict(cases[1], invoice(1, reasoning="101")) == "broken"
    assert (cluster.self_test.recorded_pass, cluster.self_test.faults_caught) == (1, 1)


@pytest.mark.parametrize(
    ("production", "expected"), [("{}", "broken"), ("```json\n{}\n```", "pass")]
)
def test_a_fence_passes_only_where_production_fences(production, expected):
    _, cases = drafted(ask, lambda n: production.format(json.dumps(invoice(n))))
    assert verdict(cases[0], f"```json\n{json.dumps(invoice(0))}\n```") == expected
    assert verdict(cases[0], invoice(0)) == "pass"


def test_the_requests_own_schema_is_enforced():
    form = {"type": "json_schema", "json_schema": {"schema": {"maxProperties": 4}}}
    _, cases = drafted(ask, invoice, params={"response_format": form})
    assert verdict(cases[0], invoice(0, extra=1)) == "broken"


def test_a_small_topic_learns_the_labels_of_its_template():
    labels = ["billing", "shipping"]
    _, cases = drafted(ask, lambda n: labels[n % 2], topic=lambda n: "big" if n else "small")
    verdicts = [verdict(cases[0], text) for text in ("Billing", "shipping", "other")]
    assert verdicts == ["pass", "differs", "broken"]


def test_a_verdict_after_reasoning_is_the_decision():
    def answer(n):
        return f"Going by the {n} lines from {CITIES[n % 8]}, it is clear.\nVerdict: {'AB'[n % 2]}"

    _, cases = drafted(lambda n: f"Is A or B better in round {n}?", answer)
    assert verdict(cases[0], "Other reasons entirely.\nVerdict: A") == "pass"
    assert verdict(cases[0], answer(0).replace(": A", ": B")) == "differs"


def test_faults_caught_counts_wrong_content_so_prose_needs_a_judge():
    def answer(n):
        return f"Parcel {7000 + n} left {CITIES[n % 8]} today, and the courier will bring it soon."

    (cluster,), _ = drafted(lambda n: f"Where is parcel {7000 + n}?", answer)
    test = cluster.self_test
    assert (test.needs_judge, test.weak, test.faults_caught) == (True, False, 0.4)
    missed = {kind for kind, caught in test.by_fault.items() if not caught}
    assert missed == {"another_answer", "changed_figure", "reversed_claim"}


def test_a_line_that_the_prompt_dictates_is_required():
    notice = "This is not legal advice."
    _, cases = drafted(
        lambda n: f"End with: {notice} May I sublet flat {n}?",
        lambda n: f"You may sublet flat {n} if the owner agrees.\n{notice}",
    )
    assert finding(cases[0], f"Ask the owner.\n{notice}") == "unsure"
    assert finding(cases[0], "Ask the owner.") == "broken"


def test_each_case_of_a_mixed_cluster_is_checked_as_its_kind():
    def answer(n):
        kinds = calls(("pay", {"sum": 100 + n})), invoice(n), f"I have noted the {100 + n} EUR."
        return kinds[n % 3]

    tools = [tool("pay", ["sum"], sum={"type": "integer"})]
    (cluster,), cases = drafted(ask, answer, tools=tools)
    assert [finding(cases[n], answer(n)) for n in range(3)] == ["agrees"] * 3
    assert "agrees" not in [finding(cases[n], answer(n + k)) for n in range(3) for k in (1, 2, 3)]
    assert cluster.shared.tools == tools
    assert all(check.measured.recorded_pass == 1 for check in cluster.checks)


def test_instructions_around_the_input_are_written_once():
    before, after = "Read this with care. " * 5 + "\n", "\n" + "Reply in one word. " * 5
    (cluster,), _ = drafted(lambda n: before + ask(n) + after, lambda n: CITIES[n % 8])
    assert (cluster.shared.opening, cluster.shared.closing) == (before, after)
    assert cluster.cases[0].messages == [{"role": "user", "content": ask(0)}]
