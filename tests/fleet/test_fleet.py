"""Two collectors, a bucket and a Dask cluster, each of which is killed along the way."""

import contextlib
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

from swapgate_core.archive.bucket import Archive
from swapgate_core.config import load_config
from tests.support.project import Project, eventually
from tests.support.services import ACCESS_KEY, SECRET_KEY, Bucket, dask_cluster
from tests.support.stores import rows
from tests.support.traffic import export, export_request, logged_call

PROMPTS = (
    "Summarise ticket {0} for the weekly report, and copy in buyer{0}@example.com.",
    "Translate the following product title into German, briefly: garden chair model {0}",
)
BATCHES = [export_request(range(n * 50, n * 50 + 50), PROMPTS[n % 2]) for n in range(8)]


@pytest.fixture(autouse=True)
def shared_key(project, monkeypatch):
    monkeypatch.setenv("SWAPGATE_REDACTION_KEY", "k" * 32)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def machine(project, name, bucket=None):
    own = Project(project.root / name)
    settings = bucket and (
        f'[archive]\nurl = "s3://traffic/prod"\ncollector = "{name}"\ndelay = "1s"\n'
        f'endpoint = "{bucket.endpoint}"\n'
        f'access_key = "{ACCESS_KEY}"\nsecret_key = "{SECRET_KEY}"\n'
    )
    own.write("swapgate.toml", settings or "")
    return own


def test_a_fleet_keeps_every_span_once_and_drafts_the_local_suite(project):
    bucket = Bucket(project.root / "bucket")
    a, b, reader = (machine(project, name, bucket) for name in ("a", "b", "reader"))
    config = load_config(reader.root / "swapgate.toml")

    def shipped():
        return sum(file.rows for file in Archive(config.archive).files("traces"))

    with contextlib.ExitStack() as stack:
        with bucket.up():
            first, second = stack.enter_context(a.collector()), stack.enter_context(b.collector())
            export(first.grpc, BATCHES[0])
            export(second.grpc, BATCHES[1])
            eventually(lambda: shipped() == 100)
        # The bucket is dead. A collector dies too, and its last batch is retried onto the other.
        export(first.grpc, BATCHES[2])
        export(first.grpc, BATCHES[3])
        first.process.send_signal(signal.SIGKILL)
        for batch in BATCHES[3:6]:
            export(second.grpc, batch)
        first = stack.enter_context(a.collector())
        export(first.grpc, BATCHES[6])
        export(second.grpc, BATCHES[7])

        stack.enter_context(bucket.up())
        eventually(lambda: shipped() >= 450, seconds=120)
        assert rows(config, "select count(*), count(distinct span_id) from traces") == [(400, 400)]
        eventually(lambda: not list(project.root.glob("?/.swapgate/segments/*/*")))

        address, workers = stack.enter_context(dask_cluster(project.root))
        draft = ("build-evals", "--out", "suite.yaml", "--cases", "40")
        with Client(address, timeout=60) as client, ThreadPoolExecutor() as background:
            client.wait_for_workers(2)
            names = {info["name"]: key for key, info in client.scheduler_info()["workers"].items()}
            workers[0].send_signal(signal.SIGSTOP)  # so that it is sure to die holding work
            drafting = background.submit(reader.run, *draft, "--scheduler", address)
            eventually(lambda: client.processing()[names["first"]] or drafting.done())
            assert not drafting.done(), drafting.result()
            workers[0].kill()
            drafting.result()

        reader.run("forget", "buyer7@example.com", "--yes", "--scheduler", address)
        assert rows(config, "select count(*) from traces") == [(399,)]

    local = machine(project, "local")
    with local.collector() as collector:
        for batch in BATCHES:
            export(collector.grpc, batch)
    local.run(*draft)
    assert (reader.root / "suite.yaml").read_text() == (local.root / "suite.yaml").read_text()


def test_many_files_are_captured_on_the_cluster(project):
    for number in range(6):
        call = logged_call(number, f"I am buyer{number}@example.com")
        project.write(f"logs/{number}.jsonl", json.dumps(call))
    with dask_cluster(project.root) as (address, _):
        project.run("capture", "--from", "litellm", "logs", "--scheduler", address)
    assert len(project.query("from traces where messages like '%<EMAIL_%'")) == 6
