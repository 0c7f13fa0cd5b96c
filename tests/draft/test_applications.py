"""Whole applications: which are drafted as closed, and what the checks then find."""

from dataclasses import replace

import pytest

from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.checks import is_closed, same_answer
from swapgate_evaluator.draft.learn import TemplateTraits, draft_checks
from tests.draft.test_rubrics import CITIES, drafted
from tests.support.drafting import as_answer, calls, finding, tool

TEAMS = ["billing", "shipping", "returns"]
REFUND = tool("refund", ["order", "why"], order={"type": "string"}, why={"type": "string"})


def query(n):
    return f"SELECT SUM(total) FROM sales WHERE city = '{CITIES[n % 8]}' AND total > {100 + n};"


# Each has a request and an answer by number, then answers to request 1 and their verdicts.
CLOSED = {
    "grade": (
        lambda n: f"Grade essay {500 + n} from 1 to 10.",
        lambda n: {"grade": 2 + n % 8, "why": f"It reads well enough, in its way, on page {n}."},
        [
            ({"grade": 4, "why": "Thin."}, "agrees"),
            ({"grade": 5, "why": "Thin."}, "unsure"),
            ({"grade": 3, "why": ""}, "unsure"),
        ],
    ),
    "probability": (
        lambda n: f"How toxic is comment {n}?",
        lambda n: {"p": [0.95, 0.05][n % 2]},
        [({"p": 0.12}, "agrees"), ({"p": 0.6}, "unsure")],
    ),
    "bare score": (
        lambda n: f"Rate CV {500 + n} out of 100.",
        lambda n: str(10 + 2 * n),
        [("20", "agrees"), ("70", "unsure")],
    ),
    "numbered choices": (
        lambda n: f"Ticket {500 + n}. Pick a queue, 1 to 7: 1 a, 2 b, 3 c, 4 d, 5 e, 6 f, 7 g.",
        lambda n: str(1 + n % 7),
        [("2", "agrees"), ("3", "unsure")],
    ),
    "count": (lambda n: f"Count the words in {n}.", str, [("1.0", "agrees"), ("2", "unsure")]),
    "several labels": (
        lambda n: f"Route ticket {n} to any of {TEAMS}.",
        lambda n: ", ".join(TEAMS[: 1 + n % 3]),
        [("Shipping,billing", "agrees"), ("billing", "unsure"), ("billing, sales", "broken")],
    ),
    "ranking": (
        lambda n: f"Rank {TEAMS} for {n}.",
        lambda n: ", ".join(TEAMS[n % 3 :] + TEAMS[: n % 3]),
        [("shipping, returns, billing", "agrees"), ("billing, shipping, returns", "unsure")],
    ),
    "verdict first": (
        lambda n: f"Is post {n} abusive? Say yes or no, and why.",
        lambda n: f"{['Yes', 'No'][n % 2]}. That is how post {n} reads to any fair reader.",
        [
            ("**No** - harmless.", "agrees"),
            ("Answer: no", "agrees"),
            ("Yes, there is no doubt that post 1 reads so.", "unsure"),
        ],
    ),
    "multiple choice": (
        lambda n: f"Where was treaty {n} signed?\nA) Oslo\nB) Lima\nC) Pune",
        lambda n: f"The envoys of treaty {n} met halfway, so the answer is {'ABC'[n % 3]}.",
        [
            ("**B) Lima**\nA treaty of that kind would be.", "agrees"),
            ("A) Oslo: no\nB) Lima: yes\nC) Pune: no\n\nAnswer: B", "agrees"),
            ("Lima.", "agrees"),
            ("It was not signed in Lima.", "unsure"),
            ("Option B is tempting, but the answer is (C).", "unsure"),
            ("That is hard to say.", "unsure"),
        ],
    ),
    "arithmetic": (
        lambda n: f"What do {11 + n} cups at 30 cost, less 7?",
        lambda n: f"The cups come to {11 + n} * 30 = {330 + 30 * n}.\nThat leaves {323 + 30 * n}.",
        [("353", "agrees"), ("360 - 7 = 353.\nThe answer is 360.", "unsure")],
    ),
    "closing score": (
        lambda n: f"Assess essay {500 + n}, then rate it from 1 to 10.",
        lambda n: f"Essay {500 + n} makes its case in a plain way.\nRating: {2 + n % 8}/10",
        [("Thin. **Rating: 4/10**", "agrees"), ("Fine.\nRating: 8/10", "unsure")],
    ),
    "tags": (
        lambda n: f"Ticket {n}: think in <why>, then name one of {TEAMS} in <team>.",
        lambda n: f"<why>Ticket {n} reads like one of theirs.</why><team>{TEAMS[n % 3]}</team>",
        [
            ("Done.\n<why>Late.</why>\n<team>\nShipping\n</team>", "agrees"),
            ("<why>Not shipping.</why><team>billing</team>", "unsure"),
            ("<why>Late.</why><team>shipping", "broken"),
        ],
    ),
    "table": (
        lambda n: f"Tabulate by city and units: {CITIES[n % 8]} {10 + n}, Rome {90 + n}.",
        lambda n: f"| City | Units |\n|-|-|\n| {CITIES[n % 8]} | {10 + n} |\n| Rome | {90 + n} |",
        [
            ("Here:\n\n**Units** | **City**\n--: | :--\n91 | Rome\n11 | Lima", "agrees"),
            ("| City | Units |\n|-|-|\n| Lima | 91 |\n| Rome | 11 |", "unsure"),
            ("| City | Units |\n|-|-|\n| Lima | 11 |", "unsure"),
            ("Lima has 11 and Rome has 91.", "broken"),
        ],
    ),
    "form": (
        lambda n: f"Ticket {n}. Reply with\nTeam: one of {TEAMS}\nNext: a sentence",
        lambda n: f"Team: {TEAMS[n % 3]}\nNext: Read ticket {n} again and call them back.",
        [
            ("**Team:** Shipping\n**Next:** Chase it", "agrees"),
            ("Team: returns\nNext: Chase it", "unsure"),
            ("Team: shipping", "broken"),
        ],
    ),
    "verdict last": (
        lambda n: f"Compare round {n}, and end on [[X]] or [[Y]].",
        lambda n: f"Round {n} was a close one.\n{'Verdict: ' * (n % 3 == 1)}[[{'XY'[n % 2]}]]",
        [("Close, but I pick [[Y]].", "agrees"), ("Close.\nVerdict: [[X]]", "unsure")],
    ),
    "status": (
        lambda n: f"Is claim {n} approved or rejected? Give reasons, then the decision.",
        lambda n: (
            f"Claim {n} has the papers it needs.\nDecision: {['rejected', 'approved'][n % 2]}"
        ),
        [("All there. Approved.", "agrees"), ("Some are missing. It is not approved.", "unsure")],
    ),
}
OPEN = {
    "sql": (
        lambda n: f"Total of sales in {CITIES[n % 8]} over {100 + n}?",
        query,
        [
            (
                "select sum(s.total)\nfrom sales s\nwhere s.total > 101 and s.city = 'Lima'",
                "unsure",
            ),
            (query(1).replace("SUM", "COUNT"), "unsure"),
            (query(1).replace("city = 'Lima' AND ", ""), "unsure"),
            (query(1).lower().replace("'lima'", "'Lima' -- here\n"), "agrees"),
            (query(1).replace("SELECT SUM(total)", "DELETE"), "broken"),
            ("SELECT SUM(total FROM sales", "broken"),
            (f"```sql\n{query(1)}\n```", "broken"),
        ],
    ),
    "citations": (
        lambda n: f"[1] Oslo is cold. [2] Parcel {700 + n} is in Lima. Where is the parcel?",
        lambda n: f"As far as we know, parcel {700 + n} is in Lima [2].",
        [
            ("Per [Source 2], parcel 701 is in Lima.", "unsure"),
            ("Parcel 701 is in Lima [1].", "unsure"),
            ("Parcel 701 is in Lima.", "unsure"),
        ],
    ),
    "translation": (
        lambda n: f"Your order {700 + n} is late. " + "Please keep the receipt. " * (9 - n % 9),
        lambda n: f"Votre commande {700 + n} est en retard. " + "Gardez le reçu. " * (9 - n % 9),
        [
            ("La commande 701 a du retard. " + "Conservez le reçu. " * 8, "unsure"),
            ("Votre commande 701 est en retard.", "unsure"),
            ("Your order 701 is late. " + "Please keep the receipt. " * 8, "broken"),
        ],
    ),
    "japanese": (
        lambda n: f"{700 + n}番の炊飯器の配送状況を教えてください。",
        lambda n: f"お問い合わせありがとうございます。{700 + n}番の炊飯器は配送中です。",
        [
            ("炊飯器（701番）は、いま配送しています。", "unsure"),
            ("お問い合わせありがとうございます。", "unsure"),
        ],
    ),
    "renaming": (
        lambda n: f"Rename to get_all.\ndef load_all(): return {n}\ndef run_it(): load_all()",
        lambda n: f"def get_all(): return {n}\ndef run_it(): get_all()",
        [
            ("def get_all():\n    return 1\n\ndef run_it():\n    get_all()", "agrees"),
            ("def get_all(: return 1", "broken"),
            ("def get_all(): return 1\ndef run_it(): load_all()", "unsure"),
        ],
    ),
    "command": (
        lambda n: f"List the files in /srv that are over {10 + n} days old.",
        lambda n: f"find /srv -type f -mtime +{10 + n}",
        [
            ('find "/srv" -mtime +11 -type f -print', "unsure"),
            ("find /srv -type f -mtime -11", "unsure"),
            ("You could use find for that.", "unsure"),
        ],
    ),
    "not in the sources": (
        lambda n: f"Parcel {700 + 4 * (n // 4)} is in Lima. Where is parcel {700 + n}?",
        lambda n: "The text does not say." if n % 4 else f"Parcel {700 + n} is in Lima.",
        [("Sorry, I can't find that.", "unsure"), ("Parcel 701 is in Lima.", "unsure")],
    ),
    "ideas": (
        lambda n: f"Ideas for a day in {CITIES[n % 8]}, each easy or hard?",
        lambda n: [{"idea": f"Take a long walk around {CITIES[n % 8]}", "effort": "easy"}],
        [([{"idea": "Surf off the coast of Lima", "effort": "hard"}], "unsure")],
    ),
    "label in a sentence": (
        lambda n: f"Is ticket {n} for billing, shipping or returns? Explain.",
        lambda n: f"All in all I would hand ticket {n} to {TEAMS[n % 3]} without much doubt.",
        [("Shipping, rather than billing.", "unsure"), ("Ticket 1 is for billing.", "unsure")],
    ),
    "short answer": (
        lambda n: f"The Cup went to {CITIES[n % 8]}, not to Rome. Who won the Cup?",
        lambda n: f"{CITIES[n % 8]} was the one that won the Cup.",
        [("Lima", "unsure"), ("It was Rome that won the Cup.", "unsure")],
    ),
    "markup": (
        lambda n: f"Make a card for a kettle at {20 + n}.",
        lambda n: f'<div class="card"><h2>Kettle</h2><p class="price">${20 + n}</p></div>',
        [('<p class="card">Kettle, price $21</p>', "unsure"), ("<p>Kettle: $12</p>", "unsure")],
    ),
    "small talk": (
        lambda n: f"Feeling tired today{'!' * n}",
        lambda n: ["Sorry to hear that, try to rest.", "That sounds hard, take it easy today."][
            n % 2
        ],
        [("Oof. Maybe grab a nap?", "unsure"), ("Sorry, I can't help with that.", "broken")],
    ),
    "reply beside a flag": (
        lambda n: f"Answer the letter from {CITIES[n % 8]}, number {n}.",
        lambda n: {"urgent": n % 2 == 0, "reply": f"Thank you for letter {n}. " * 6},
        [({"urgent": False, "reply": "Go away."}, "unsure"), ({"urgent": False}, "broken")],
    ),
    "prose that ends on a figure": (
        lambda n: f"When does parcel {700 + n} come?",
        lambda n: f"It has left the depot, and should be with you in {2 + n % 20} days.",
        [("It is lost for good, so stop waiting those 3 days.", "unsure")],
    ),
}


@pytest.mark.parametrize("name", CLOSED | OPEN)
def test_findings(name):
    question, answer, trials = (CLOSED | OPEN)[name]
    (cluster,), cases = drafted(question, answer)
    assert [(given, finding(cases[1], given)) for given, _ in trials] == trials
    assert finding(cases[1], answer(1)) == "agrees"
    assert is_closed(cases[1]) == (name in CLOSED) != cluster.self_test.needs_judge
    assert cluster.self_test.recorded_pass == 1
    assert "reference" not in cluster.rubric


def test_the_reason_for_a_call_may_be_worded_freely():
    def refund(order, why):
        return calls(("refund", {"order": order, "why": why}))

    _, cases = drafted(
        lambda n: f"Order A-{700 + n} came in pieces.",
        lambda n: refund(f"A-{700 + n}", "It arrived broken"),
        tools=[REFUND],
    )
    assert finding(cases[1], refund("A-701", "Damaged in transit")) == "agrees"
    assert finding(cases[1], refund("A-701", "")) == "unsure"
    assert finding(cases[1], refund("A-702", "It arrived broken")) == "unsure"


def test_a_call_whose_point_is_free_text_is_open():
    _, cases = drafted(
        lambda n: f"How do I reach {CITIES[n % 8]} by train?",
        lambda n: calls(("search", {"query": f"train routes to {CITIES[n % 8]}"})),
        tools=[tool("search", ["query"], query={})],
    )
    assert not is_closed(cases[1])
    assert finding(cases[1], calls(("search", {"query": "Oslo train timetable"}))) == "unsure"
    assert finding(cases[1], calls(("search", {"query": "Train routes to Lima"}))) == "agrees"


@pytest.mark.parametrize(("every", "closed"), [(8, True), (1, False)])
def test_text_beside_tools_is_closed_only_where_it_is_the_exception(every, closed):
    def answer(n):
        text = f"I am afraid that order {n} is a matter for our shop."
        return text if n % every == 0 else calls(("refund", {"order": str(n), "why": "late"}))

    _, cases = drafted(lambda n: f"About order {n}.", answer, tools=[REFUND])
    assert is_closed(cases[0]) == closed
    assert finding(cases[0], "Please ask at the till.") == ("agrees" if closed else "unsure")


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_first_call_is_closed_unless_the_template_goes_on_calling(goes_on):
    call = calls(("refund", {"order": "7", "why": "late"}))
    asked = [{"role": "user", "content": "Refund 7."}]
    told = [
        *asked,
        {"role": "assistant", "tool_calls": call.tool_calls},
        {"role": "tool", "content": "done"},
    ]
    steps = [
        (asked, call),
        (told, call if goes_on else as_answer("It has now been paid back to you.")),
    ]
    cases = [
        Case(
            id="1", template="t", cluster="c", request=Request(messages, [REFUND]), recorded=answer
        )
        for messages, answer in steps
    ]
    checks = draft_checks(cases, TemplateTraits.of(cases))
    first, second = (replace(c, checks=[k for k in checks if k.applies(c)]) for c in cases)
    assert (is_closed(first), is_closed(second)) == (not goes_on, False)


def test_the_same_decision_ties_unless_other_content_differs():
    def triage(n, reasoning="It says so in the ticket itself.", title=None):
        title = title or f"Somebody needs some help with thing {n}"
        return as_answer({"reasoning": reasoning, "team": TEAMS[n % 3], "title": title})

    _, cases = drafted(lambda n: f"Ticket {n}", triage)
    assert is_closed(cases[1])
    assert same_answer(cases[1], triage(2), triage(2, reasoning="A guess."))
    assert not same_answer(cases[1], triage(1), triage(1, title="Cats"))
    assert not same_answer(cases[1], triage(1, title="Cats"), triage(2, title="Cats"))


def test_close_scores_do_not_tie_if_only_one_agrees():
    _, cases = drafted(*CLOSED["bare score"][:2])
    assert same_answer(cases[1], as_answer("20"), as_answer("30"))
    assert not same_answer(cases[1], as_answer("30"), as_answer("40"))


def test_json_after_a_long_preamble_is_json_where_that_is_the_rule():
    def answer(n):
        return "Let me think it through with care. " * (3 * (n % 8 == 1)) + f'{{"sum": {2 * n}}}'

    _, cases = drafted(lambda n: f"Double {n}.", answer)
    assert finding(cases[1], '```json\n{"sum": 2}\n```') == "agrees"
    assert finding(cases[1], answer(9)) == "unsure"
