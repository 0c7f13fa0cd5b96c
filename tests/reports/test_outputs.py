"""What `--out` and `--report` leave behind."""

from pathlib import Path

import pytest

import swapgate
from tests.support.faults import faulty_server
from tests.support.replay import settings_for, write_catalog


@pytest.mark.parametrize(
    "command",
    [
        ["compare", "--suite", "gone.yaml", "--baseline", "a", "--candidate", "b"],
        ["eval", "--suite", "gone.yaml", "--model", "a"],
        ["latest", "--suite", "gone"],
    ],
)
def test_an_error_leaves_no_older_pass_behind(project, command):
    older = [Path("receipt.json"), Path("junit.xml")]
    for path in older:
        path.write_text("pass")
    project.run(*command, "--out", "receipt.json", "--report", "junit.xml", code=1)
    assert not any(path.exists() for path in older)


@pytest.mark.parametrize(
    ("out", "message"), [("tasks.yaml/r.json", "Cannot write"), ("tasks.yaml", "two purposes")]
)
def test_an_unusable_out_is_refused_before_any_call(out, message):
    write_catalog(1)
    with faulty_server() as server, pytest.raises(swapgate.UsageError, match=message):
        config = settings_for(server.url)
        swapgate.compare("tasks.yaml", baseline="old", candidate="new", out=out, config=config)
    assert not server.calls
    assert Path("tasks.yaml").exists()


@pytest.mark.parametrize("flag", [("--budget", "-1"), ("--max-regression", "5%")])
def test_a_bad_number_is_refused_by_its_flag(project, flag):
    models = ["--baseline", "a", "--candidate", "b"]
    done = project.run("compare", "--suite", "tasks.yaml", *models, *flag, code=1)
    assert f"{flag[0]} cannot be" in done.stderr
