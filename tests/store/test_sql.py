import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from swapgate_daemon.pipeline import Pipeline
from tests.support.stores import event, store_events

COUNT = "select count(messages->>'$[0].role') from traces"
HOSTILE = "=cmd|'/c calc'!A1 \x1b[2J [bold]é"


@pytest.fixture(autouse=True)
def stored(config):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0, output=HOSTILE, cost_usd=-1.5)], sealed=True)
        store_events(pipeline, [event(1)])


def test_json_is_exact_and_nests_the_json_columns(project):
    query = "select ts, messages, output, input_tokens from traces order by ts limit 1"
    assert json.loads(project.run("sql", query, "--format", "json").stdout) == [
        {
            "ts": "2026-01-01T00:00:00",
            "messages": [{"role": "user", "content": "Hello"}],
            "output": HOSTILE,
            "input_tokens": None,
        }
    ]


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(project):
    query = "select output, cost_usd from traces where output is not null"
    _, row = csv.reader(project.run("sql", query, "--format", "csv").stdout.splitlines())
    assert row == ["'" + HOSTILE, "-1.5"]
    assert "\\x1b[2J [bold]é" in project.run("sql", query).stdout


def test_a_bad_query_is_an_error_that_names_the_cause(project):
    assert "nonsense" in project.run("sql", "select nonsense from traces", code=1).stderr


@pytest.mark.parametrize(("query", "cause"), [(" ; ", "is empty"), ("select 1 a, 2 a", "named a")])
def test_a_query_with_no_faithful_answer_is_refused(project, query, cause):
    assert cause in project.run("sql", query, "--format", "json", code=1).stderr


def test_the_stock_duckdb_command_reads_hot_and_sealed_rows(project):
    duckdb = Path(sys.executable).with_name("duckdb")
    command = [duckdb, "-readonly", "-csv", "-noheader", project.data / "traces.duckdb", COUNT]
    assert subprocess.check_output(command, text=True).strip() == "2"


@pytest.mark.skipif("OLDEST_DUCKDB" not in os.environ, reason="OLDEST_DUCKDB names no install")
def test_duckdb_1_2_reads_hot_and_sealed_rows(project):
    script = (
        "import duckdb, sys; database = duckdb.connect(sys.argv[1], read_only=True); "
        "print(duckdb.__version__, database.sql(sys.argv[2]).fetchall())"
    )
    command = [sys.executable, "-c", script, project.data / "traces.duckdb", COUNT]
    printed = subprocess.check_output(command, env={"PYTHONPATH": os.environ["OLDEST_DUCKDB"]})
    assert printed.split() == [b"1.2.2", b"[(2,)]"]
