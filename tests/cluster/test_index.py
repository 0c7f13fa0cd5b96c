import json

import pytest

from swapgate_core.config import load_config
from swapgate_evaluator.cluster import select
from swapgate_evaluator.cluster.index import open_index
from tests.support.traffic import logged_call

SORT, POEM = "Sort the ticket into its queue.", "Write a poem about the weather of Zanzibar."


def calls(numbers, system):
    return [logged_call(n, f"Number {n}", system=system) for n in numbers]


def counted(index):
    names = [index.clusters[key].name for key in index.table["cluster"].to_pylist()]
    return {name: names.count(name) for name in names}


@pytest.fixture
def config(project):
    project.capture(calls(range(30), SORT) + calls(range(30, 50), POEM))
    return load_config(None)


def test_new_events_are_assigned_without_learning_again(project, config):
    assert not open_index(config).stale
    project.capture(calls(range(50, 55), SORT) + calls(range(55, 65), "Name the language."))
    index = open_index(config)
    assert index.stale
    assert counted(index)[SORT] == 35 and counted(index)["Rare system prompts"] == 10
    index = open_index(config, relearn=True)
    assert counted(index)["Name the language."] == 10 and not index.stale
    [event] = index.events([index.table["id"][0].as_py()])
    assert event.messages[0]["content"] == SORT


def test_the_stored_files_hold_no_text(project, config):
    assert "weather" in " ".join(counted(open_index(config)))
    files = [*(project.data / "clusters").iterdir(), project.data / "templates.json"]
    assert len(files) > 2
    assert not any(b"weather" in f.read_bytes() or b"Zanzibar" in f.read_bytes() for f in files)


def test_damaged_files_are_made_again(project, config):
    before = project.run("clusters", "--json").stdout
    for file in (project.data / "clusters").iterdir():
        file.write_bytes(file.read_bytes()[:40])
    assert project.run("clusters", "--json").stdout == before


def test_where_can_name_a_template(project, config):
    busiest = json.loads(project.run("clusters", "--json").stdout)["templates"][0]["id"]

    def selected(where):
        return sum(len(part.read(["id"])) for part in select(config, None, where))

    assert selected(f"template = '{busiest}'") == 30
    assert selected("template_name like '%poem%' or messages->>'$[1].content' = 'Number 3'") == 21
    assert selected("output = 'template'") == 0
    shown = json.loads(
        project.run("clusters", "--json", "--where", f"template != '{busiest}'").stdout
    )
    assert [template["calls"] for template in shown["templates"]] == [20]
    assert "No stored call" in project.run("clusters", "--where", "template = 'none'").stdout
    assert "--where" in project.run("clusters", "--where", "template = ", code=1).stderr
