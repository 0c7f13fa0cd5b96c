"""Whole applications: an answer in another style passes, and one that is worse does not."""

import pytest

from tests.draft.test_rubrics import CITIES, drafted
from tests.support.drafting import calls, tool, verdict

TEAMS = ["billing", "shipping", "returns"]
REFUND = tool("refund", ["order", "why"], order={"type": "string"}, why={"type": "string"})


def query(n):
    return f"SELECT SUM(total) FROM sales WHERE city = '{CITIES[n % 8]}' AND total > {100 + n};"


# Each has a request and an answer by number, then answers to request 1 and their verdicts.
APPLICATIONS = {
    "grade": (
        lambda n: f"Grade essay {500 + n} from 1 to 10.",
        lambda n: {"grade": 2 + n % 8, "why": f"It reads well enough, in its way, on page {n}."},
        [
            ({"grade": 4, "why": "Thin."}, "pass"),
            ({"grade": 5, "why": "Thin."}, "differs"),
            ({"grade": 3, "why": ""}, "broken"),
        ],
    ),
    "probability": (
        lambda n: f"How toxic is comment {n}?",
        lambda n: {"p": [0.95, 0.05][n % 2]},
        [({"p": 0.12}, "pass"), ({"p": 0.6}, "differs")],
    ),
    "bare score": (
        lambda n: f"Rate CV {500 + n} out of 100.",
        lambda n: str(10 + 2 * n),
        [("20", "pass"), ("70", "differs")],
    ),
    "numbered choices": (
        lambda n: f"Ticket {500 + n}. Pick a queue, 1 to 7: 1 a, 2 b, 3 c, 4 d, 5 e, 6 f, 7 g.",
        lambda n: str(1 + n % 7),
        [("2", "pass"), ("3", "differs")],
    ),
    "count": (lambda n: f"Count the words in {n}.", str, [("1.0", "pass"), ("2", "differs")]),
    "several labels": (
        lambda n: f"Route ticket {n} to any of {TEAMS}.",
        lambda n: ", ".join(TEAMS[: 1 + n % 3]),
        [("Shipping,billing", "pass"), ("billing", "differs"), ("billing, sales", "broken")],
    ),
    "ranking": (
        lambda n: f"Rank {TEAMS} for {n}.",
        lambda n: ", ".join(TEAMS[n % 3 :] + TEAMS[: n % 3]),
        [("shipping, returns, billing", "pass"), ("billing, shipping, returns", "differs")],
    ),
    "verdict first": (
        lambda n: f"Is post {n} abusive? Say yes or no, and why.",
        lambda n: f"{['Yes', 'No'][n % 2]}. That is how post {n} reads to any fair reader.",
        [
            ("**No** - harmless.", "pass"),
            ("Answer: no", "pass"),
            ("Yes, there is no doubt that post 1 reads so.", "differs"),
        ],
    ),
    "sql": (
        lambda n: f"Total of sales in {CITIES[n % 8]} over {100 + n}?",
        query,
        [
            ("select sum(s.total)\nfrom sales s\nwhere s.total > 101 and s.city = 'Lima'", "pass"),
            (query(1).replace("SUM", "COUNT"), "differs"),
            (query(1).replace("city = 'Lima' AND ", ""), "differs"),
            (f"```sql\n{query(1)}\n```", "broken"),
        ],
    ),
    "citations": (
        lambda n: f"[1] Oslo is cold. [2] Parcel {700 + n} is in Lima. Where is the parcel?",
        lambda n: f"As far as we know, parcel {700 + n} is in Lima [2].",
        [
            ("Per [Source 2], parcel 701 is in Lima.", "pass"),
            ("Parcel 701 is in Lima [1].", "differs"),
            ("Parcel 701 is in Lima.", "broken"),
        ],
    ),
    "translation": (
        lambda n: f"Your order {700 + n} is late. " + "Please keep the receipt. " * (9 - n % 9),
        lambda n: f"Votre commande {700 + n} est en retard. " + "Gardez le reçu. " * (9 - n % 9),
        [
            ("La commande 701 a du retard. " + "Conservez le reçu. " * 8, "pass"),
            ("Votre commande 701 est en retard.", "differs"),
            ("Your order 701 is late. " + "Please keep the receipt. " * 8, "broken"),
        ],
    ),
    "japanese": (
        lambda n: f"{700 + n}番の炊飯器の配送状況を教えてください。",
        lambda n: f"お問い合わせありがとうございます。{700 + n}番の炊飯器は配送中です。",
        [
            ("炊飯器（701番）は、いま配送しています。", "pass"),
            ("お問い合わせありがとうございます。", "differs"),
        ],
    ),
    "small talk": (
        lambda n: f"Feeling tired today{'!' * n}",
        lambda n: ["Sorry to hear that, try to rest.", "That sounds hard, take it easy today."][
            n % 2
        ],
        [("Oof. Maybe grab a nap?", "pass"), ("Sorry, I can't help with that.", "broken")],
    ),
}


@pytest.mark.parametrize("name", APPLICATIONS)
def test_style_passes_and_faults_do_not(name):
    question, answer, trials = APPLICATIONS[name]
    (cluster,), cases = drafted(question, answer)
    assert [(given, verdict(cases[1], given)) for given, _ in trials] == trials
    assert cluster.self_test.recorded_pass == 1


def test_a_note_beside_an_id_may_be_worded_freely():
    def refund(order, why):
        return calls(("refund", {"order": order, "why": why}))

    _, cases = drafted(
        lambda n: f"Order A-{700 + n} came in pieces.",
        lambda n: refund(f"A-{700 + n}", "It arrived broken"),
        tools=[REFUND],
    )
    assert verdict(cases[1], refund("A-701", "Damaged in transit")) == "pass"
    assert verdict(cases[1], refund("A-702", "It arrived broken")) == "differs"


def test_json_after_a_long_preamble_is_json_where_that_is_the_rule():
    def answer(n):
        return "Let me think it through with care. " * (3 * (n % 8 == 1)) + f'{{"sum": {2 * n}}}'

    _, cases = drafted(lambda n: f"Double {n}.", answer)
    assert verdict(cases[1], '```json\n{"sum": 2}\n```') == "pass"
    assert verdict(cases[1], answer(9)) == "differs"
