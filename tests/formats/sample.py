"""A project that holds one of everything swapgate stores, packed so that later versions open it.

When a format changes, add a sample with `python -m tests.formats.sample NAME`, and keep the old
ones as they are. The keys inside protect nothing.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from swapgate_core.datadir import DataDir
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import seal
from tests.support.models import model_server
from tests.support.project import REPOSITORY, Project, eventually
from tests.support.traffic import export, export_request, logged_call

SAMPLES = REPOSITORY / "tests" / "data" / "formats"
QUESTION = "I am buyer{0}@example.com, on +44 20 7946 0{0:03}. Where is order {0}?"
ANSWER = "On its way."
SPANS = export_request(range(20), QUESTION)
TAIL = ("--tail", "litellm=calls.jsonl")
EVAL = ("eval", "--suite", "tasks.json", "--budget", "none")


def logged(numbers):
    return [logged_call(n, QUESTION.format(n), ANSWER) for n in numbers]


def contents(project):
    """What users can query, by table."""
    orders = {"traces": "id", "rejects": "id", "runs": "all", "results": "all"}
    return {
        table: json.loads(
            project.run("sql", f"from {table} order by {order}", "--format", "json").stdout
        )
        for table, order in orders.items()
    }


def fill(project):
    project.write("swapgate.toml", '[archive]\nurl = "archive"\n')
    project.capture(logged(range(100, 110)))
    project.write("swapgate.toml", "")
    project.capture(logged(range(110, 120)))
    with Store(DataDir(project.data)) as store:
        seal(store)
    lines = "".join(json.dumps(call) + "\n" for call in logged(range(200, 210)))
    project.write("calls.jsonl", lines + '{"messages": broken}\n')
    with project.collector(*TAIL) as collector:
        export(collector.grpc, SPANS)
        eventually(lambda: project.query("from rejects"))
    project.write("swapgate.toml", '[archive]\nurl = "archive"\n')
    project.run("build-evals", "--out", "suite.yaml", "--cases", "20")
    project.run("approve", "suite.yaml", "--by", "tester")
    task = {"id": "order", "description": "Where is my order?", "keywords": ["way"]}
    project.write("tasks.json", json.dumps({"tasks": [task]}))
    with model_server(lambda body: ANSWER) as url:
        project.compare(url)
        project.run(*EVAL, "--model", f"new@{url}", "--save-baseline")
    project.write("public.pem", project.run("public-key").stdout)
    project.write("contents.json", json.dumps(contents(project)))


def move_to_journal(store):
    """So that the sample is a store as a kill leaves it."""
    rows = store.hot("traces")
    with store.transaction():
        store.remove_hot("traces", rows["id"].to_pylist())
    store.publish()
    with store.transaction():
        store.append("traces", rows)
    assert len(rows) and store.data.journal.stat().st_size


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        fill(project := Project(Path(folder)))
        with (
            Store(DataDir(project.data)) as store,
            tarfile.open(SAMPLES / f"{sys.argv[1]}.tar.xz", "x:xz") as packed,
        ):
            move_to_journal(store)
            packed.add(folder, ".", filter=anonymous)
