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
