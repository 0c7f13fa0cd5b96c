"""Options of `compare` that reach other stages."""

from tests.support.faults import faulty_server
from tests.support.replay import write_catalog


def test_confidence_reaches_the_gate_and_a_report_is_written(project):
    write_catalog(3)
    with faulty_server() as server:
        models = ["--baseline", f"old@{server.url}", "--candidate", f"new@{server.url}"]
        command = ["compare", "--suite", "tasks.yaml", *models, "--budget", "none"]
        project.run(*command, "--report", "report.pdf", code=1)
        assert not server.calls
        project.run(*command, "--confidence", "0.95", "--report", "report.md", code=3)
    assert "inconclusive" in (project.root / "report.md").read_text().lower()


def test_a_refused_start_is_no_run_and_latest_takes_the_url_as_it_was_given(project):
    write_catalog(2)
    with faulty_server() as server:
        model = f"unpriced@{server.url}/?key=secret"
        command = ["compare", "--suite", "tasks.yaml", "--baseline", f"x{model}"]
        command += ["--candidate", model]
        project.run(*command, "--budget", "none")
        project.run(*command, code=1)
    project.run("latest", "--suite", "tasks", "--candidate", model)
