"""Seeded faults are well formed, and wrong."""

import sqlite3

import pytest

from swapgate_evaluator.checks import seeded_faults
from tests.draft.test_applications import CLOSED, OPEN
from tests.draft.test_rubrics import drafted
from tests.support.drafting import calls, finding, tool


def faults(question, answer, **request):
    _, cases = drafted(question, answer, count=10, **request)
    return dict(seeded_faults(cases[1], list(cases.values())))


@pytest.mark.parametrize("name", sorted((CLOSED | OPEN).keys() - {"not in the sources"}))
def test_every_application_has_one_that_is_neither_broken_nor_the_recording(name):
    _, cases = drafted(*(CLOSED | OPEN)[name][:2])
    found = seeded_faults(cases[1], list(cases.values()))
    assert {finding(cases[1], answer) for _, answer in found} == {"unsure"}


@pytest.mark.parametrize(
    ("text", "reversal"),
    [
        ("Parcel {} is in the van and on its way to you.", "is not in"),
        ("Ihr Paket {} wird morgen früh an Ihre Adresse geliefert.", "wird nicht morgen"),
        ("Su paquete {} está en camino y llegará mañana por la tarde.", "no está en"),
        ("您的包裹{}明天上午会送到您家门口，请留意电话。", "不会送到"),
        ("お荷物{}は明日の午前中にご自宅へ届きます。", "届きません"),
        ("Pakettisi {} saapuu huomenna aamulla kotiovellesi asti.", None),
    ],
)
def test_prose_in_any_language(text, reversal):
    found = faults(lambda n: f"{700 + n}?", lambda n: text.format(700 + n))
    assert found["changed_figure"].output == text.format(201)
    assert found["another_answer"].output == text.format(702)
    assert reversal in found["reversed_claim"].output if reversal else len(found) == 2


def test_a_reply_that_would_fit_any_request_is_no_fault():
    assert (
        faults(
            lambda n: f"Thanks{'!' * n}", lambda n: "Thank you very much, my good friend" + "!" * n
        )
        == {}
    )


def test_wrong_queries_give_other_rows():
    def query(n):
        return f"SELECT s.city FROM sales s WHERE s.total > {100 + n}"

    found = faults(lambda n: f"Cities with sales over {100 + n}?", query)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE sales (city, total)")
    database.executemany("INSERT INTO sales VALUES (?, ?)", [(f"c{n}", n) for n in range(999)])
    rows = [database.execute(a.output).fetchall() for a in found.values()]
    assert found.keys() == {"changed_figure", "wrong_column", "changed_operator", "another_answer"}
    assert database.execute(query(1)).fetchall() not in rows


def test_wrong_programs_give_other_values():
    def program(n):
        return f'def cap(x):\n    """x > {n}."""\n    if x > {n}:\n        return {n}\n    return x'

    def values(code):
        names = {}
        exec(code, names)
        return [names["cap"](x) for x in range(9)]

    found = faults(lambda n: f"Cap x at {n}.", program)
    assert found.keys() == {"changed_operator", "missing_body", "another_answer"}
    assert values(program(1)) not in [values(answer.output) for answer in found.values()]


def test_a_figure_is_changed_in_a_calls_arguments():
    tools = [tool("pay", ["sum"], sum={"type": "integer"})]
    found = faults(
        lambda n: f"Pay {40 + n}.", lambda n: calls(("pay", {"sum": 40 + n})), tools=tools
    )
    assert found["changed_figure"] == calls(("pay", {"sum": 81}))
