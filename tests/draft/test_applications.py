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
    "top rows": (
        lambda n: f"The {3 + n} largest sales over {100 + n}?",
        lambda n: f"SELECT * FROM sales WHERE total > {100 + n} ORDER BY total DESC LIMIT {3 + n}",
        [
            (
                "select * from sales where 101 < total order by total desc fetch first 4 rows",
                "pass",
            ),
            ("SELECT * FROM sales WHERE total < 101 ORDER BY total DESC LIMIT 4", "differs"),
            ("SELECT * FROM sales WHERE total > 101 ORDER BY total LIMIT 4", "differs"),
            ("SELECT * FROM sales WHERE total > 101 ORDER BY total DESC", "differs"),
        ],
    ),
    "renaming": (
        lambda n: f"Rename to get_all.\ndef load_all(): return {n}\ndef run_it(): load_all()",
        lambda n: f"def get_all(): return {n}\ndef run_it(): get_all()",
        [
            ("def get_all():\n    return 1\n\ndef run_it():\n    get_all()", "pass"),
            ("def get_all(): return 1\ndef run_it(): load_all()", "differs"),
        ],
    ),
    "command": (
        lambda n: f"List the files in /srv that are over {10 + n} days old.",
        lambda n: f"find /srv -type f -mtime +{10 + n}",
        [
            ('find "/srv" -mtime +11 -type f -print', "pass"),
            ("find /srv -type f -mtime -11", "differs"),
            ("You could use find for that.", "broken"),
        ],
    ),
    "multiple choice": (
        lambda n: f"Where was treaty {n} signed?\nA) Oslo\nB) Lima\nC) Pune",
        lambda n: f"The envoys of treaty {n} met halfway, so the answer is {'ABC'[n % 3]}.",
        [
            ("**B) Lima**\nA treaty of that kind would be.", "pass"),
            ("A) Oslo: no\nB) Lima: yes\nC) Pune: no\n\nAnswer: B", "pass"),
            ("It was signed in Lima.", "pass"),
            ("Option B is tempting, but the answer is (C).", "differs"),
            ("That is hard to say.", "broken"),
        ],
    ),
    "arithmetic": (
        lambda n: f"What do {11 + n} cups at 30 cost, less 7?",
        lambda n: f"The cups come to {11 + n} * 30 = {330 + 30 * n}.\nThat leaves {323 + 30 * n}.",
        [("353", "pass"), ("360 - 7 = 353.\nThe answer is 360.", "differs")],
    ),
    "closing score": (
        lambda n: f"Assess essay {500 + n}, then rate it from 1 to 10.",
        lambda n: f"Essay {500 + n} makes its case in a plain way.\nRating: {2 + n % 8}/10",
        [("Thin. **Rating: 4/10**", "pass"), ("Fine.\nRating: 8/10", "differs")],
    ),
    "tags": (
        lambda n: f"Ticket {n}: think in <why>, then name one of {TEAMS} in <team>.",
        lambda n: f"<why>Ticket {n} reads like one of theirs.</why><team>{TEAMS[n % 3]}</team>",
        [
            ("Done.\n<why>Late.</why>\n<team>\nShipping\n</team>", "pass"),
            ("<why>Not shipping.</why><team>billing</team>", "differs"),
            ("<why>Late.</why><team>shipping", "broken"),
        ],
    ),
    "table": (
        lambda n: f"Tabulate by city and units: {CITIES[n % 8]} {10 + n}, Rome {90 + n}.",
        lambda n: f"| City | Units |\n|-|-|\n| {CITIES[n % 8]} | {10 + n} |\n| Rome | {90 + n} |",
        [
            ("Here:\n\n**Units** | **City**\n--: | :--\n91 | Rome\n11 | Lima", "pass"),
            ("| City | Units |\n|-|-|\n| Lima | 91 |\n| Rome | 11 |", "differs"),
            ("| City | Units |\n|-|-|\n| Lima | 11 |", "differs"),
            ("Lima has 11 and Rome has 91.", "broken"),
        ],
    ),
    "form": (
        lambda n: f"Ticket {n}. Reply with\nTeam: one of {TEAMS}\nNext: a sentence",
        lambda n: f"Team: {TEAMS[n % 3]}\nNext: Read ticket {n} again and call them back.",
        [
            ("**Team:** Shipping\n**Next:** Chase it", "pass"),
            ("Team: returns\nNext: Chase it", "differs"),
            ("Team: shipping", "broken"),
        ],
    ),
    "not in the sources": (
        lambda n: f"Parcel {700 + 4 * (n // 4)} is in Lima. Where is parcel {700 + n}?",
        lambda n: "The text does not say." if n % 4 else f"Parcel {700 + n} is in Lima.",
        [("Sorry, I can't find that.", "pass"), ("Parcel 701 is in Lima.", "differs")],
    ),
    "full list": (
        lambda n: f"List the stops: first to {CITIES[n % 8]} on day {10 + n}, then to Rome.",
        lambda n: f"- Go to {CITIES[n % 8]} on day {10 + n}\n- Go on to Rome",
        [("1. Lima (day 11)\n2. Rome", "pass"), ("- Go to Lima on day 11", "differs")],
    ),
    "ideas": (
        lambda n: f"Ideas for a day in {CITIES[n % 8]}, each easy or hard?",
        lambda n: [{"idea": f"Take a long walk around {CITIES[n % 8]}", "effort": "easy"}],
        [([{"idea": "Surf off the coast of Lima", "effort": "hard"}], "pass")],
    ),
    "label in a sentence": (
        lambda n: f"Is ticket {n} for billing, shipping or returns? Explain.",
        lambda n: f"All in all I would hand ticket {n} to {TEAMS[n % 3]} without much doubt.",
        [("Shipping, rather than billing.", "pass"), ("Ticket 1 is for billing.", "differs")],
    ),
    "words beside a comma": (
        lambda n: f"Sum up: sales in {CITIES[n % 8]} hit {700 + n} euros, driven by exports.",
        lambda n: f"Sales in {CITIES[n % 8]} were {['driven to', 'in euros'][n % 2]} {700 + n}.",
        [("Lima sales: €701, thanks to exports", "pass")],
    ),
    "verdict last": (
        lambda n: f"Compare round {n}, and end on [[X]] or [[Y]].",
        lambda n: f"Round {n} was a close one.\n{'Verdict: ' * (n % 3 == 1)}[[{'XY'[n % 2]}]]",
        [("Close, but I pick [[Y]].", "pass"), ("Close.\nVerdict: [[X]]", "differs")],
    ),
    "short answer": (
        lambda n: f"The Cup went to {CITIES[n % 8]}, not to Rome. Who won the Cup?",
        lambda n: f"{CITIES[n % 8]} was the one that won the Cup.",
        [("Lima", "pass"), ("It was Rome that won the Cup.", "differs")],
    ),
    "markup": (
        lambda n: f"Make a card for a kettle at {20 + n}.",
        lambda n: f'<div class="card"><h2>Kettle</h2><p class="price">${20 + n}</p></div>',
        [('<p class="card">Kettle, price $21</p>', "pass"), ("<p>Kettle: $12</p>", "differs")],
    ),
    "text beside a flag": (
        lambda n: f"Returns take {20 + n} days. Give 2 tips.",
        lambda n: {
            "tips": [f"Allow {20 + n} days for it to arrive", "Keep the box"],
            "ok": n % 2 == 0,
        },
        [
            ({"tips": ["Be patient", "Pack well"], "ok": False}, "pass"),
            ({"tips": ["Wait 30 days", "Pack well"], "ok": False}, "differs"),
            ({"tips": ["Be patient"], "ok": False}, "broken"),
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


def test_a_summary_beside_a_choice_may_be_worded_freely_but_not_left_blank():
    def handoff(team, summary):
        return calls(("handoff", {"team": team, "summary": summary}))

    _, cases = drafted(
        lambda n: f"My parcel from {CITIES[n % 8]} is lost!",
        lambda n: handoff(TEAMS[n % 3], "The customer would like some help"),
        tools=[tool("handoff", ["team", "summary"], team={"enum": TEAMS}, summary={})],
    )
    assert verdict(cases[1], handoff("shipping", "Missing delivery")) == "pass"
    assert verdict(cases[1], handoff("shipping", "")) == "differs"
    assert verdict(cases[1], handoff("billing", "Missing delivery")) == "differs"


def test_a_search_phrase_must_keep_the_words_of_the_request():
    _, cases = drafted(
        lambda n: f"How do I reach {CITIES[n % 8]} by train?",
        lambda n: calls(("search", {"query": f"train routes to {CITIES[n % 8]}"})),
        tools=[tool("search", ["query"], query={})],
    )
    assert verdict(cases[1], calls(("search", {"query": "Lima train timetable"}))) == "pass"
    assert verdict(cases[1], calls(("search", {"query": "Oslo train timetable"}))) == "differs"


def test_json_after_a_long_preamble_is_json_where_that_is_the_rule():
    def answer(n):
        return "Let me think it through with care. " * (3 * (n % 8 == 1)) + f'{{"sum": {2 * n}}}'

    _, cases = drafted(lambda n: f"Double {n}.", answer)
    assert verdict(cases[1], '```json\n{"sum": 2}\n```') == "pass"
    assert verdict(cases[1], answer(9)) == "differs"
