"""`--dry-run` shows what would leave, and `--requests` writes exactly that."""

import json

from tests.support.faults import faulty_server
from tests.support.traffic import logged_call


def test_a_dry_run_shows_each_hosts_share_and_writes_the_very_bodies(project):
    asked = "My name is Ingrid Halvorsen, user{}@corp.io. Did Marcus Whitfield approve refund {}?"
    project.capture(logged_call(n, asked.format(n, n), "Hi Ingrid, yes.") for n in range(6))
    project.approved_suite()
    with faulty_server() as old, faulty_server() as new:
        command = [
            "compare",
            "--suite",
            "suite.yaml",
            "--budget",
            "none",
            "--judge",
            "deterministic",
        ]
        command += ["--baseline", f"old@{old.url}", "--candidate", f"new@{new.url}"]
        dry = project.run(*command, "--dry-run", "--json", "--requests", "sent.jsonl")
        shown = project.run(*command, "--dry-run").stdout
        assert not old.calls and not new.calls
        project.run(*command, code=None)
    lines = list(map(json.loads, (project.root / "sent.jsonl").read_text().splitlines()))
    _, host = json.loads(dry.stdout)["hosts"]
    bodies = [line["body"] for line in lines if host["host"] in line["url"]]
    assert sorted(bodies, key=str) == sorted((call.body for call in new.calls), key=str)
    assert "Ingrid" not in str(bodies) and "NAME_" not in str(bodies)
    cases = len(bodies)
    assert (host["cases"], host["pseudonyms"]) == (cases, {"EMAIL": cases, "NAME": 1})
    assert host["bytes"] == sum(len(json.dumps(body, separators=(",", ":"))) for body in bodies)
    assert list(host["remaining"]) == ["NAME"]
    assert f"{host['host']} would get {cases} cases" in shown
    assert f"1 NAME in {cases} cases" in shown


def test_a_dry_run_counts_every_grading_among_what_would_leave(project):
    project.capture(logged_call(n, f"Say something about {n}.", f"{n} is fine.") for n in range(6))
    project.approved_suite()
    models = ("--baseline", "old@http://127.0.0.1:1/v1", "--candidate", "new@http://127.0.0.1:1/v1")
    dry = project.run("compare", "--suite", "suite.yaml", *models, "--dry-run", "--json")
    found = json.loads(dry.stdout)
    calls = {line["role"]: line["calls"] for line in found["lines"]}
    assert calls["judge"] > calls["baseline"] + calls["candidate"]
    assert [host["requests"] for host in found["hosts"]] == [sum(calls.values())]
