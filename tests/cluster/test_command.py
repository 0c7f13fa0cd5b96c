import csv
import json

import pytest

from swapgate_evaluator.replay.prices import price_of
from tests.support.traffic import logged_call

TOKENS = {"prompt_tokens": 1000, "completion_tokens": 100}
APPS = {
    "Sort the ticket.": (6, {"response_cost": 0.5}),
    "Write a poem.": (3, {"model": "gpt-4o-mini", **TOKENS}),
    "Ring \x1b[31m[bold]the bell.": (1, {"model": "home-made", **TOKENS}),
}


@pytest.fixture
def stored(project):
    calls = [(system, extra) for system, (count, extra) in APPS.items() for _ in range(count)]
    project.capture(
        logged_call(n, f"Number {n}", system=system) | extra
        for n, (system, extra) in enumerate(calls)
    )
    return project


def test_shares_of_calls_and_spend(stored):
    overview = json.loads(stored.run("clusters", "--json", "--assignments", "out/a.csv").stdout)
    recorded, priced, unknown = overview["templates"]
    assert [t["name"][:5] for t in overview["templates"]] == [system[:5] for system in APPS]
    assert [t["call_share"] for t in overview["templates"]] == [0.6, 0.3, 0.1]
    assert recorded["spend_usd"] == 3
    assert priced["spend_usd"] == pytest.approx(3 * price_of("gpt-4o-mini").cost(1000, 100))
    assert recorded["spend_share"] + priced["spend_share"] == pytest.approx(1)
    assert (unknown["spend_usd"], unknown["spend_share"]) == (None, None)
    assert overview["unpriced_calls"] == 1
    with (stored.root / "out/a.csv").open(newline="") as file:
        lines = {line["id"]: line for line in csv.DictReader(file)}
    ids = [event["id"] for event in stored.query("select id from traces order by ts")]
    assert lines.keys() == set(ids)
    assert lines[ids[0]] == {"id": ids[0], "template": recorded["id"], "cluster": recorded["id"]}


def test_the_table_and_its_filters(stored):
    shown = stored.run("clusters", "--where", "model != 'gpt-4o-mini'").stdout
    assert all(text in shown for text in ("85.7%", "$3.00", "unknown", "[bold]the bell"))
    assert "user: Number {…}" in shown
    assert "poem" not in shown and "\x1b" not in shown
    assert "No stored call" in stored.run("clusters", "--since", "1s").stdout
    assert "--topics" in stored.run("clusters", "--topics", "0", code=1).stderr
