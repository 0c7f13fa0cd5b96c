"""Oracles, on real databases and real commands."""

import asyncio
import json
import sqlite3
import sys

import duckdb
import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Answer, Case, Request, Suite, Template
from swapgate_evaluator.oracles import load_oracles
from tests.support.catalogs import is_running
from tests.support.project import eventually

RECORDED = "SELECT city, total FROM sales WHERE total > 10"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


def case(recorded=RECORDED, template="t1"):
    request = Request([{"role": "user", "content": "Which sales?"}])
    return Case(id="1", template=template, cluster="c", request=request, recorded=Answer(recorded))


def oracles(project, settings):
    suite = Suite(
        name="s",
        hash="",
        origin="drafted",
        approved_by="Ana",
        coverage=1,
        templates={"t1": Template("Write SQL", 0.5), "t2": Template("Chat", 0.5)},
        cases=[case(), case("Hello there.", "t2")],
    )
    return load_oracles(load_config(project.write("etc/swapgate.toml", settings)), suite)


@pytest.fixture(params=[sqlite3, duckdb], ids=["sqlite", "duckdb"])
def database(request, project):
    path = project.root / "shop #1.db"
    connection = request.param.connect(str(path))
    connection.execute("CREATE TABLE sales (city TEXT, total DOUBLE)")
    connection.execute("INSERT INTO sales VALUES ('Oslo', 5), ('Lima', 20.1), ('Pune', 30)")
    connection.commit()
    connection.close()
    return path


def asker(project, time_limit="10s"):
    loaded = oracles(
        project, f'[oracles.shop]\ndatabase = "../shop #1.db"\ntime_limit = "{time_limit}"'
    )
    assert loaded.keys() == {"t1"}
    return lambda text, recorded=RECORDED: asyncio.run(
        loaded["t1"].decide(case(recorded), Answer(text))
    )


def test_a_query_is_decided_by_its_rows(project, database):
    ask, ordered = asker(project), f"{RECORDED} ORDER BY total DESC"
    table = [
        (
            "Here:\n```sql\nSELECT total * 3 / 3, city FROM sales WHERE city <> 'Oslo';\n```",
            RECORDED,
            True,
        ),
        (ordered, RECORDED, True),
        ("SELECT city, total FROM sales", RECORDED, False),
        ("SELECT city, total + 0.001 FROM sales WHERE total > 10", RECORDED, False),
        ("SELECT nothing_such FROM sales", RECORDED, False),
        ("I would look at the sales.", RECORDED, False),
        (f"{RECORDED} ORDER BY total", ordered, False),
        ("SELECT 3.0", "SELECT count(*) FROM sales", True),
        ("SELECT city FROM sales WHERE 1 = 0", f"{RECORDED}0", None),
        (RECORDED, "SELECT * FROM missing", None),
    ]
    assert [(text, recorded, ask(text, recorded).passed) for text, recorded, _ in table] == table


def test_a_query_can_neither_write_nor_reach_other_files(project, database):
    other, before, ask = project.write("other.csv", "a\n1\n"), database.read_bytes(), asker(project)
    for text in (
        "DELETE FROM sales",
        f"{RECORDED}; DROP TABLE sales",
        f"SELECT 1; ATTACH '{project.root}/new.db' AS new",
        f"SELECT * FROM read_csv('{other}')",
    ):
        outcome = ask(text, "SELECT 1")
        assert (outcome.passed, "does not run" in outcome.reason) == (False, True)
    assert database.read_bytes() == before
    assert not (project.root / "new.db").exists()


def test_an_endless_query_is_stopped_and_left_undecided(project, database):
    assert asker(project, "1s")(ENDLESS) == (
        None,
        "shop: the query was stopped: it ran past the time limit",
    )


def command(project, source, more=""):
    project.write("etc/check.py", f"import json, os, sys\ngiven = json.load(sys.stdin)\n{source}")
    settings = f"[oracles.tests]\ncommand = {json.dumps([sys.executable, 'check.py'])}\n{more}"
    oracle = oracles(project, settings)["t2"]
    return lambda text: asyncio.run(oracle.decide(case(), Answer(text)))


def test_a_command_gets_the_case_and_decides_by_its_exit_code(project):
    source = (
        "print(given['case']['messages'][0]['content'])\nsys.exit(int(given['answer']['code']))"
    )
    ask = command(project, source, 'templates = ["chat"]')
    assert ask("Try:\n```\n0\n```") == (True, "tests: exit 0: Which sales?")
    assert (ask("1").passed, ask("2").passed) == (False, None)


def test_a_command_inherits_only_the_variables_that_it_is_given(project, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    monkeypatch.setenv("FIXTURES", "here")
    source = "print(os.getenv('SOME_API_KEY'), os.getenv('FIXTURES'))"
    assert command(project, source, 'pass_env = ["FIXTURES"]')("x").reason.endswith("None here")


def test_a_command_past_its_time_limit_fails_and_its_children_end(project):
    source = (
        "import time\nif child := os.fork(): open('pid', 'w').write(str(child))\ntime.sleep(60)"
    )
    assert command(project, source, 'time_limit = "5s"')("x") == (
        False,
        "tests: ran past its time limit",
    )
    eventually(lambda: not is_running((project.root / "etc" / "pid").read_text()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "either database or command"),
        ('database = "missing.db"', "cannot open"),
        ('database = "swapgate.toml"', "cannot open"),
        ('command = ["python check.py"]', "cannot run python check.py"),
        ('command = ["true"]\n[oracles.b]\ncommand = ["true"]', "a and b both decide"),
    ],
)
def test_a_bad_oracle_is_refused_before_the_run(project, settings, message):
    with pytest.raises(UsageError, match=message):
        oracles(project, f"[oracles.a]\n{settings}")


def test_an_oracle_for_no_template_of_the_suite_is_named(project, caplog):
    assert oracles(project, '[oracles.a]\ncommand = ["true"]\ntemplates = ["typo"]') == {}
    assert "The oracle a matches no template" in caplog.text
