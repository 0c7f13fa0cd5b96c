"""Naming, merging and splitting templates, prompt names, and the link between versions."""

import json
import random

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import NotFoundError
from swapgate_evaluator.cluster import edits
from swapgate_evaluator.cluster.usage import traffic_overview
from tests.support.prompts import chat, clustered, learned, prose, table_of, traffic
from tests.support.traffic import logged_call

SORT, POEM = "Sort the ticket into its queue.", "Write a poem about it."
RULES = [prose(random.Random(n), 4) for n in range(4)]


def calls_by_name():
    return {t.name: t.calls for t in traffic_overview(load_config(None)).templates}


@pytest.fixture
def ids(project):
    texts = [f"Number {n} is {'urgent' if n % 3 == 0 else 'routine'}" for n in range(50)]
    project.capture(logged_call(n, t, system=SORT if n < 30 else POEM) for n, t in enumerate(texts))
    return [template.id for template in traffic_overview(load_config(None)).templates]


def test_names_merges_and_splits_are_kept_and_reach_suites(project, ids):
    sort, poem = ids
    project.run("clusters", "--merge", poem, sort, "--split", sort, "urgent", "--name", sort, "All")
    project.capture([logged_call(99, "Number 99 is urgent", system=POEM)])
    assert calls_by_name() == {"All": 33, "urgent": 18}
    project.run("build-evals", "--out", "suite.yaml", "--where", "template_name = 'All'")
    suite = (project.root / "suite.yaml").read_text()
    assert "name: All" in suite and "urgent" not in suite
    shown = json.loads(project.run("clusters", "--json", "--reset", sort).stdout)
    assert {t["id"]: t["calls"] for t in shown["templates"]} == {sort: 30, poem: 21}


def test_an_unknown_id_is_refused(ids):
    with pytest.raises(NotFoundError, match="t-0"):
        edits.merge(load_config(None), ids[0], "t-0")
    assert calls_by_name() == {SORT: 30, POEM: 20}


def test_a_prompt_name_decides_whatever_the_text():
    _, conversations = traffic([lambda r, n=n: chat(RULES[n], prose(r)) for n in range(2)], 20)
    table = table_of(conversations)
    names = ["triage", "summary", None, None] * 10
    table = table.set_column(table.column_names.index("prompt_name"), "prompt_name", [names])
    clusterer = learned(table, topics=1)
    found = [clusterer.clusters[key].name for key in clusterer.assign(table)]
    assert [name if name in names else None for name in found] == names
    assert len(set(found)) == 4


def test_an_edited_prompt_links_to_the_one_that_it_replaced(project):
    old, new, beside = (f"{RULES[0]} {RULES[n]}" for n in (1, 2, 3))
    rng = random.Random(0)
    systems = [old, beside] * 30 + [new, beside] * 30
    found = clustered([chat(system, prose(rng)) for system in systems], topics=1)
    assert found[-2].edited_from == found[0].template != found[-2].template
    assert found[0].edited_from is None and found[1].edited_from is None
    [later] = set(clustered([chat(new, prose(rng)) for _ in range(9)], topics=1))
    assert (later.template, later.edited_from) == (found[-2].template, found[0].template)


def test_names_hold_nobodys_name():
    def call(r):
        topic = r.choice(("refund money back", "parcel courier late"))
        person = "Ingrid Halvorsen" if "refund" in topic else r.choice(("Priya", "priya"))
        system = "Maria is your manager. You write to Okonkwo about orders."
        return chat(system, f"{person} asks: {topic} {prose(r)}")

    names = " ".join({c.name for c in clustered(traffic([call], 120)[1], topics=2)}).lower()
    assert "refund" in names and "your manager" in names
    assert not any(name in names for name in ("maria", "okonkwo", "ingrid", "halvorsen", "priya"))
