"""What holds for every command."""

import json
import subprocess
import sys

import jsonschema
import pytest

from swapgate import schemas
from tests.support.project import REPOSITORY
from tests.support.traffic import logged_call


@pytest.mark.parametrize("arguments", [["compare"], ["nonsense"], ["sql", "--nonsense"]])
def test_a_usage_error_exits_1_so_that_it_never_reads_as_a_verdict(project, arguments):
    assert "Error" in project.run(*arguments, code=1).stderr


def test_a_traceback_needs_verbose_before_or_after_the_command(project):
    assert "no traffic" in project.run("sql", "select 1", code=1).stderr
    assert "Traceback" in project.run("--verbose", "sql", "select 1", code=1).stderr
    assert "Traceback" in project.run("sql", "select 1", "--verbose", code=1).stderr


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "swapgate", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert loaded & {"duckdb", "grpc", "numpy", "pyarrow", "pydantic", "rich"} == set()


def test_the_committed_schemas_are_current():
    stale = [
        name
        for name, text in schemas.generate().items()
        if (REPOSITORY / "schemas" / name).read_text() != text
    ]
    assert stale == [], "run `make schemas`"


def test_a_printed_event_meets_its_schema(project):
    project.capture([logged_call(0, "Hello")])
    (row,) = json.loads(project.run("sql", "from traces", "--format", "json").stdout)
    schema = json.loads(schemas.generate()["event-v1.json"])
    jsonschema.validate(row, schema)
    assert list(row) == list(schema["properties"])
